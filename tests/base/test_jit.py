"""What keys the cache of machine code, and the settings for debugging kernels."""

import ast
import importlib
import inspect
import os
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest

from samebits.base import installation, jit

PACKAGE = installation.PACKAGE
NEVER_COMPILED = (
    *("api", "cli", "book", "scenes", "sandbox", "models", "search", "sweeps"),
    *("automata/runtime", "automata/scene", "automata/view", "automata/kernels/gpu"),
)


@cache
def kernel_modules():
    paths = [path for path in installation.sources() if "\n@kernel\n" in path.read_text("utf-8")]
    assert len(paths) > 20
    return [".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts) for path in paths]


def python(*arguments, folder=None, **variables):
    plain = {"SAMEBITS_CHECKED": "0", "SAMEBITS_DUMP": ""}
    environment = os.environ | plain | {name: str(value) for name, value in variables.items()}
    command = [sys.executable, *arguments]
    return subprocess.run(command, env=environment, cwd=folder, capture_output=True, text=True)


def test_no_kernel_is_keyed_by_the_command_line_the_book_the_scenes_or_the_runtime():
    for module in kernel_modules():
        for path in jit.covered_files(module):
            assert not any(path.is_relative_to(PACKAGE / n) for n in NEVER_COMPILED), (module, path)


def test_the_key_follows_every_import_that_python_s_parser_finds():
    for source in set().union(*map(jit.covered_files, kernel_modules())):
        expected = set()
        for node in ast.walk(ast.parse(source.read_bytes())):
            if isinstance(node, ast.Import):
                assert not any(a.name.startswith("samebits") for a in node.names), source
            elif isinstance(node, ast.ImportFrom):
                assert node.level == 0, source
                if node.module.startswith("samebits"):
                    module = importlib.import_module(node.module)
                    names = [a.name for a in node.names]
                    __import__(node.module, fromlist=names)  # which a lazy import has yet to do
                    found = [module, *(getattr(module, name, None) for name in names)]
                    expected |= {Path(m.__file__).resolve() for m in found if inspect.ismodule(m)}
        assert jit.imported_files(source) == expected, source


@pytest.mark.parametrize(
    ("changed", "recompiles"),
    [
        ("automata/kernels/cpu/lattice/temporal_blocking.py", True),
        ("automata/kernels/cpu/local/counts.py", True),
        ("automata/kernels/simd/instructions.py", True),
        ("automata/rules/forms.py", True),
        ("base/numba_internals.py", True),
        ("automata/kernels/unbounded/hashlife/recursion.py", False),
        ("api/world.py", False),
    ],
)
def test_a_change_moves_the_key_only_of_kernels_that_import_it(changed, recompiles, monkeypatch):
    module, digest = "samebits.automata.kernels.cpu.lattice.temporal_blocking", jit._file_digest
    before = jit.cache_key(module)
    assert (PACKAGE / changed).is_file()
    monkeypatch.setattr(
        jit, "_file_digest", lambda p: "new" if p == PACKAGE / changed else digest(p)
    )
    assert (jit.cache_key.__wrapped__(module) != before) == recompiles


def test_a_warm_run_loads_nothing_that_only_compiling_needs():
    program = "import samebits, sys; samebits.load('preset:life/square').step(9).hash; "
    runs = [python("-c", program + "print('numba.np.arraymath' in sys.modules)") for _ in range(2)]
    assert runs[1].stdout.strip() == "False", runs[1].stderr


def test_disabling_the_compiler_is_refused_in_one_line():
    run = python("-m", "samebits", "run", "preset:life/square", NUMBA_DISABLE_JIT=1)
    [line] = run.stderr.splitlines()
    assert "unset NUMBA_DISABLE_JIT" in line
    assert run.returncode == 2


# Each array is the front of a larger one, so that the overruns are harmless when unchecked.
OVERRUNS = """
import numba
import numpy as np
from samebits.automata.kernels.cpu.ages import age_cells
from samebits.automata.kernels.simd import codegen, vectors

def front(size):
    return np.zeros(1000, np.uint8)[:size]

@numba.njit
def copy(array, source, target):
    vectors.store(array, target, vectors.load(array, source))

@numba.njit
def step(address, old, new, offsets, span):
    codegen.step_at(address, old, new, 0, offsets, old.size, span)

code, [address] = codegen.assemble([(lambda _, neighbours: neighbours[0], 1)], 1)
for function, *arguments in [
    (age_cells, front(9), front(9), front(9)),
    (age_cells, front(8), front(9), front(9)),
    (copy, front(100), 36, 36),
    (copy, front(100), 37, 0),
    (copy, front(101)[1:], 0, -1),
    (step, address, front(129), front(129), np.array([1]), 128),
    (step, address, front(129), front(129), np.array([2]), 128),
]:
    try:
        print(function(*arguments) or "ran")
    except IndexError as error:
        print(error)
"""


@pytest.mark.slow
def test_checked_mode_catches_overruns_though_unchecked_code_is_cached(tmp_path):
    runs = [python("-c", OVERRUNS, SAMEBITS_CACHE=tmp_path, SAMEBITS_CHECKED=on) for on in (0, 1)]
    assert runs[0].stdout.splitlines() == ["ran"] * 7, runs[0].stderr
    assert runs[1].stdout.splitlines() == [
        "ran",
        "samebits.automata.kernels.cpu.ages.age_line: an index on axis 0 is out of bounds",
        "ran",
        "__main__.copy: a vector load is out of bounds",
        "__main__.copy: a vector store is out of bounds",
        "ran",
        "samebits.automata.kernels.simd.codegen: generated code would load or store out of bounds",
    ], runs[1].stderr
    assert len(list(tmp_path.rglob("age_cells.*.nbc"))) == 2


DUMPED = """
import numpy as np
from samebits.automata.kernels.cpu.ages import age_cells
from samebits.automata.kernels.simd.codegen import assemble

age_cells(*np.zeros((3, 9), np.uint8))
assemble([(lambda cell, _: cell, 0)], 1)
"""


@pytest.mark.slow
def test_a_kernel_or_generated_code_is_dumped_by_name(tmp_path):
    for name in ("line", "age_cells"):  # the first run leaves `age_cells` in the cache
        (folder := tmp_path / name).mkdir()
        run = python("-c", DUMPED, folder=folder, SAMEBITS_DUMP=name)
        assert run.returncode == 0, run.stderr
        llvm_ir, assembly = (path.read_text("utf-8") for path in sorted(folder.iterdir()))
        assert "\ndefine " in llvm_ir
        assert name in assembly
        assert "\tret" in assembly
