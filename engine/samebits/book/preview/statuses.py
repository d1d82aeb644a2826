"""Turning what is known of a figure into the `Status` that pages show."""

from samebits.book import checking
from samebits.book.preview.messages import GATE, Status
from samebits.book.preview.pool import Running


def waiting(build: str) -> Status:
    """The status of a figure whose job has not started."""
    return Status("waiting", "waiting for its turn", build)


def running(name: str, build: str, job: Running) -> Status:
    """The status of a figure that a renderer has."""
    doing = "checking the engine against its pins" if name == GATE else "running"
    elapsed = f" for {job.seconds:.0f} s" if job.seconds >= 1 else ""
    return Status("running", f"{doing}{elapsed}{job.position}", build)


def failed(build: str, reason: str) -> Status:
    """The status of a figure that has no render."""
    return Status("done", reason, build, is_broken=True)


def checked(build: str, verdict: checking.Verdict) -> Status:
    """The status of a figure whose work is in the cache."""
    if (render := verdict.render) is None:
        return failed(build, verdict.broken or "")
    text = checking.explain(verdict, rejected=False) if verdict.errors else ""
    paths = {kind: str(path) for kind, path in verdict.pictures.items()}
    sizes = {"": render.size, **render.labelled, **render.in_pages}
    return Status("done", text, build, False, paths, render.files, sizes)
