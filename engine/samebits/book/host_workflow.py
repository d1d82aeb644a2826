"""What samebits asks of the Snakemake workflow that includes its rules."""

import glob
import re
import signal
import threading
from collections.abc import Iterable
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path
from types import FrameType
from typing import Any

from snakemake_interface_common.exceptions import WorkflowError

_OURS = re.compile(r"samebits_(figure|gate|render|part|shard)\Z")
_DEFINES_RULES = re.compile(
    r"^\s*(rule\b|checkpoint\b|module\b|include\s*:(?!\s*RULES\b)|use\s+rule\b(?!\s+site\b))", re.M
)
_OLD_PROFILES = {"default": "drop-metadata: true", "slurm": "samebits.book.slurm"}
"""A line by which to know each, when it also has `rerun-triggers: mtime`."""


class HostWorkflow:
    def __init__(self, workflow: Any) -> None:
        self._workflow = workflow

    @property
    def on_cluster(self) -> bool:
        return bool(self._workflow.non_local_exec)

    @property
    def is_dry_run(self) -> bool:
        return bool(self._workflow.dryrun)

    @cached_property
    def _rules(self) -> list[Any]:
        """The user's that have outputs. Ask only once the whole Snakefile has been read."""
        return [r for r in self._workflow.rules if r.output and not _OURS.search(r.name)]

    @property
    def makes_files(self) -> bool:
        return bool(self._rules)

    @cached_property
    def _plain_outputs(self) -> list[str]:
        return [str(path) for rule in self._rules for path in rule.output if "{" not in path]

    def _can_make(self, path: str) -> bool:
        return any(rule.is_producer(path) for rule in self._rules)

    def may_remake(self, paths: Iterable[str]) -> bool:
        return any(map(self._can_make, paths))

    def known_files(self, patterns: Iterable[str], root: Path) -> list[str]:
        """The files that these names, folders and globs stand for, or that a rule could make."""
        from samebits.sandbox.trace import matching_files

        found: list[str] = []
        for pattern in patterns if self._rules else ():
            found += matching_files(pattern, root)
            found += (path for path in self._plain_outputs if _overlaps(pattern, path))
            if glob.escape(pattern) == pattern and not (root / pattern).exists():
                found += [pattern] * self._can_make(pattern)
        # A folder that a rule makes stands for the files in it.
        folders = tuple(f"{path}/" for path in self._plain_outputs if path in found)
        return [p for p in dict.fromkeys(found) if not p.startswith(folders) and "{" not in p]

    def refuse_prefix(self) -> None:
        for rule in self._workflow.rules:
            if _OURS.search(rule.name) and not rule.output[0].startswith(
                ("figures/", ".samebits/")
            ):
                raise WorkflowError(
                    "samebits: the book is Snakemake's working folder, so its rules take no "
                    "`prefix:`. Remove that, or run Snakemake in the book's folder"
                )

    def refuse_old_profile(self) -> None:
        """Those that `samebits init` once wrote keep users' rules from running when they change."""
        settings, snakefile = self._workflow.dag_settings, Path(self._workflow.main_snakefile)
        if settings is None or [each.name for each in settings.rerun_triggers] != ["MTIME"]:
            return
        if not _DEFINES_RULES.search(snakefile.read_text("utf-8-sig")):
            return
        for name, mark in _OLD_PROFILES.items():
            for folder in (Path(), snakefile.parent):
                path = folder / "profiles" / name / "config.yaml"
                text = path.read_text("utf-8-sig") if path.is_file() else ""
                if mark in text and re.search("^rerun-triggers: mtime", text, re.M):
                    raise WorkflowError(
                        f"samebits: {path} keeps your own rules from running again when their "
                        "code or parameters change. Delete its lines rerun-triggers, "
                        "drop-metadata, nolock, rerun-incomplete and force-use-threads: "
                        "samebits needs none of them"
                    )

    def hasten_exit(self) -> None:
        """Pass on to our jobs an interrupt that only Snakemake gets, and let it end at once."""
        if threading.current_thread() is not threading.main_thread():
            return
        threading.Thread(target=_cancel_timers_at_exit, daemon=True).start()
        if callable(previous := signal.getsignal(signal.SIGINT)):

            def interrupt(number: int, frame: FrameType | None) -> None:
                _interrupt_our_jobs()
                previous(number, frame)

            signal.signal(signal.SIGINT, interrupt)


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
            if "samebits.book.tasks" in child.cmdline():
                child.send_signal(signal.SIGINT)


def _cancel_timers_at_exit() -> None:
    """Python would wait up to a second for one with which Snakemake limits its rate of jobs."""
    threading.main_thread().join()
    for thread in threading.enumerate():
        if isinstance(thread, threading.Timer) and "snakemake" in thread.function.__module__:
            thread.cancel()
