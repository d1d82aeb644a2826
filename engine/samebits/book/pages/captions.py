"""Captions, alt texts and titles as HTML. They are plain text, with placeholders and maths."""

import re
from collections.abc import Callable, Collection
from typing import NamedTuple

from markupsafe import Markup, escape

from samebits.base.errors import InputError
from samebits.book.pages.variables import Quoted, UnknownNameError, as_html
from samebits.scenes.placeholders import MATHS, QUOTE, Placeholder, find_placeholders

type Typesetter = Callable[[str], Markup]
"""Gives the HTML in which a site's MathJax or KaTeX finds some LaTeX."""


class CaptionWriter(NamedTuple):
    """Fills in the texts of the scene `id`. See `find_placeholders` for `names` and `any_name`."""

    id: str
    names: Collection[str]
    any_name: bool
    quote: Callable[[str, str], Quoted]
    """Evaluates an expression, given the id of its scene."""

    def as_text(self, text: str) -> Markup:
        """Fill in a text in which dollar signs mean nothing."""
        return Markup().join(
            part if isinstance(part, str) else self._fill_text(part)
            for part in find_placeholders(text, self.names, self.any_name)
        )

    def with_maths(self, text: str, typeset: Typesetter | None) -> Markup:
        r"""Fill in a text in which $...$ and \(...\) hold LaTeX, whose own braces stay.

        Without a typesetter the maths is shown as it was typed, but for its numbers.
        """
        parts, end = [], 0
        for match in MATHS.finditer(text):
            latex = self._fill_latex(match[1] or match[2])
            as_typed = f"${latex}$" if match[1] else rf"\({latex}\)"
            parts.append(self.as_text(text[end : match.start()]))
            parts.append(typeset(latex) if typeset else escape(as_typed))
            end = match.end()
        return Markup().join([*parts, self.as_text(text[end:])])

    def _fill_text(self, part: Placeholder) -> Markup:
        quoted = self._evaluate(part)
        html = as_html(quoted.text)
        return Markup("{%s}") % html if part.is_argument and not quoted.is_plain else html

    def _fill_latex(self, latex: str) -> str:
        return "".join(
            part if isinstance(part, str) else self._evaluate(part).as_latex(part.is_argument)
            for part in find_placeholders(latex, self.names, self.any_name, is_maths=True)
        )

    def _evaluate(self, part: Placeholder) -> Quoted:
        if quote := re.fullmatch(QUOTE, part.typed):
            return self.quote(quote[1], quote[2])
        try:
            return self.quote(self.id, part.expression)
        except UnknownNameError as error:
            raise InputError(f"{error}. As text, write {{{part.typed}}}") from None
