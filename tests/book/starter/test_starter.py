"""`samebits init`."""

import json
import re
import subprocess
from importlib.metadata import version
from types import SimpleNamespace

import pytest
import yaml
from packaging.requirements import Requirement

from samebits.book import checking
from samebits.book.book import Book
from samebits.book.starter import requirements
from tests.book.bench import Bench
from tests.support import cli, program


def git(*arguments):
    settings = "-c", "user.name=A", "-c", "user.email=a@example.org", "-c", "core.autocrlf=true"
    command = [program("git"), *settings, *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def follow_advice(project, advice):
    for name, lines in re.findall(r"Add .* (\S+):\n((?:    .*\n)+)", advice):
        project.write(name, project.read(name) + re.sub("(?m)^    ", "", lines))


def test_the_starters_pins_are_fresh(here):
    cli("init", ".")
    errors = {verdict.id: verdict.errors for verdict in checking.check_figures(Book(here))}
    assert errors == {"glider": [], "pendulum": [], "soup": []}, (
        "run: python -m tests.book.starter_pins"
    )


def test_it_overwrites_nothing(here):
    (here / "README.md").write_text("mine")
    assert "kept  README.md" in cli("init", ".").stdout
    assert (here / "README.md").read_text() == "mine"
    assert (here / "scripts/pendulum.py").exists()
    assert not re.search("wrote|Add ", cli("init", ".").stdout)


@pytest.mark.parametrize("name", ["scripts/pendulum.py", "data/a.csv", "Snakefile", "matplotlibrc"])
def test_the_example_program_stays_out_of_a_project(here, name):
    Bench(here).write(name, "mine")
    cli("init", ".")
    assert {path for path in Bench(here).contents(".") if "pendulum" in path} <= {name}
    assert "pendulum" not in (here / "docs/index.md").read_text()


def test_the_libraries_of_libraries_are_locked_and_tools_for_developers_are_not():
    locked = {
        each.name: str(each.specifier) for each in map(Requirement, requirements.locked_lines())
    }
    for name in ("numpy", "snakemake", "kiwisolver", "markupsafe"):
        assert locked[name] == f"=={version(name)}"
    assert not {"samebits", "pytest", "seaborn"} & locked.keys()


@pytest.mark.parametrize(
    ("origin", "line"),
    [
        ({"url": "file:///a/b.whl"}, "samebits @ file:///a/b.whl"),
        (
            {
                "url": "file:///a",
                "vcs_info": {"vcs": "git", "commit_id": "1f"},
                "subdirectory": "b",
            },
            "samebits @ git+file://localhost/a@1f#subdirectory=b",
        ),
        ({}, "# Say where to get samebits"),
    ],
)
def test_samebits_is_named_by_its_origin_or_not_at_all(here, monkeypatch, origin, line):
    installed = SimpleNamespace(read_text=lambda _: json.dumps(origin), requires=())
    monkeypatch.setattr(requirements, "distribution", lambda _: installed)
    assert "Before CI can build" in cli("init", ".").stdout
    assert (text := (here / "requirements.txt").read_text()).startswith(line)
    assert "samebits==" not in text


@pytest.mark.sample(3, rest="slow")
@pytest.mark.parametrize(
    ("rule", "is_repository"), [("pins/", True), ("figures/", False), ("*.png", True)]
)
def test_advice_for_a_projects_own_files_works(here, rule, is_repository):
    project = Bench(here)
    theirs = {
        ".gitignore": f"{rule}\n",
        ".gitattributes": "* text\n",
        "requirements.txt": "scipy\n",
    }
    for name, text in theirs.items():
        project.write(name, text)
    if is_repository:
        git("init")
    advice = cli("init", ".").stdout
    assert f".gitignore:1:{rule}" in advice
    assert {name: project.read(name) for name in theirs} == theirs
    follow_advice(project, advice)
    assert not re.search("wrote|Add ", cli("init", ".").stdout)
    assert project.read("requirements.txt") == "scipy\n-r requirements-samebits.txt\n"
    assert "numpy==" in project.read("requirements-samebits.txt")
    git("init")
    assert "pins/figures/glider.toml" in git("add", "--dry-run", ".")


def test_a_clone_with_autocrlf_keeps_the_bytes(here):
    cli("init", "book")
    Bench(here).write("book/pins/frozen/a/result.json", "{}\n")
    for command in (["init"], ["add", "."], ["commit", "-m", "Start"], ["clone", ".", "../clone"]):
        git("-C", "book", *command)
    book, clone = Bench(here / "book"), Bench(here / "clone")
    assert b"\r\n" in (here / "clone/README.md").read_bytes()
    for folder in ("pins", "scripts", "data", "docs_scenes"):
        assert clone.contents(folder) == book.contents(folder) != {}


def test_the_workflow_caches_and_thaws_on_a_schedule(here):
    cli("init", ".")
    workflow = yaml.load((here / ".github/workflows/book.yml").read_text(), yaml.BaseLoader)
    steps = {
        step.get("run") or step["uses"].split("@")[0]: step
        for step in workflow["jobs"]["book"]["steps"]
    }
    assert workflow["on"]["schedule"]
    assert "'schedule'" in steps["snakemake --config thaw=true"]["if"]
    assert steps["actions/setup-python"]["with"]["cache"] == "pip"
    assert steps["actions/cache"]["with"]["path"].split() == ["~/.cache/samebits", ".samebits"]
