"""Scenes' values as pages quote them, and scenes' own texts with those values filled in."""

from collections.abc import Callable

from markupsafe import Markup

from samebits.base.errors import InputError, error_context
from samebits.book.checking import Verdict
from samebits.book.pages import exhibits
from samebits.book.pages.exhibits import Exhibit
from samebits.book.pages.texts.captions import CaptionWriter
from samebits.book.pages.variables import Quoted, Variables
from samebits.scenes.keys import Output


def settings_of(verdict: Verdict, exhibit: Exhibit) -> Output:
    """Return the caption and the like of an exhibit whose scene has a render."""
    assert verdict.figure is not None
    assert verdict.render is not None
    return exhibits.settings(verdict.figure.scene, verdict.render, exhibit)


class SceneTexts:
    """`find_verdict` gives the verdict of a scene that has a render, or raises `InputError`."""

    def __init__(self, find_verdict: Callable[[str], Verdict]) -> None:
        self._find_verdict = find_verdict
        self._variables: dict[str, Variables] = {}
        self.quoted: set[str] = set()
        """The scenes that a page or another scene has quoted."""
        self.quotes = 0
        """How often that has happened."""

    def _variables_of(self, scene: str) -> Variables:
        if scene not in self._variables:
            self._variables[scene] = Variables(self._find_verdict(scene))
        return self._variables[scene]

    def value(self, scene: str, expression: str) -> Quoted:
        """Evaluate a quote."""
        return self._variables_of(scene).quote(expression)

    def quote(self, scene: str, expression: str) -> Quoted:
        """Evaluate a quote, and count that as a use of its scene."""
        self.quoted.add(scene)
        self.quotes += 1
        return self.value(scene, expression)

    def writer(self, verdict: Verdict) -> CaptionWriter:
        """Return what fills in the texts of a scene."""
        assert verdict.figure is not None
        names = self._variables_of(verdict.id).names

        def quote(scene: str, expression: str) -> Quoted:
            return (self.value if scene == verdict.id else self.quote)(scene, expression)

        return CaptionWriter(verdict.id, names, not verdict.figure.source.usual_measures, quote)

    def fill(self, verdict: Verdict, text: str) -> Markup:
        """Fill in a text that can have no markup."""
        with error_context(verdict.id):
            return self.writer(verdict).as_text(text)

    def title(self, verdict: Verdict, exhibit: Exhibit) -> Markup:
        """Return the title of an exhibit, which may be empty."""
        assert verdict.figure is not None
        assert verdict.render is not None
        return self.fill(verdict, exhibits.title_of(verdict.figure.scene, verdict.render, exhibit))

    def alt(self, verdict: Verdict, exhibit: Exhibit, from_page: str) -> Markup:
        """Return a figure's alt text, which the page or else the scene must give."""
        if not (alt := (from_page or settings_of(verdict, exhibit).alt).strip()):
            name, table = verdict.id, "figure"
            if not exhibit.is_first:
                name, table = f"{name}#{exhibit.name}", f"outputs.{exhibit.name}"
            raise InputError(f"{name} has no alt text. Give `alt` in its [{table}]")
        return self.fill(verdict, alt)
