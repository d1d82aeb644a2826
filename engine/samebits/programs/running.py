"""Running a script as `python FILE` would, in a worker, and gathering what it gives."""

import os
import random  # noqa: TID251 (it is reseeded, and never drawn from)
import sys
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, chdir, contextmanager, suppress
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import cast
from unittest.mock import patch

import matplotlib as mpl
import numpy as np
from matplotlib import pyplot
from matplotlib.colors import get_named_colors_mapping

from samebits.base.errors import InputError
from samebits.programs import session
from samebits.programs.capturing import Capture
from samebits.programs.diverted_writes import divert_writes
from samebits.programs.keys import Program, ProgramScene
from samebits.programs.recording import Recording
from samebits.sandbox import worker_main
from samebits.sandbox.places import find_error_place, with_place
from samebits.scenes.content.comparing import Content, content_difference
from samebits.scenes.content.recorded import Recorded
from samebits.scenes.content.sketching import as_content, sketch_parts, with_prefix
from samebits.scenes.context import Code
from samebits.scenes.figures.stored_pictures import content_record, encode_pictures
from samebits.scenes.reading import parsing
from samebits.scenes.results import Result

_MAX_LOG_BYTES = 1 << 20
_LOG_LINES_IN_AN_ERROR = 5
_WARM_UP_SCRIPT = b"""\
import matplotlib.pyplot as plt
plt.plot([0, 1], label="a")
plt.scatter([0], [1])
plt.title("$x^2$")
plt.legend()
plt.colorbar(plt.imshow([[0, 1]]))
"""


@cache
def warm_up() -> None:
    """Run a small script, so that matplotlib has loaded its fonts and its parser of maths."""
    with tempfile.TemporaryDirectory() as folder:
        code = Code("warm.py", "", folder, {"warm.py": _WARM_UP_SCRIPT}, None, "", (folder,))
        keys = {"program": {"file": code.name}, "figure": {"width": 200}}
        run(cast(ProgramScene, parsing.from_data(keys)), code)


def run(scene: ProgramScene, code: Code) -> Result:
    """Run a script, and draw its figures."""
    capture = Capture(scene, draws=True)
    recording, content, log = _execute(scene, code, capture)
    if not content:
        raise InputError(
            f"{code.name} shows, saves and leaves open no matplotlib figure, "
            "and gives nothing to samebits.record"
        )
    record = content_record(content)
    drawn = {label: figure.drawn for label, figure in capture.figures.items()}
    return Result(
        record,
        recording.measures,
        checkpoints={},
        tolerances={},
        recorded=Recorded(recording.texts, recording.tables),
        arrays=recording.array_files(),
        pictures=encode_pictures(scene, record, drawn),
        log=log,
    )


def check_repeats(scene: ProgramScene, code: Code, first: Content) -> None:
    """Run a script without drawing, and refuse it unless it gives the first run's content."""
    _, content, _ = _execute(scene, code, Capture(scene, draws=False))
    if difference := content_difference(first, content):
        raise InputError(
            f"{code.name} does not repeat: in a second run, {difference}.\n"
            "    Seed what is random, as in np.random.default_rng(1) or seaborn's seed=1, and "
            "leave out the clock. To find the line, give this scene to: samebits audit"
        )


def _execute(scene: ProgramScene, code: Code, capture: Capture) -> tuple[Recording, Content, str]:
    """Run the script. Gives what it recorded, the content of all that it gave, and its output."""
    recording, log = Recording(), list[str]()
    try:
        with (
            _output_kept(log),
            _as_main_module(code, scene.program) as module,
            divert_writes(code.folder),
            session.begin(scene, recording),
            capture.installed(),
        ):
            _run_text(code, module)
    except MemoryError:
        raise
    except (Exception, SystemExit) as error:
        raise InputError(_describe_error(error, code, capture, "".join(log))) from None
    sketches = sketch_parts(recording.parts(), scene.program.tolerance)
    for label, figure in capture.figures.items():
        sketches += with_prefix(figure.sketches, f"figure {label}, " * (len(capture.figures) > 1))
    return recording, as_content(sketches), "".join(log)


def _run_text(code: Code, module: ModuleType) -> None:
    """Run the bytes that were hashed. An exit with the status 0 is an ordinary end."""
    compiled = compile(code.texts[code.name], str(module.__file__), "exec", dont_inherit=True)
    try:
        exec(compiled, vars(module))
    except SystemExit as error:
        if error.code not in (None, 0):
            raise


def _describe_error(error: BaseException, code: Code, capture: Capture, log: str) -> str:
    place = find_error_place(error, code.paths, code.folder) or code.name
    message = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        file = Path(os.path.relpath(error.filename, code.folder)).as_posix()
        place, message = f"{file}:{error.lineno}", f"SyntaxError: {error.msg}"
    if isinstance(error, FileNotFoundError):
        message += _advice_on_missing(error, code, capture)
    last_lines = log.splitlines()[-_LOG_LINES_IN_AN_ERROR:]
    printed = "".join(f"\n    it printed: {line[:200]}" for line in last_lines)
    return with_place(place, message) + printed


def _advice_on_missing(error: FileNotFoundError, code: Code, capture: Capture) -> str:
    """Explain a file that is missing only because of how a build runs the script."""
    name = os.fsdecode(error.filename or str(error).removesuffix(" not found."))  # as numpy has it
    if Path(name).stem in capture.unwritten:
        return ". In a build, savefig writes only to an open file, or in tempfile's folder"
    beside = Path(code.name).parent
    if beside.parts and not Path(name).is_absolute() and Path(code.folder, beside, name).exists():
        return (
            f'. To run it in its own folder, put this in [program]: folder = "{beside.as_posix()}"'
        )
    return ""


@contextmanager
def _as_main_module(code: Code, program: Program) -> Iterator[ModuleType]:
    """Set the process up as a new Python would be, and afterwards undo what a script may do to it.

    A forked worker has its parent's random state, under which an unseeded script would repeat.
    """
    path, module = Path(code.folder, code.name), ModuleType("__main__")
    module.__file__, before = str(path), (set(sys.modules), sys.modules["__main__"])
    colours = dict(named_colours := get_named_colors_mapping())  # seaborn's themes change "r"
    random.seed()
    np.random.seed()  # noqa: TID251
    pyplot.switch_backend("agg")
    with (
        chdir(start := Path(code.folder, program.folder)),
        mpl.rc_context(fname=_style_file(start)),
        _new_numba_cache(),
        warnings.catch_warnings(),
        patch.object(sys, "argv", [os.path.relpath(path, start), *program.arguments]),
        patch.object(sys, "path", [str(path.parent), *sys.path]),
        patch.object(mpl, "use", lambda *_, **__: None),  # there is no screen for another back end
    ):
        sys.modules["__main__"] = module
        try:
            yield module
        finally:
            sys.modules["__main__"] = before[1]
            for name in (name for name in colours if named_colours[name] != colours[name]):
                named_colours[name] = colours[name]
            for name in sys.modules.keys() - before[0]:
                file = vars(sys.modules[name]).get("__file__") if sys.modules[name] else None
                if str(file).startswith(code.paths):
                    del sys.modules[name]


@contextmanager
def _new_numba_cache() -> Iterator[None]:
    """Keep numba, loaded yet or not, from reusing what a script once compiled from older data."""
    folder = str(Path(tempfile.gettempdir(), "numba"))
    with ExitStack() as stack:
        stack.enter_context(patch.dict(os.environ, NUMBA_CACHE_DIR=folder))
        if numba := sys.modules.get("numba"):
            stack.enter_context(patch.object(numba.config, "CACHE_DIR", folder))
        yield


def _style_file(folder: Path) -> Path | None:
    """The matplotlibrc that Python would use in a folder. Its absence counts as data too."""
    path = folder / "matplotlibrc"
    if worker_main.recorder and not path.is_file():
        worker_main.recorder.note("file", str(path), is_data=True)
    return path if path.is_file() else None


@contextmanager
def _output_kept(log: list[str]) -> Iterator[None]:
    """Add to `log` the end of what this process and its children print in the block."""
    with tempfile.TemporaryFile() as file:
        saved = {number: os.dup(number) for number in (1, 2)}
        _flush()
        for number in saved:
            os.dup2(file.fileno(), number)
        try:
            yield
        finally:
            _flush()
            for number, original in saved.items():
                os.dup2(original, number)
                os.close(original)
            file.seek(max(file.seek(0, os.SEEK_END) - _MAX_LOG_BYTES, 0))
            log.append(file.read().decode(errors="replace"))


def _flush() -> None:
    with suppress(ValueError):  # the script has closed it
        sys.stdout.flush()
        sys.stderr.flush()
