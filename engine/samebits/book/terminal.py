"""What Snakemake's process shows of a build, and how a job hands it a failure to show last.

Snakemake's file in .snakemake/log/ gets all its messages, whatever is hidden here.
"""

import atexit
import logging
import os
import sys
import tempfile
import uuid
from collections.abc import Callable
from pathlib import Path

lazy from snakemake.logging import logger
lazy from snakemake_interface_logger_plugins.common import LogEvent

from samebits.base import files

_FAILURES = "SAMEBITS_FAILURES"
"""The environment variable that names the folder in which jobs leave their failures."""


def report_failure(message: str) -> None:
    """In a job, leave a message for Snakemake's process to show last, or else show it now."""
    folder = os.environ.get(_FAILURES)
    if folder and Path(folder).is_dir():
        files.write(Path(folder, f"{uuid.uuid4().hex}.txt"), message.encode())
    else:
        sys.stderr.write(f"\n{message}\n")


def take_over(is_ours: Callable[[], bool]) -> None:
    """In Snakemake's process, show the jobs' failures at its exit, and hide what says nothing.

    `is_ours` says, once the workflow has started, whether it runs only samebits's jobs.
    """
    folder = tempfile.TemporaryDirectory(prefix="samebits-")
    os.environ[_FAILURES] = folder.name
    atexit.register(_show_failures, folder, os.getpid())
    hiding = _Hiding(is_ours, Path(folder.name))
    for handler in logger.handlers:
        if not isinstance(handler, logging.FileHandler) and hasattr(handler, "stream"):
            handler.addFilter(hiding)


def _failures(folder: Path) -> list[str]:
    paths = sorted(folder.glob("*.txt"), key=os.path.getmtime)
    return list(dict.fromkeys(path.read_text("utf-8") for path in paths))


def _show_failures(folder: tempfile.TemporaryDirectory[str], owner: int) -> None:
    if os.getpid() == owner:  # and not a child that a user's rule has forked
        with folder:
            sys.stderr.writelines(f"\n{message}\n" for message in _failures(Path(folder.name)))


class _Hiding(logging.Filter):
    """Hides Snakemake's account of our jobs, and its errors if a job has told the cause."""

    def __init__(self, is_ours: Callable[[], bool], failures: Path) -> None:
        super().__init__()
        self._is_ours, self._failures, self._has_started = is_ours, failures, False

    def filter(self, record: logging.LogRecord) -> bool:
        self._has_started |= getattr(record, "event", None) == LogEvent.WORKFLOW_STARTED
        if not (self._has_started and self._is_ours()) or record.levelno == logging.WARNING:
            return True
        return record.levelno > logging.WARNING and not _failures(self._failures)
