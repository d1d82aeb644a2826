"""Where a book keeps things, and its scenes as they are now."""

import os
import re
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from samebits.automata.scene.claim_keys import Claims
from samebits.base import files, installation
from samebits.base.errors import InputError, located
from samebits.base.installation import EngineKey
from samebits.base.layout import ID, SCENES, WORK, scene_ids
from samebits.models.discovery import Library, book_around
from samebits.sandbox.workers import Task
from samebits.scenes import isolation
from samebits.scenes.keys import Scene
from samebits.scenes.scene_files import config_hash, read_scene

BUILD = "SAMEBITS_BUILD"
"""The environment variable through which the processes of one build share its name."""
RESULT = WORK + "/renders/{id}/{key}.json"
CLAIMS = WORK + "/claims/{id}/{key}.json"
PART = WORK + "/parts/{id}/{key}.{part}.json"
_RUNS_IN_A_PART = 64
_MOST_PARTS = 128


@dataclass(frozen=True)
class Source:
    """A figure's scene, as it was when it was read."""

    id: str
    scene: Scene
    engine: EngineKey
    """Its `source` covers the scene's models too."""
    backend: str
    library: Library

    @cached_property
    def config(self) -> str:
        return config_hash(self.scene)

    @property
    def key(self) -> str:
        """Names a render by all that is known to go into it. A model's trace holds the rest."""
        return f"{self.config[:20]}-{self.engine}"

    @property
    def result_path(self) -> str:
        """Where its render is described, from the book's root. The pictures lie beside that."""
        return RESULT.format(id=self.id, key=self.key)

    @property
    def part_paths(self) -> list[str]:
        """Where the parts of a big sweep are kept."""
        runs = self.scene.sweep.runs if self.scene.sweep else 0
        count = min(-(-runs // _RUNS_IN_A_PART), _MOST_PARTS) * (runs > _RUNS_IN_A_PART)
        return [PART.format(id=self.id, key=self.key, part=part) for part in range(count)]

    @property
    def claims_need_running(self) -> bool:
        """A render already gives the population and the measures."""
        claims = self.scene.claims
        return claims != Claims(population=claims.population, measures=claims.measures)

    @property
    def claims_path(self) -> str:
        """Where the verdict on its claims is kept. They have a key of their own."""
        claims = installation.digest(self.config, repr(self.scene.claims))
        return CLAIMS.format(id=self.id, key=f"{claims}-{self.engine}")


class Book:
    """A folder with docs_scenes/ in it. Each scene is read once, so a build sees one version."""

    def __init__(self, root: Path, backend: str = "auto") -> None:
        self.root, self.backend = root, backend
        self.library = Library(root, with_data=False)
        self.build = os.environ.get(BUILD) or uuid.uuid4().hex
        """Names this build, to which results that cannot be traced are limited."""
        self.figures = root / "figures"
        self.rejected = root / WORK / "rejected"
        self.files_read: set[Path] = set()
        """The scenes that have been read, and the files that they name."""
        self._sources: dict[str, Source | InputError] = {}

    @classmethod
    def around(cls, folder: Path) -> "Book":
        """The book that a folder is in."""
        if root := book_around(folder):
            return cls(root)
        raise InputError(f"{folder} is not in a book: there is no {SCENES}/ here or above")

    @cached_property
    def engine(self) -> EngineKey:
        """With "gpu" the adapter is in the key, so no render from elsewhere can stand in."""
        key = installation.engine_key()
        if self.backend == "auto":
            return key
        from samebits.automata.runtime.hardware import choose_hardware

        gpu = choose_hardware(self.backend).gpu
        return key._replace(
            processor=installation.digest(key.processor, gpu.key if gpu else "")[:8]
        )

    @cached_property
    def ids(self) -> list[str]:
        return scene_ids(self.root)

    def scene_path(self, figure: str) -> Path:
        return self.root / SCENES / f"{figure}.toml"

    def pin_path(self, figure: str) -> Path:
        return self.root / "pins" / "figures" / f"{figure}.toml"

    def renders(self, figure: str) -> Path:
        return (self.root / RESULT.format(id=figure, key="")).parent

    def shown(self, path: Path) -> str:
        """A path as messages give it."""
        return path.relative_to(self.root).as_posix()

    def source(self, figure: str) -> Source | InputError:
        """A figure's scene, or what is wrong with it."""
        if figure not in self._sources:
            path = self.scene_path(figure)
            try:
                if not re.fullmatch(ID, figure):
                    raise InputError(
                        f"{self.shown(path)}: name it with letters, digits, '-', '_' and '.' alone"
                    )
                with files.noting(self.files_read):
                    scene = read_scene(path, self.shown(path))
                with located(self.shown(path)):
                    self._sources[figure] = self.source_of(figure, scene)
            except InputError as error:
                self._sources[figure] = error
        return self._sources[figure]

    def source_of(self, figure: str, scene: Scene) -> Source:
        key = self.engine
        if names := scene.model_names:
            key = key._replace(source=installation.digest(key.source, self.library.key(names)))
        return Source(figure, scene, key, self.backend, self.library)

    def task(self, function: Callable[..., Any], source: Source, **keywords: Any) -> Task:
        """A call in the sandbox, for a scene with models."""
        access = isolation.access_for(source.scene, self.library, self.build)
        return isolation.task_for(function, source.scene, self.library, access, **keywords)

    def sources(self) -> list[Source]:
        """The scenes that can be read."""
        return [source for source in map(self.source, self.ids) if isinstance(source, Source)]
