"""Comparing the content of a figure with its pin. This loads no numpy, as each build does it."""

Content = dict[str, str]
"""What a pin holds of a figure: a short summary of each part, by the part's place."""


def content_difference(pinned: Content, now: Content) -> str | None:
    """A clause on the first part that is not as pinned, or None if all agree."""
    return next((f"{p} moved" for p in pinned | now if pinned.get(p) != now.get(p)), None)
