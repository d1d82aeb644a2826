"""Planning Snakemake's jobs: the inputs and the commands of the rules in rules.smk."""

import os
import re
import sys
import time
import uuid
from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from snakemake_interface_common.exceptions import WorkflowError

from samebits.base import checksums, files, layout
from samebits.base.errors import InputError, format_error
from samebits.book.host_workflow import HostWorkflow
from samebits.scenes.formats import PICTURES

if TYPE_CHECKING:  # a plan for one machine seldom has to read a scene
    from samebits.book.book import Book

RULES = Path(__file__).with_name("rules.smk")
"""The rules, for a Snakefile to include."""
_JOBS = f"{layout.WORK}/jobs"
_FRESH_MARKER = f"{layout.WORK}/planned"
"""An input that is newer than any figure, which makes Snakemake check a stale one again."""


class Planner:
    """The book is the working folder. It is not looked for until one of our rules is used."""

    any_kind = "|".join(PICTURES)

    def __init__(
        self, workflow: Any, config: Mapping[str, Any], shards_to_run: Callable[[Path], list[str]]
    ) -> None:
        self._shards_to_run = shards_to_run
        self._config, self._root = config, Path.cwd()
        self._host = HostWorkflow(workflow, self._root)
        self._ids = layout.scene_ids(self._root)
        self._has_forgotten = False
        self._name = uuid.uuid4().hex[:16]
        self._host.refuse_old_profile()
        self._host.end_promptly()

    @property
    def any_id(self) -> str:
        """A pattern for the figures alone, which leaves the rest of figures/ to other rules."""
        return (
            "|".join(re.escape(i) for i in self._ids if re.fullmatch(layout.SCENE_ID_PATTERN, i))
            or "(?!)"
        )

    @property
    def _backend(self) -> str:
        return str(self._config.get("backend", "auto")).strip().lower()

    @property
    def arguments(self) -> list[str]:
        """How a job starts. Rules with lasting outputs must not see it change."""
        return [sys.executable, "-P", "-m", "samebits.tasks", "--backend", self._backend]

    def command(self, _: Any) -> list[str]:
        """A refusal is left to the job, since Snakemake would add a traceback to it here."""
        if self._misplacement:
            return [*self.arguments, "--refuse", self._misplacement]
        return [*self.arguments, *(["--build", self._build] if self._host.on_cluster else [])]

    def threads(self, _: Any) -> int:
        """Snakemake lowers it to the cores that it was given."""
        return os.cpu_count() or 1

    @cached_property
    def _book(self) -> "Book":
        from samebits.book.book import Book

        return Book(self._root, self._backend)

    @cached_property
    def _build(self) -> str:
        """A node may have another processor, and must file its renders under this one's."""
        try:
            return f"{self._name}-{self._book.processor}"
        except (InputError, OSError) as error:
            raise WorkflowError(format_error(error)) from None

    @property
    def _misplacement(self) -> str | None:
        if Path.cwd() != self._root:
            return "put `workdir:` before `include: RULES`"
        if self._host.has_prefix:
            return (
                "the book is Snakemake's working folder, so its rules take no `prefix:`. "
                "Remove that, or run Snakemake in the book's folder"
            )
        return None

    def for_all_figures(self, _: Any) -> list[str]:
        if self._misplacement:
            return []
        if self._host.forces_all and not (self._host.is_dry_run or self._has_forgotten):
            from samebits.book.cache import renders

            renders.forget(self._book)
            self._has_forgotten = True  # Snakemake asks again after a checkpoint
        if self._ids and not self._host.is_dry_run:
            made = self._host.output_patterns("figures")
            checksums.store(self._root / layout.USER_FIGURE_PATTERNS, made)
        inputs = self._host.known_files([f"{layout.SCENES}/**/*.toml"])
        for figure in self._ids if self._host.makes_files or self._host.on_cluster else ():
            named = self._files_of(figure)
            inputs += named
            if self._host.on_cluster and (self._needs_work(figure) or self._host.may_remake(named)):
                inputs.append(f"{_JOBS}/{self._build}/render/{figure}.done")
        return list(dict.fromkeys(inputs))

    def _files_of(self, figure: str) -> list[str]:
        if not self._host.makes_files:
            return []
        from samebits.book.named_files import named_files

        return self._host.known_files(named_files(self._book, figure))

    def _needs_work(self, figure: str) -> bool:
        from samebits.book import checking

        is_named_well = re.fullmatch(layout.SCENE_ID_PATTERN, figure)
        return bool(is_named_well and checking.cached_verdict(self._book, figure).broken)

    def pending(self, _: Any) -> str:
        """In a dry run, a line for each scene that would be rendered, and why."""
        if self._host.on_cluster or not self._host.is_dry_run:
            return ""
        from samebits.book.cache import renders

        stale = (scene for scene in self._book.scenes() if renders.cached(scene) is None)
        return "".join(f"\nrender {scene.id}: {renders.why_missing(scene)}" for scene in stale)

    def for_figure(self, wildcards: Any, ancient: Callable[[str], Any]) -> list[Any]:
        from samebits.book import publishing

        if self._misplacement:
            raise WorkflowError(f"samebits: {self._misplacement}")
        figure, kind = wildcards.samebits_id, wildcards.samebits_kind
        marker, published = self._marker, self._root / "figures" / f"{figure}.{kind}"
        if publishing.is_published(self._book, figure, kind):
            return [ancient(_FRESH_MARKER), *self._files_of(figure)]
        if published.exists() and published.stat().st_mtime >= marker.stat().st_mtime:
            os.utime(published, (past := time.time() - 60, past))
        return [_FRESH_MARKER, *self._files_of(figure)]

    @cached_property
    def _marker(self) -> Path:
        # Snakemake passes over a newer input that has the checksum which it has recorded.
        files.write(path := self._root / _FRESH_MARKER, self._name.encode())
        return path

    def for_part(self, wildcards: Any) -> list[str]:
        return [f"{_JOBS}/{wildcards.samebits_build}/gate", *self._files_of(wildcards.samebits_id)]

    def for_render(self, wildcards: Any) -> list[str]:
        from samebits.book.cache import runs

        figure, folder = wildcards.samebits_id, f"{_JOBS}/{wildcards.samebits_build}"
        # A node plans its job again, when the parts are done.
        scenes = self._book.scenes([figure]) if self._host.on_cluster else ()
        numbers = (number for scene in scenes for number in runs.missing_parts(scene))
        return [*self.for_part(wildcards), *(f"{folder}/part-{n}/{figure}.done" for n in numbers)]

    def for_searches(self, _: Any) -> list[str]:
        if self._misplacement or not self._host.on_cluster:
            return []
        try:
            return [
                f"{_JOBS}/{self._build}/shard-{n}.done" for n in self._shards_to_run(self._root)
            ]
        except InputError:  # the merge says why, where Snakemake would add a traceback
            return []
