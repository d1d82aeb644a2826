"""Whatever a model reads is either refused, or noticed when it changes."""

import os
import shutil
import threading
import time
from pathlib import Path

import pytest

import samebits
from samebits.book.book import Book
from samebits.book.review import accepting
from samebits.sandbox import trace
from tests.sandbox.project import MODEL, NATIVE_READER, rewrite, scene_text
from tests.support import cli, run_json

IN_PYTHON = {
    "pathlib": "({}).read_text()",
    "numpy": "np.loadtxt({})",
    "another thread": "ThreadPoolExecutor().submit(({}).read_text).result()",
    "a descriptor": "os.read(os.open({}, os.O_RDONLY), 9)",
    "a copy": "open(shutil.copy2({}, tempfile.mkdtemp())).read()",
}
UNTRACED = {
    "a C library": "natively({})",
    "a child process": "subprocess.check_output(['cat', {}])",
    "a shell": "subprocess.check_output('cat < \"%s\"' % ({}), shell=True)",
}


@pytest.mark.sample(3, rest="slow")
@pytest.mark.parametrize("way", [*IN_PYTHON, *UNTRACED])
@pytest.mark.parametrize("folder", ["models", "data"])
def test_a_file_that_is_read_counts_and_its_neighbour_does_not(project, request, way, folder):
    if way in UNTRACED:
        request.getfixturevalue("landlock")
    expression = (IN_PYTHON | UNTRACED)[way].format(f"BOOK / '{folder}/v.txt'")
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
    if way in UNTRACED:
        request.getfixturevalue("landlock")
    project.plant((IN_PYTHON | UNTRACED)[way].format("BOOK / 'data/v.txt'"))
    project.write("data/v.txt", 1)
    message = project.build()
    assert project.place_of("def __init__") in message
    assert message.endswith('inputs = ["data/v.txt"]')
    project.follow_advice(message)
    assert project.build() == 1


def test_a_refusal_that_the_model_catches_still_fails_it(project):
    top = "def guess():\n    try: return open('v.txt').read()\n    except Exception: return 0"
    project.plant("guess()", top)
    assert project.build() == 0
    project.write("v.txt", 1)
    assert f"{project.place_of('try:')}the code reads v.txt" in project.build()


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


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege there")
@pytest.mark.parametrize("way", ["pathlib", "a C library"])
def test_a_link_in_models_is_followed_and_may_be_pointed_elsewhere(project, landlock, way):
    project.plant((IN_PYTHON | UNTRACED)[way].format("HERE / 'v.txt'"), NATIVE_READER)
    for value in (1, 2):
        project.write(f"../elsewhere/{value}", value)
        (project.root / "models/v.txt").unlink(missing_ok=True)
        (project.root / "models/v.txt").symlink_to(project.root.parent / f"elsewhere/{value}")
        assert project.build() == value
    project.write("../elsewhere/2", 3)
    assert project.build() == 3


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege there")
@pytest.mark.parametrize("way", ["pathlib", "a C library"])
def test_a_book_that_is_reached_through_a_link_gives_a_model_its_data(project, landlock, way):
    read = (IN_PYTHON | UNTRACED)[way].format
    both = f"int({read("HERE / 'v.txt'")}) + int({read("BOOK / 'data/v.txt'")})"
    project.plant(both, NATIVE_READER, inputs=["data/v.txt"])
    project.write("models/v.txt", 1)
    project.write("data/v.txt", 10)
    (link := project.root.with_name("link")).symlink_to(project.root)
    project.root = link
    assert (project.build(), project.is_reused()) == (11, True)
    rewrite(project, "data/v.txt", 20)
    assert project.build() == 21
    assert run_json(link / "docs_scenes/x.toml")["measures"] == {"x": 21}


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


@pytest.mark.parametrize("put_back", [False, True])
def test_a_save_during_the_run_does_not_poison_the_cache(project, put_back):
    # The model writes its flags, so they are not traced, and only the save can void the run.
    top = (
        "def pause(flag):\n    open(flag, 'a').close()\n"
        "    while not os.path.getsize(flag): time.sleep(0.01)\n"
        "open(HERE / 'v').close(); pause('opened')\n"
        "VALUE = (HERE / 'v').read_text(); pause('read')"
    )
    project.plant("VALUE", top)
    project.write("models/v", 1)

    def save():
        for flag, value in (("opened", 2), ("read", 2 - put_back)):
            while not (project.root / flag).exists():
                time.sleep(0.01)
            project.write("models/v", value)
            project.write(flag, "go on")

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


@pytest.mark.parametrize("path", ["/", "/a", "/a/", "/a/./b", "/a//b/c", "/ab", "/a/../b"])
def test_a_path_is_within_a_folder_as_pathlib_has_it(path):
    for folder in ("/", "/a", "/a/.", "/a/b", "/a/..", "/b"):
        assert trace.is_within(path, folder) == Path(path).is_relative_to(folder)
