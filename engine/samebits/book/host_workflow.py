"""What samebits asks of the Snakemake workflow that includes its rules."""

import os
import re
import signal
import sys
import threading
from collections.abc import Iterable
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import product
from pathlib import Path
from types import FrameType
from typing import Any

from snakemake_interface_common.exceptions import WorkflowError

_OURS = re.compile(r"samebits_(figure|gate|render|part|shard)\Z")
_DEFINES_RULES = re.compile(
    r"^\s*(rule\b|checkpoint\b|module\b|include\s*:(?!\s*RULES\b)|use\s+rule\b(?!\s+site\b))", re.M
)
_HIDING_CHANGES = ("rerun-triggers: mtime", "drop-metadata: true")
"""Settings under which Snakemake does not run a rule again when its code or parameters change."""
_FROM_INIT = ("max-jobs-per-timespan: 1000000/1s", "samebits.book.slurm")
"""Lines that mark a profile as one that `samebits init` wrote."""


class HostWorkflow:
    def __init__(self, workflow: Any, root: Path) -> None:
        self._workflow, self._root = workflow, root

    @property
    def on_cluster(self) -> bool:
        return bool(self._workflow.non_local_exec)

    @property
    def is_dry_run(self) -> bool:
        return bool(self._workflow.dryrun)

    @property
    def forces_all(self) -> bool:
        return bool(self._workflow.dag_settings.forceall and self._workflow.is_main_process)

    @cached_property
    def _rules(self) -> list[Any]:
        """The user's that have outputs. Ask only once the whole Snakefile has been read."""
        return [r for r in self._workflow.rules if r.output and not _OURS.search(r.name)]

    @property
    def makes_files(self) -> bool:
        return bool(self._rules)

    @cached_property
    def _outputs(self) -> list[Any]:
        return [output for rule in self._rules for output in rule.output]

    @cached_property
    def _fixed_outputs(self) -> list[str]:
        """The outputs in the book that have no wildcard, named from its root."""
        paths = (self._root / output for output in self._outputs if "{" not in output)
        inside = (path for path in paths if path.is_relative_to(self._root))
        return [path.relative_to(self._root).as_posix() for path in inside]

    def output_patterns(self, folder: str) -> list[str]:
        """Regular expressions for what the user's rules make in a folder."""
        return [out.regex().pattern for out in self._outputs if out.startswith(f"{folder}/")]

    def may_remake(self, paths: Iterable[str]) -> bool:
        return any(output.match(path) for path in paths for output in self._outputs)

    def _made_as(self, path: str, is_folder: bool) -> str | None:
        """How a rule spells this file or folder, if one makes it."""
        outputs = [output for output in self._outputs if bool(output.is_directory) == is_folder]
        spellings = path, os.path.normpath(self._root / path)
        return next((each for each in spellings if any(out.match(each) for out in outputs)), None)

    def _as_input(self, path: str) -> str | None:
        """A folder that a rule makes stands for all that is in it. None if nothing can give it."""
        for folder in reversed(Path(path).parents[:-1]):
            if made := self._made_as(folder.as_posix(), is_folder=True):
                return made
        is_file, is_folder = (self._root / path).is_file(), (self._root / path).is_dir()
        as_folder = self._made_as(path, is_folder=True)
        if is_folder or (as_folder and not is_file):
            return as_folder
        # Snakemake would replace a file that is named like a rule's folders.
        return self._made_as(path, is_folder=False) or (path if is_file and not as_folder else None)

    def known_files(self, patterns: Iterable[str]) -> list[str]:
        """The inputs for these names, folders and globs: what exists, and what rules can make."""
        from samebits.sandbox.trace import literal_prefix, matching_files

        paths: list[str] = []
        for pattern in patterns if self._rules else ():
            paths += matching_files(pattern, self._root)
            paths += (path for path in self._fixed_outputs if _overlaps(pattern, path))
            paths.append(literal_prefix(pattern))
        found = (self._as_input(path) for path in dict.fromkeys(paths))
        return [path for path in dict.fromkeys(found) if path and "{" not in path]

    @property
    def has_prefix(self) -> bool:
        """Whether our rules are in a module whose files Snakemake puts under another folder."""
        ours = (rule for rule in self._workflow.rules if _OURS.search(rule.name))
        return any(not rule.output[0].startswith(("figures/", ".samebits/")) for rule in ours)

    def refuse_old_profile(self) -> None:
        """Those that `samebits init` once wrote keep users' rules from running when they change.

        Snakemake does not tell a Snakefile its options, nor of rules that come later in it.
        """
        snakefile = Path(self._workflow.main_snakefile)
        names = ["default", *["slurm"] * any("slurm" in argument for argument in sys.argv)]
        for folder, name in product((Path(), snakefile.parent), names):
            path = folder / "profiles" / name / "config.yaml"
            if _is_old_profile(path) and _DEFINES_RULES.search(snakefile.read_text("utf-8-sig")):
                raise WorkflowError(
                    f"samebits: {path} keeps your own rules from running again when their "
                    "code or parameters change. Delete its lines rerun-triggers, "
                    "drop-metadata, nolock, rerun-incomplete and force-use-threads: "
                    "samebits needs none of them"
                )

    def end_promptly(self) -> None:
        """Forward SIGINT to our jobs, and keep Snakemake's timers from delaying its exit."""
        if threading.current_thread() is not threading.main_thread():
            return
        threading.Thread(target=_cancel_timers_at_exit, daemon=True).start()
        if callable(previous := signal.getsignal(signal.SIGINT)):

            def interrupt(number: int, frame: FrameType | None) -> None:
                _interrupt_our_jobs()
                previous(number, frame)

            signal.signal(signal.SIGINT, interrupt)


def _is_old_profile(path: Path) -> bool:
    lines = path.read_text("utf-8-sig").splitlines() if path.is_file() else []
    text = "\n".join(line.partition("#")[0] for line in lines)
    hiding = sum(setting in text for setting in _HIDING_CHANGES)
    return hiding == 2 or (hiding == 1 and any(mark in text for mark in _FROM_INIT))


def _overlaps(pattern: str, output: str) -> bool:
    """Whether an output matches a pattern, lies in a folder that does, or may hold its files."""
    spellings = pattern, pattern.replace("**/", "")
    above = [output, *(folder.as_posix() for folder in Path(output).parents)]
    matched = any(fnmatchcase(path, spelling) for path in above[:-1] for spelling in spellings)
    return matched or pattern.startswith(f"{output}/")


def _interrupt_our_jobs() -> None:
    import psutil

    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error, ValueError):  # Windows has no such signal to send
            if "samebits.tasks" in child.cmdline():
                child.send_signal(signal.SIGINT)


def _cancel_timers_at_exit() -> None:
    """Python would wait up to a second for one with which Snakemake limits its rate of jobs."""
    threading.main_thread().join()
    for thread in threading.enumerate():
        if isinstance(thread, threading.Timer) and "snakemake" in thread.function.__module__:
            thread.cancel()
