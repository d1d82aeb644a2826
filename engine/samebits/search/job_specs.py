"""A job: a search, or a shard of one, and how far it has come."""

import importlib
from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from samebits.automata.rules import registry
from samebits.automata.runtime.backends.bounded import Hardware
from samebits.automata.runtime.hardware import choose_hardware
from samebits.base.errors import InputError
from samebits.base.installation import digest
from samebits.scenes.key_types import Table, plain
from samebits.search.interface import Independent, Search
from samebits.search.records import Line, geometry_of
from samebits.search.settings import AnySettings, Settings

METHODS = 1
"""It must rise whenever the same settings come to give other finds."""
State = Literal["running", "stalled", "stopped", "done"]


class Pins(Table, frozen=True):
    """What a job's results depend on, beside its settings."""

    methods: int
    geometry: dict[Line, Line]
    families: dict[Line, int]

    @classmethod
    def of(cls, search: Search) -> "Pins":
        families = (registry.parse(rule)[0] for _, rule in search.uses)
        geometry = {tiling: geometry_of(tiling) for tiling, _ in search.uses}
        return cls(METHODS, geometry, {family.id: family.version for family in families})


class Task(Table, frozen=True):
    """What a job is to do. It never changes."""

    id: Annotated[str, Meta(pattern=r"^[a-z]+-[0-9a-f]{8}(\.\d{1,5}of\d{1,5}|@[0-9a-f]{8})?\Z")]
    """A shard's ends in .2of8, and that of a job from a pack in @ and a digest."""
    settings: AnySettings
    pins: Pins
    noun: Line
    first: Annotated[int, Meta(ge=0, lt=1 << 62)]
    last: Annotated[int, Meta(ge=0, lt=1 << 62)]
    """It has the items from `first` up to this."""

    @property
    def is_shard(self) -> bool:
        return "." in self.id


class Job(Table, frozen=True):
    task: Task
    state: State
    done: int
    """The first item that is still to do."""
    seconds: float
    """Spent on it so far. No result depends on that."""


def search_for(settings: Settings, hardware: Hardware | None = None) -> Search:
    module = importlib.import_module(f"samebits.search.kinds.{settings.kind}")
    search: Search = module.SEARCH(settings)
    search.hardware = hardware or choose_hardware("cpu")
    return search


def id_of(settings: Settings, pins: Pins) -> str:
    """Settings at their default are left out, so that a new one renames no job."""
    text = msgspec.json.encode([plain(settings), pins], order="sorted")
    return f"{settings.kind}-{digest(text)[:8]}"


def task_of(search: Search, shard: tuple[int, int] | None = None) -> Task:
    """`shard` is a number from 1, and how many there are."""
    settings, pins = search.settings, Pins.of(search)
    assert isinstance(settings, AnySettings)
    name = id_of(settings, pins)
    if shard is None:
        return Task(name, settings, pins, search.noun, 0, search.items)
    if not isinstance(search, Independent):
        raise InputError(f"each step of {settings.kind} needs the last, so it has no shards")
    first, last = (search.items * own // shard[1] for own in (shard[0] - 1, shard[0]))
    return Task(f"{name}.{shard[0]}of{shard[1]}", settings, pins, search.noun, first, last)
