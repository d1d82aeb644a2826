"""Modules, libraries and their settings count when a model uses them."""

import importlib

import pytest

import samebits
from samebits.models import locks
from tests.sandbox.project import MODEL, rewrite, scene_text
from tests.support import cli


@pytest.mark.slow
@pytest.mark.parametrize("place", ["lib", "lib/site-packages", "caf\u00e9 book"])
def test_a_library_with_its_imports_data_and_settings(project, monkeypatch, place):
    monkeypatch.setenv("PYTHONPATH", str(project.root.parent / place))
    project.plant("tools.value()", "import tools")
    project.write(
        f"../{place}/tools/__init__.py",
        "import os, pathlib\nfrom constants import X\n"
        "try: from extra import Y\nexcept ImportError: Y = 0\n"
        "def value(): return X + Y + int(os.environ.get('TOOLS_BIAS', 0)) "
        "+ int(pathlib.Path(__file__).with_name('table').read_text())",
    )
    project.write(f"../{place}/constants.py", "X = 1")
    project.write(f"../{place}/tools/table", 10)
    assert (project.build(), project.is_reused()) == (11, True)
    rewrite(project, f"../{place}/constants.py", "X = 2")
    assert project.build() == 12
    rewrite(project, f"../{place}/tools/table", 20)
    assert project.build() == 22
    project.write(f"../{place}/extra.py", "Y = 100")
    assert project.build() == 122
    monkeypatch.setenv("TOOLS_BIAS", "1000")
    assert project.build() == 1122


@pytest.mark.sample(3, rest="slow")
@pytest.mark.parametrize(
    "top",
    [
        "import helper",
        "from . import helper",
        "from models import helper",
        "import models.helper as helper",
        "from kit.parts import helper",
        "helper = importlib.import_module('helper')",
    ],
)
def test_modules_import_each_other(project, top):
    project.plant("helper.X", top)
    project.write("models/helper.py", "import reader\nfrom _constants import X")
    project.write("models/kit/__init__.py", "")
    project.write("models/kit/parts.py", "import helper")
    for value in (1, 2):
        project.write("models/_constants.py", f"X = {value}")
        assert project.build() == value
        assert samebits.load(project.root / "docs_scenes/x.toml").measures == {"x": value}
    project.write("models/another.py", "")
    assert project.is_reused()


def test_a_lazy_import_of_a_sibling_is_followed(project):
    project.plant("helper.X + Y", "lazy import helper\nlazy from other import Y")
    project.write("models/other.py", "Y = 10")
    for value in (1, 2):
        project.write("models/helper.py", f"X = {value}")
        assert project.build() == 10 + value


def test_a_lock_covers_the_modules_that_are_imported(project, monkeypatch):
    project.plant("helper.X", "import helper, queue")
    for name in ("helper", "queue", "unused"):
        project.write(f"models/{name}.py", "X = 1")
    monkeypatch.chdir(project.root)
    cli("pins", "lock", "reader:Reader")
    lock = (project.root / "pins/models/reader.Reader.toml").read_text()
    assert [name in lock for name in ("helper", "queue", "unused")] == [True, False, False]


def test_a_lock_covers_data_of_any_visible_name(project, monkeypatch):
    project.plant("1")
    names = ("_weights.csv", "w", ".hidden", "backup.csv~", "Thumbs.db", "desktop.ini")
    for name in names:
        project.write(f"models/{name}", 1)
    monkeypatch.chdir(project.root)
    cli("pins", "lock", "reader:Reader")
    lock = (project.root / "pins/models/reader.Reader.toml").read_text()
    listed = {line.partition(" = ")[0].strip('"') for line in lock.splitlines()}
    assert listed & set(names) == {"_weights.csv", "w"}


def test_a_lock_names_changed_line_endings_as_the_cause(project):
    project.plant("1")
    (table := project.root / "models/table.csv").write_bytes(b"1\n2\n")
    locks.write(project.root, "reader:Reader")
    table.write_bytes(b"1\r\n2\r\n")
    assert ".gitattributes" in next(locks.errors(project.root))
    table.write_bytes(b"1\r\n3\r\n")
    assert "table.csv has changed" in next(locks.errors(project.root))


def test_what_numba_compiled_from_old_data_is_not_used(project):
    top = "import numba\nV = int(open('v').read())\n@numba.njit(cache=True)\ndef v(): return V"
    project.plant("v()", top, inputs=["v"])
    for value in (1, 2):
        project.write("v", value)
        assert project.build() == value


def test_an_installed_model_and_its_data(project, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(place := project.root.parent / "site-packages"))
    monkeypatch.syspath_prepend(place)
    project.write("../site-packages/tallying-1.dist-info/METADATA", "Name: tallying\nVersion: 1\n")
    points = "[samebits.models]\ntally = tallying:Reader\n"
    project.write("../site-packages/tallying-1.dist-info/entry_points.txt", points)
    text = MODEL.format(top="", expression="(HERE / 'v').read_text()")
    project.write("../site-packages/tallying/__init__.py", text)
    project.write("docs_scenes/x.toml", scene_text().replace("reader:Reader", "tally"))
    importlib.invalidate_caches()
    for value in (1, 2):
        project.write("../site-packages/tallying/v", value)
        assert (project.build(), project.is_reused()) == (value, True)


@pytest.mark.slow
def test_the_count_of_threads_matters_only_to_a_parallel_model(project, monkeypatch):
    for expression, counts in [("1", [1, 1]), ("numba.get_num_threads()", [1, 2])]:
        project.plant(expression, "import numba")
        for threads, count in enumerate(counts, 1):
            monkeypatch.setenv("NUMBA_NUM_THREADS", str(threads))
            assert project.build() == count
        assert bool(project.said) == (count == 2)
    project.plant("1")
    monkeypatch.delenv("NUMBA_NUM_THREADS")
    project.build()
    monkeypatch.setenv("NUMBA_NUM_THREADS", "2")
    assert project.is_reused()


def test_matplotlib_starts_from_its_defaults(project):
    project.plant("matplotlib.rcParams['lines.markersize']", "import matplotlib")
    project.write("matplotlibrc", "lines.markersize: 9")
    assert project.build() == 6


@pytest.mark.parametrize("file", ["src/helper.py", "src/helper/__init__.py", "helper.py"])
def test_a_folder_that_the_model_adds_to_the_path(project, file):
    project.plant("helper.X", "sys.path[:0] = ['src', '.']; import helper")
    project.write(file, "X = 1")
    project.follow_advice(project.build())
    assert project.build() == 1
    rewrite(project, file, "X = 2")
    assert project.build() == 2


def test_a_pickle_can_name_a_class_of_a_module_in_models(project):
    project.plant("pickle.loads(b'chelper\\nKind\\n.').X", "import pickle")
    project.write("models/helper.py", "class Kind: X = 3")
    assert project.build() == 3
