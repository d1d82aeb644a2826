"""What a reader must know of a result, in sentences that follow its caption."""

from samebits.book.checking import Verdict
from samebits.book.pages.words import Words
from samebits.scenes.tolerances import DEFAULT, Tolerances

_TOLERANT = "Not bit for bit: other machines agree on its numbers to {tolerances}."
_SEALED = (
    "Sealed: its decisions came from outside, and are replayed from their log, not reproduced."
)
_FROZEN = "This result is frozen: it is kept with the book, and is not run again for each build."


def remarks_on(verdict: Verdict, word: Words) -> list[str]:
    """Return the sentences for a scene that has a render. Most scenes have none."""
    assert verdict.figure is not None
    assert verdict.render is not None
    pin, outcome, found = verdict.render.pin, verdict.render.record.outcome, []
    if pin.kind == "tolerance":
        found.append(word(_TOLERANT, tolerances=_describe(pin.within or {}, word)))
    if outcome and outcome.decisions == "sealed":
        found.append(word(_SEALED))
    if verdict.figure.scene.freeze:
        found.append(word(_FROZEN))
    return found


def _describe(tolerances: Tolerances, word: Words) -> str:
    def pair(*bounds: float) -> str:
        relative, absolute = (f"{bound:g}".replace("e-0", "e-") for bound in bounds)
        text = "{relative} relative plus {absolute} absolute"
        return word(text, relative=relative, absolute=absolute)

    declared = (
        word("{name} to {tolerance}", name=name, tolerance=pair(*bounds))
        for name, bounds in tolerances.items()
    )
    return "; ".join([pair(*DEFAULT), *declared])
