"""Rule notation, compiled to forms. A family is one file in families/."""
