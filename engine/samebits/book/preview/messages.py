"""What the processes of a preview tell each other."""

from typing import Literal

import msgspec

GATE = ""
"""Stands for a figure's id in the job that checks the engine against its pins."""


class Status(msgspec.Struct, frozen=True):
    """How far one figure has got."""

    stage: Literal["waiting", "running", "done"] = "waiting"
    text: str = ""
    """Its progress or, once it is done, why it fails its check."""
    build: str = ""
    """The `Book.build` under which it is made. A failure is cached until this changes."""
    is_broken: bool = False
    paths: dict[str, str] = {}
    """The paths of its files in the cache, with the keys of `Render.files`."""
    hashes: dict[str, str] = {}
    sizes: dict[str, tuple[int, int]] = {}
    """The width and height of its pictures, by the same keys without their endings."""


class Overview(msgspec.Struct, frozen=True):
    """From the supervisor to the server, whenever any of it changes."""

    figures: dict[str, Status] = {}
    gate: Status = Status("done")
    edition: int = 0
    """Rises whenever the pages are out of date."""
    log: list[str] = []
    """New lines for the terminal."""


class Wanted(msgspec.Struct, frozen=True):
    """From the server to the supervisor: a page lacks these figures."""

    figures: list[str]
    is_open: bool
    """Whether that page is open in a browser, and not just being built."""


class Job(msgspec.Struct, frozen=True, tag=True):
    """To a renderer: put what a figure lacks into the cache."""

    figure: str
    build: str
    engine: str
    """The supervisor's `engine_version`. Another would store its work under other keys."""


class Preload(msgspec.Struct, frozen=True, tag=True):
    """To a renderer: load what the first job for any of these scenes would wait for."""

    figures: list[str]


class Stop(msgspec.Struct, frozen=True, tag=True):
    """To a renderer: abandon the job."""


class Progress(msgspec.Struct, frozen=True, tag=True):
    """From a renderer: where its job has got to, as in ", at step 300"."""

    position: str


class Finished(msgspec.Struct, frozen=True, tag=True):
    """From a renderer: its job has ended. `failure` is an error that the cache does not hold."""

    failure: str = ""
