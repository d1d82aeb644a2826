"""Keeping a model to its own files. Any other could change, and no key or lock would notice."""

import inspect
import os
import sys
import sysconfig
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from samebits import installation
from samebits.errors import InputError
from samebits.models.library import MODELS, Code

_CODES: dict[tuple[str, str], Code] = {}
_NOT_THE_MODEL = "<frozen importlib", str(installation.PACKAGE)


def _refuse(place: str, path: str) -> None:
    raise InputError(
        f"it reads {path}, which is not among its files, so a change there would go unnoticed. "
        f"Put it, or a link to it, in {MODELS}/"
    )


on_stray: Callable[[str, str], None] = _refuse
"""Hears of the model's line and the file. An audit's workers only take note."""


def enclose(code: Code) -> None:
    _listen()
    _CODES[code.folder, code.target.partition(":")[0]] = code


@cache
def _listen() -> None:
    usual = (*sysconfig.get_paths().values(), installation.cache_folder(), installation.PACKAGE)
    system = tuple(
        f"{folder}{os.sep}" for folder in (*usual, "/proc", "/sys", "/dev", "/etc", "/usr/share")
    )

    def hear(event: str, given: tuple[Any, ...]) -> None:
        if event == "open" and not isinstance(given[0], int) and not given[2] & os.O_WRONLY:
            path = os.path.abspath(os.fsdecode(given[0]))  # noqa: PTH100 (links stay links)
            if not path.startswith(system) and (caller := _caller()):
                code, place, direct = caller
                # Libraries keep their settings and caches in hidden folders.
                hidden = not direct and any(part[0] == "." for part in Path(path).parts)
                if not (code.own(path) or hidden) and Path(path).is_file():
                    on_stray(place, path)

    sys.addaudithook(hear)


def _caller() -> tuple[Code, str, bool] | None:
    """The model that is opening a file, its line, and whether no library lies between."""
    frame, direct = inspect.currentframe(), True
    while frame and frame.f_code.co_filename == __file__:
        frame = frame.f_back
    while frame and not (name := frame.f_code.co_filename).startswith(_NOT_THE_MODEL):
        for code in list(_CODES.values()):
            if file := code.own(name):
                return code, f"{file}:{frame.f_lineno}", direct
        frame, direct = frame.f_back, direct and "-packages" not in name
    return None
