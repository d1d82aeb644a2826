"""A book's checked figures, as its pages see them."""

from pathlib import Path

import jinja2

from samebits.book import checking, gate, publishing, results
from samebits.book.book import SCENES, Book
from samebits.errors import InputError, suggestion

WEB = Path(__file__).with_name("web")
TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(WEB),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


class Shelf:
    """Passes the gate, renders what is missing, checks and publishes.

    A failure is raised, unless `drafts` is set: then the page shows it in the figure's place.
    """

    def __init__(self, book: Book, drafts: bool = False) -> None:
        self.book, self.drafts = book, drafts
        gate.pass_gate()
        verdicts = checking.judge(book)
        publishing.publish(book, verdicts)
        if not drafts:
            checking.insist(verdicts)
        self.verdicts = {verdict.id: verdict for verdict in verdicts}

    def files(self) -> dict[str, Path]:
        """What the site has to serve, by address."""
        served = {"assets/samebits.css": WEB / "samebits.css"}
        for verdict in self.verdicts.values():
            if verdict.source and verdict.result:
                for kind in verdict.result.files:
                    path = results.picture_path(self.book, verdict.source, kind)
                    served[f"figures/{verdict.id}.{kind}"] = path
                served[f"{SCENES}/{verdict.id}.toml"] = self.book.scene_path(verdict.id)
        return served

    def html(self, figure: str, base: str, alt: str) -> str:
        verdict = self.verdicts.get(figure)
        if verdict is None:
            message = (
                f"there is no scene {SCENES}/{figure}.toml.{suggestion(figure, self.verdicts)}"
            )
            if not self.drafts:
                raise InputError(message)
            verdict = checking.Verdict(figure, broken=message)
        template = TEMPLATES.get_template("figure.html")
        return template.render(v=verdict, base=base, alt=alt, trouble=checking.explain(verdict))
