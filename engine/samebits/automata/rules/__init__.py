"""Rule notations, and the forms that they compile to.

A family is one notation and its meaning, such as Life-like rules or Lenia, and is defined in
families/. Parsing a rule gives a form (forms.py): plain data that the back ends know how to run.
registry.py finds the family that can read a given text.

The eight neighbours of a square are numbered clockwise from north, and 8 is the cell itself:

    7 0 1
    6 8 2
    5 4 3
"""
