"""Back ends. They run forms, and know no family."""
