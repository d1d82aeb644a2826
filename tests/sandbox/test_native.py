"""What C libraries and other processes read, which Python's hooks miss."""

import socket
import sqlite3
from contextlib import closing

import pytest
from msgspec.structs import replace

from samebits.scenes.isolation import Library
from tests.sandbox.project import NATIVE_READER, scene_text


def test_native_code_cannot_read_an_undeclared_file(project, landlock):
    project.plant("natively(BOOK / 'v.txt')", NATIVE_READER)
    project.write("v.txt", 1)
    assert project.build() == -1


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


def test_native_code_that_looked_in_vain(project, landlock):
    project.plant("natively(HERE / 'optional')", NATIVE_READER)
    assert project.build() == -1
    project.write("models/optional", 1)
    assert project.build() == 1


def test_a_child_process_gets_only_the_declared_variables(project, monkeypatch, landlock):
    monkeypatch.setenv("SCALE", "5")
    expression = "subprocess.check_output('echo ${SCALE:-0}', shell=True)"
    project.plant(expression)
    assert project.build() == 0
    project.plant(expression, environment=["SCALE"])
    assert project.build() == 5
    monkeypatch.setenv("SCALE", "6")
    assert project.build() == 6


def test_without_landlock_a_result_with_untraced_reads_lasts_for_one_build(project, monkeypatch):
    access = Library.access
    monkeypatch.setattr(Library, "access", lambda *a: replace(access(*a), confined=False))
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


@pytest.mark.skipif(not hasattr(socket, "AF_UNIX"), reason="Windows has no such sockets")
def test_a_result_from_a_unix_socket_is_not_reused(project, monkeypatch):
    project.plant("socket.socket(socket.AF_UNIX).connect('server') or 1", "import socket")
    monkeypatch.chdir(project.root)
    with socket.create_server("server", family=socket.AF_UNIX):
        assert (project.build(), project.is_reused()) == (1, False)


@pytest.mark.slow
@pytest.mark.parametrize("figure", ["plot = {}\nsvg = true", "animation = { also = ['gif'] }"])
def test_as_on_other_systems_our_own_drawing_leaves_a_result_reusable(project, monkeypatch, figure):
    access = Library.access
    monkeypatch.setattr(Library, "access", lambda *a: replace(access(*a), confined=False))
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


@pytest.mark.slow
@pytest.mark.parametrize("folder", ["scripts", "../tools"])
def test_the_users_own_programs_on_the_path(project, landlock, monkeypatch, folder):
    project.plant("subprocess.check_output(['simulate'])")
    project.write(f"{folder}/simulate", '#!/bin/sh\n. "$(dirname "$0")/core"')
    (project.root / folder / "simulate").chmod(0o755)
    monkeypatch.setenv("PATH", str((project.root / folder).resolve()), prepend=":")
    for value in (1, 2):
        project.write(f"{folder}/core", f"echo {value}")
        assert (project.build(), project.is_reused()) == (value, True)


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


@pytest.mark.parametrize("command", ["cat v.txt || echo 0", "test -f v.txt && echo 1 || echo 0"])
def test_a_program_that_would_go_on_without_its_file(project, landlock, command):
    project.plant(f"subprocess.check_output('date > log.txt; {command}', shell=True)")
    assert (project.build(), project.is_reused()) == (0, True)
    project.write("v.txt", 1)
    assert f"{project.place_of('def __init__')}the code runs a program on v.txt" in project.build()
    project.follow_advice(project.build())
    assert project.build() == 1
