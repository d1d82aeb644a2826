"""Whatever a model reads is either refused, or noticed when it changes."""

import importlib
import os
import shutil
import socket
import sqlite3
import threading
import time
from contextlib import closing

import pytest
from msgspec.structs import replace

import samebits
from samebits.book import accepting
from samebits.book.book import Book
from samebits.models import isolation
from tests.sandbox.project import MODEL, NATIVE_READER, scene_text
from tests.support import cli

IN_PYTHON = {
    "pathlib": "({}).read_text()",
    "numpy": "np.loadtxt({})",
    "another thread": "ThreadPoolExecutor().submit(({}).read_text).result()",
    "a descriptor": "os.read(os.open({}, os.O_RDONLY), 9)",
}
UNHEARD = {
    "a C library": "natively({})",
    "a child process": "subprocess.check_output(['cat', {}])",
    "a shell": "subprocess.check_output('cat < \"%s\"' % ({}), shell=True)",
}


def rewrite(project, name, text):
    """Change a file, and leave its time and size as they were."""
    before = (project.root / name).stat()
    project.write(name, text)
    os.utime(project.root / name, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.mark.parametrize("way", [*IN_PYTHON, *UNHEARD])
@pytest.mark.parametrize("folder", ["models", "data"])
def test_a_file_that_is_read_counts_and_its_neighbour_does_not(project, request, way, folder):
    if way in UNHEARD:
        request.getfixturevalue("landlock")
    expression = (IN_PYTHON | UNHEARD)[way].format(f"BOOK / '{folder}/v.txt'")
    project.plant(expression, NATIVE_READER, inputs=["data/v.txt"])
    project.write(f"{folder}/v.txt", 1)
    project.write(f"{folder}/unread.txt", 1)
    assert project.build() == 1
    project.write(f"{folder}/unread.txt", 22)
    assert project.is_reused()
    rewrite(project, f"{folder}/v.txt", 2)
    assert project.build() == 2
    assert project.said == [f"render x: {folder}/v.txt changed"]


@pytest.mark.parametrize("way", [*IN_PYTHON, "a child process"])
def test_an_undeclared_file_is_refused_with_the_line_that_mends_it(project, request, way):
    if way in UNHEARD:
        request.getfixturevalue("landlock")
    project.plant((IN_PYTHON | UNHEARD)[way].format("BOOK / 'data/v.txt'"))
    project.write("data/v.txt", 1)
    message = project.build()
    assert project.place_of("def __init__") in message
    assert message.endswith('inputs = ["data/v.txt"]')
    project.follow_advice(message)
    assert project.build() == 1


def test_native_code_cannot_read_an_undeclared_file(project, landlock):
    project.plant("natively(BOOK / 'v.txt')", NATIVE_READER)
    project.write("v.txt", 1)
    assert project.build() == -1


def test_a_refusal_that_the_model_catches_still_fails_it(project):
    top = "def guess():\n    try: return open('v.txt').read()\n    except Exception: return 0"
    project.plant("guess()", top)
    assert project.build() == 0
    project.write("v.txt", 1)
    assert f"{project.place_of('try:')}it reads v.txt" in project.build()


def test_a_database(project, landlock):
    def run(script):
        with closing(sqlite3.connect(project.root / "d.sqlite")) as database:
            database.executescript(script)

    project.plant("sqlite3.connect('d.sqlite').execute('select x from t').fetchone()[0]")
    run("create table t(x); insert into t values (1)")
    project.follow_advice(project.build())
    assert (project.build(), project.is_reused()) == (1, True)
    run("update t set x = 2")
    assert project.build() == 2


@pytest.mark.parametrize("inputs", [None, ["data"], ["data/*.csv"], ["**/*.csv"], [".\\data\\"]])
def test_a_folder_listing(project, inputs):
    folder = "data" if inputs else "models"
    project.plant(f"len(list((BOOK / '{folder}').glob('*.csv')))", inputs=inputs or [])
    project.write(f"{folder}/a.csv", "")
    assert (project.build(), project.is_reused()) == (1, True)
    project.write(f"{folder}/b.csv", "")
    assert project.build() == 2


def test_an_undeclared_listing_is_refused(project):
    project.plant("len(os.listdir('data'))")
    project.write("data/a.csv", "")
    project.follow_advice(project.build())
    assert project.build() == 1


@pytest.mark.parametrize(
    "test", ["{}.exists()", "os.path.isfile({})", "os.access({}, os.R_OK)", "tried({})"]
)
def test_a_file_that_was_absent(project, test):
    top = "def tried(p):\n    try: return bool(p.open())\n    except FileNotFoundError: return 0"
    project.plant(test.format("(HERE / 'optional')"), top)
    assert (project.build(), project.is_reused()) == (0, True)
    project.write("models/optional", "")
    assert project.build() == 1


def test_native_code_that_looked_in_vain(project, landlock):
    project.plant("natively(HERE / 'optional')", NATIVE_READER)
    assert project.build() == -1
    project.write("models/optional", 1)
    assert project.build() == 1


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege there")
@pytest.mark.parametrize("way", ["pathlib", "a C library"])
def test_a_link_in_models_is_followed_and_may_be_pointed_elsewhere(project, landlock, way):
    project.plant((IN_PYTHON | UNHEARD)[way].format("HERE / 'v.txt'"), NATIVE_READER)
    for value in (1, 2):
        project.write(f"../elsewhere/{value}", value)
        (project.root / "models/v.txt").unlink(missing_ok=True)
        (project.root / "models/v.txt").symlink_to(project.root.parent / f"elsewhere/{value}")
        assert project.build() == value
    project.write("../elsewhere/2", 3)
    assert project.build() == 3


@pytest.mark.parametrize("read", ["os.environ.get('SCALE', 0)", "os.getenv('SCALE', 0)"])
def test_an_environment_variable(project, monkeypatch, read):
    project.plant(read)
    assert project.build() == 0
    monkeypatch.setenv("SCALE", "735791")
    project.follow_advice(project.build())
    assert project.build() == 735791
    monkeypatch.setenv("UNRELATED", "1")
    assert project.is_reused()
    monkeypatch.setenv("SCALE", "2")
    assert (project.build(), project.said) == (
        2,
        ["render x: the environment variable SCALE changed"],
    )


def test_a_child_process_gets_only_the_declared_variables(project, monkeypatch, landlock):
    monkeypatch.setenv("SCALE", "5")
    expression = "subprocess.check_output('echo ${SCALE:-0}', shell=True)"
    project.plant(expression)
    assert project.build() == 0
    project.plant(expression, environment=["SCALE"])
    assert project.build() == 5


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


def test_a_lock_covers_the_modules_that_are_imported(project, monkeypatch):
    project.plant("helper.X", "import helper, queue")
    for name in ("helper", "queue", "unused"):
        project.write(f"models/{name}.py", "X = 1")
    monkeypatch.chdir(project.root)
    cli("pins", "lock", "reader:Reader")
    lock = (project.root / "pins/models/reader.Reader.toml").read_text()
    assert [name in lock for name in ("helper", "queue", "unused")] == [True, False, False]


def test_what_numba_compiled_from_old_data_is_not_used(project):
    top = "import numba\nV = int(open('v').read())\n@numba.njit(cache=True)\ndef v(): return V"
    project.plant("v()", top, inputs=["v"])
    for value in (1, 2):
        project.write("v", value)
        assert project.build() == value


@pytest.mark.parametrize("put_back", [False, True])
def test_a_save_during_the_run_does_not_poison_the_cache(project, put_back):
    top = (
        "def slowly():\n    open(HERE / 'v').close(); (BOOK / 'opened').touch()\n"
        "    while not (BOOK / 'saved').exists(): time.sleep(0.01)\n"
        "    value = (HERE / 'v').read_text(); (BOOK / 'read').touch()\n"
        "    while not (BOOK / 'done').exists(): time.sleep(0.01)\n"
        "    return value\nVALUE = slowly()"
    )
    project.plant("VALUE", top)
    project.write("models/v", 1)

    def save():
        for awaited, value, flag in (("opened", 2, "saved"), ("read", 2 - put_back, "done")):
            while not (project.root / awaited).exists():
                time.sleep(0.01)
            project.write("models/v", value)
            project.write(flag, "")

    threading.Thread(target=save, daemon=True).start()
    assert project.build() == 2 - put_back
    project.write("models/v", 1)
    assert project.build() == 1


def test_a_model_that_rewrites_its_input_is_refused_and_a_log_is_not(project):
    project.plant("1", "open(HERE / 'n').read(); open(HERE / 'n', 'a').write('x')")
    project.write("models/n", "")
    assert "models/n changed while it ran" in project.build()
    project.plant("1", "os.path.exists('log'); open('log', 'a').write('x')")
    assert (project.build(), project.is_reused()) == (1, True)


def test_temporary_files_need_no_declaring(project):
    top = (
        "import shutil, tempfile\nwith tempfile.TemporaryDirectory() as d:\n"
        "    os.mkdir(d + '/a'); Path(d, 'a/v').write_text('3'); os.rename(d + '/a/v', d + '/v')\n"
        "    V = Path(shutil.copy2(d + '/v', d + '/w')).read_text()"
    )
    project.plant("V", top)
    assert (project.build(), project.is_reused()) == (3, True)


def test_without_landlock_a_result_with_unheard_reads_lasts_for_one_build(project, monkeypatch):
    access_for = isolation.access_for
    monkeypatch.setattr(isolation, "access_for", lambda *a: replace(access_for(*a), confined=False))
    project.write("v.txt", 1)
    project.plant("open('v.txt').read()", inputs=["v.txt"])
    assert (project.build(), project.is_reused()) == (1, True)
    project.plant(
        "subprocess.check_output([sys.executable, '-c', 'print(open(\"v\" + \".txt\").read())'])"
    )
    assert project.build() == 1
    project.write("v.txt", 2)
    assert project.build() == 2
    assert "reads cannot be seen" in project.said[0]


def test_a_result_from_the_network_is_not_reused(project):
    with socket.create_server(("127.0.0.1", 0)) as server:
        project.plant(
            f"socket.create_connection({server.getsockname()}).close() or 1", "import socket"
        )
        assert (project.build(), project.is_reused()) == (1, False)


def test_a_moved_book_keeps_its_cache(project):
    project.plant("(HERE / 'v').read_text()")
    project.write("models/v", 1)
    project.build()
    project.root = shutil.move(project.root, project.root.with_name("moved"))
    assert project.is_reused()


def test_new_data_needs_no_version_and_new_code_does(project):
    def accept():
        return list(accepting.accept(Book(project.root), ["x"], False, ""))

    project.plant("(HERE / 'v').read_text()")
    for value in (1, 2):
        project.write("models/v", value)
        assert accept() == ["x"]
    project.write(
        "models/reader.py", MODEL.format(top="", expression="1 + int((HERE / 'v').read_text())")
    )
    with pytest.raises(
        samebits.MismatchError, match="version of reader:Reader must first be raised"
    ):
        accept()


def test_commands_keep_to_the_same_rules_from_any_folder(project, monkeypatch):
    project.plant("open('v.txt').read()")
    project.write("v.txt", 4)
    monkeypatch.chdir(project.root / "docs_scenes")
    assert "does not declare" in cli("run", "x.toml", status=2).output
    project.write("docs_scenes/x.toml", scene_text(inputs=["v.txt"]))
    for _ in range(2):
        assert "x: 4" in cli("run", "x.toml", "--png", "x.png").output
    assert ": ok" in cli("verify", "x.png").output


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


@pytest.mark.parametrize("figure", ["plot = {}\nsvg = true", "animation = { also = ['gif'] }"])
def test_as_on_other_systems_our_own_drawing_leaves_a_result_reusable(project, monkeypatch, figure):
    access_for = isolation.access_for
    monkeypatch.setattr(isolation, "access_for", lambda *a: replace(access_for(*a), confined=False))
    monkeypatch.setattr("samebits.sandbox.workers._CAN_FORK", False)
    project.plant("1")
    text = scene_text().replace("width = 4", f"width = 200\n{figure}\n[[commands]]\nstep = 2")
    project.write("docs_scenes/x.toml", text)
    project.build()  # numba loads native modules as it compiles
    assert (project.build(), project.is_reused()) == (1, True)


def test_what_a_forked_process_sees_is_traced(project, landlock, monkeypatch):
    top = (
        "import multiprocessing\n"
        "def look(_): return os.path.exists('flag') + int(os.getenv('SCALE', 0))\n"
        "def pooled():\n"
        "    return multiprocessing.get_context('fork').Pool(1).map(look, [0])[0]"
    )
    project.plant("pooled()", top)
    assert (project.build(), project.is_reused()) == (0, True)
    project.write("flag", "")
    assert project.build() == 1
    monkeypatch.setenv("SCALE", "5")
    assert 'environment = ["SCALE"]' in project.build()


@pytest.mark.parametrize("folder", ["scripts", "../tools"])
def test_the_users_own_programs_on_the_path(project, landlock, monkeypatch, folder):
    project.plant("subprocess.check_output(['simulate'])")
    project.write(f"{folder}/simulate", '#!/bin/sh\n. "$(dirname "$0")/core"')
    (project.root / folder / "simulate").chmod(0o755)
    monkeypatch.setenv("PATH", str((project.root / folder).resolve()), prepend=":")
    for value in (1, 2):
        project.write(f"{folder}/core", f"echo {value}")
        assert (project.build(), project.is_reused()) == (value, True)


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


@pytest.mark.parametrize("pattern", ["*.csv", "**/*.csv"])
def test_a_glob_from_the_root_is_not_disturbed_by_the_build(project, landlock, pattern):
    expression = f"len(glob.glob('{pattern}', recursive=True)) + (not ctypes.CDLL(None))"
    project.plant(expression, "import glob", inputs=[pattern])
    project.write("a.csv", "")
    assert project.build() == 1
    for name in ("figures/x.png", "site/index.html", ".snakemake/log"):
        project.write(name, "")
    assert project.is_reused()


def test_a_model_may_write_pictures_logs_and_results(project, landlock):
    top = (
        "from PIL import Image\nImage.new('L', (1, 1)).save('debug.png'); ctypes.CDLL(None)\n"
        "open(HERE / 'run.log', 'a').write('ran'); Path('io/out').write_text(str(time.time()))"
    )
    project.plant("open('io/in').read()", top, inputs=["io"])
    project.write("io/in", 1)
    assert (project.build(), project.is_reused()) == (1, True)


@pytest.mark.parametrize("declared", ["data", "data/d.sqlite"])
def test_a_database_with_a_write_ahead_log(project, declared):
    expression = "sqlite3.connect('data/d.sqlite').execute('select x from t').fetchone()[0]"
    project.plant(expression, inputs=[declared])
    project.write("data/notes", "")
    with closing(sqlite3.connect(project.root / "data/d.sqlite")) as database:
        database.executescript(
            "pragma journal_mode=wal; create table t(x); insert into t values (1)"
        )
    assert project.build() == 1
    with closing(sqlite3.connect(project.root / "data/d.sqlite")) as database:
        database.executescript("update t set x = 2")
        assert project.build() == 2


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


@pytest.mark.parametrize("command", ["cat v.txt || echo 0", "test -f v.txt && echo 1 || echo 0"])
def test_a_program_that_would_go_on_without_its_file(project, landlock, command):
    project.plant(f"subprocess.check_output('date > log.txt; {command}', shell=True)")
    assert (project.build(), project.is_reused()) == (0, True)
    project.write("v.txt", 1)
    assert f"{project.place_of('def __init__')}it runs a program on v.txt" in project.build()
    project.follow_advice(project.build())
    assert project.build() == 1
