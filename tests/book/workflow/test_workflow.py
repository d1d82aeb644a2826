"""The rules among a project's own, and on a cluster."""

import os
import re
import shutil

import pytest

from tests.book.bench import SOUP, Bench, rendered
from tests.models.walker import SCENE, source
from tests.sandbox.project import MODEL, scene_text
from tests.support import cli

pytestmark = pytest.mark.skipif(os.name == "nt", reason="these rules use a POSIX shell")
IDLE = "Nothing to be done"
ON_CLUSTER = (
    "--executor",
    "cluster-generic",
    "--cluster-generic-submit-cmd",
    "bash",
    "--jobs",
    "2",
)
ON_CLUSTER += ("--seconds-between-status-checks", "1")
OLD_PROFILE = "cores: all\nforce-use-threads: true\nrerun-triggers: mtime\ndrop-metadata: true\n"
TABLE = (
    'rule table:\n    output: "n.txt"\n    params: n=1\n    shell: "echo {params.n} > {output}"\n'
)


def add_rules(book, text):
    book.write("Snakefile", f"{book.read('Snakefile')}\n{text}")


def copying(name, source, target):
    paths = f'input: "{source}"\n    output: "{target}"'
    return f'rule {name}:\n    {paths}\n    shell: "cp {{input}} {{output}}"\n'


@pytest.mark.slow
def test_a_projects_rules_handlers_and_names_are_left_alone(book):
    names = 'jobs = ID = BOOK = Path = "mine"\nonstart:\n    shell("echo $PPID > started")\n'
    book.write("Snakefile", names + book.read("Snakefile"))
    add_rules(book, TABLE + 'assert {jobs, ID, BOOK, Path} == {"mine"}\n')
    add_rules(book, 'rule render:\n    output: "r"\n    run: shell("echo $PPID > r")\n')
    book.run("snakemake", "table", "figures", "render", "--config", "other=1")
    assert book.read("started") != book.read("r")  # a `run:` rule has a process of its own
    book.edit("Snakefile", "n=1", "n=2")
    book.run("snakemake", "table")
    assert book.read("n.txt") == "2\n"


@pytest.mark.slow
def test_the_old_profile_builds_a_book_and_refuses_other_rules(book):
    book.write("profiles/default/config.yaml", OLD_PROFILE)
    book.build()
    add_rules(book, TABLE)
    assert "Delete its lines rerun-triggers" in book.run("snakemake", "table", status=1)
    book.write("profiles/default/config.yaml", "cores: all\n")
    book.run("snakemake", "table", "--rerun-triggers", "mtime")


@pytest.mark.slow
def test_files_that_scenes_name_are_made_first(book):
    book.write("models/reader.py", MODEL.format(top="", expression="open('made/n.txt').read()"))
    book.write("docs_scenes/n.toml", scene_text(inputs=["made/*.txt"]))
    sheet = 'sheet = { key = "automata.0.start.pattern", range = [1, 2], template = "p{}.rle" }'
    book.write("docs_scenes/sheet.toml", f"[[automata]]\n[figure]\n{sheet}\n")
    book.write("sources/n", "1")
    for name in ("p1", "p2", "ships/glider"):
        book.write(f"sources/{name}", "bo$2bo$3o!\n")
    add_rules(book, copying("pattern", "sources/{name}", "docs_scenes/{name}.rle"))
    add_rules(book, copying("number", "sources/n", "made/n.txt"))
    (book.root / "docs_scenes/ships/glider.rle").unlink()
    assert book.build(status=1).count("it has no pin") == 2
    book.run("samebits", "pins", "accept", "--new")
    assert rendered(book.build()) == []
    book.write("sources/n", "2")
    book.write("sources/p2", "3o!\n")
    output = book.build(status=1)
    assert rendered(output) == ["n", "sheet"]
    assert "n: the data that it reads has changed" in output


@pytest.mark.slow
def test_a_figure_is_an_input_that_is_checked_first_and_never_stale(book):
    add_rules(book, copying("poster", "figures/soup.png", "poster.png"))
    add_rules(book, copying("other", "Snakefile", "figures/{name}.png"))
    add_rules(book, "ruleorder: samebits_figure > other\n")
    old = book.contents("figures")["figures/soup.png"]
    for folder in ("figures", ".samebits"):
        shutil.rmtree(book.root / folder)
    assert rendered(book.run("snakemake", "poster", "figures/logo.png")) == ["soup"]
    assert (book.root / "poster.png").read_bytes() == old
    assert IDLE in book.run("snakemake", "poster")
    book.write("figures/soup.png", "by hand")
    os.utime(book.root / "figures/soup.png", (4e9, 4e9))
    book.run("snakemake", "poster")
    assert (book.root / "poster.png").read_bytes() == old
    book.edit("docs_scenes/soup.toml", "step = 8", "step = 9")
    assert "the scene has changed" in book.run("snakemake", "poster", status=1)
    book.run("samebits", "pins", "accept", "soup")
    book.run("snakemake", "poster")
    assert (
        old
        != (book.root / "poster.png").read_bytes()
        == book.contents("figures")["figures/soup.png"]
    )
    assert "has no .webp file" in book.run("snakemake", "figures/soup.webp", status=1)


@pytest.mark.slow
def test_a_dry_run_says_what_would_be_rendered_and_forcing_renders_all(book):
    assert len(rendered(book.run("snakemake", "figures", "--forceall"))) == 2
    book.edit("docs_scenes/soup.toml", "step = 8", "step = 9")
    before = book.contents(".samebits")
    assert rendered(book.run("snakemake", "--dry-run")) == ["soup"]
    assert book.contents(".samebits") == before


@pytest.mark.slow
def test_other_places_work_or_are_refused_with_the_cause(book):
    outside, snakefile = Bench(book.root.parent), f"{book.root.name}/Snakefile"
    outside.environment = book.environment
    assert "there is no book" in outside.run("snakemake", "-s", snakefile, "figures", status=1)
    outside.run("snakemake", "-s", snakefile, "--directory", book.root.name, "figures")
    module = f'module b:\n    snakefile: "{snakefile}"\n    prefix: "b"\nuse rule * from b as b_*\n'
    outside.write("Snakefile", module)
    outside.write("docs_scenes/soup.toml", SOUP)
    assert "take no `prefix:`" in outside.run("snakemake", "-c1", "b_figures", status=1)
    (book.root / "mkdocs.yml").rename(book.root / "mkdocs.yaml")
    book.write("workflow/book.smk", book.read("Snakefile"))
    book.write(
        "workflow/Snakefile", 'module b:\n    snakefile: "book.smk"\nuse rule * from b as b_*\n'
    )
    (book.root / "Snakefile").unlink()
    book.run("snakemake", "b_site", "figures/soup.png")
    assert "soup.png" in book.read("site/index.html")


@pytest.mark.slow
def test_init_in_a_project_hides_nothing_and_its_advice_works(tmp_path):
    project = Bench(tmp_path)
    project.write("workflow/Snakefile", TABLE)
    project.write("mkdocs.yaml", "site_name: Mine\n")
    project.write("docs/README.md", "# Mine\n")
    project.write("README.rst", "Mine")
    before = project.contents(".")
    advice = cli("init", tmp_path).stdout
    added = project.contents(".").keys() - before.keys()
    assert before.items() <= project.contents(".").items()
    tops = {"docs_scenes", "pins", "profiles", ".gitattributes", ".gitignore", "requirements.txt"}
    assert {name.partition("/")[0] for name in added} == {*tops, "samebits.toml"}
    assert not (tmp_path / "profiles/default").exists()
    project.write("docs/ships.md", "![](scene:glider)")
    for name, lines in re.findall(r"Add .* (\S+):\n((?:    .*\n)+)", advice):
        if name.endswith(".yaml"):
            assert "add samebits to `plugins`" in project.run("snakemake", "-c1", "site", status=1)
        project.write(name, project.read(name) + re.sub("(?m)^    ", "", lines))
    project.run("snakemake", "-c1")
    assert (project.read("n.txt"), (tmp_path / "site").exists()) == ("1\n", False)
    project.run("snakemake", "-c1", "site")
    assert "figures/glider.png" in project.read("site/ships/index.html")
    assert "Add " not in cli("init", tmp_path).stdout


@pytest.mark.slow
def test_on_a_cluster_scenes_parts_and_shards_are_jobs(book):
    sweep = "[sweep]\nreplications = 33\nvary = [{ key = 'stride', range = [1, 2] }]\n"
    book.write("models/walker.py", source())
    book.write("docs_scenes/walk.toml", SCENE.replace("40", "400") + sweep)
    book.write("searches/soups.toml", 'kind = "hunt"\nsoups = 20\nshards = 2\n')
    book.run("samebits", "pins", "accept", "walk")
    for folder in ("renders/walk", "runs/walk", "parts"):
        shutil.rmtree(book.root / ".samebits" / folder)
    output = book.run("snakemake", "figures", "searches", *ON_CLUSTER)
    jobs = set(re.findall(r"^Job \d+: (run part \d|render \w+|search)", output, re.M))
    assert jobs == {"run part 0", "run part 1", "render walk", "search"}
    assert output.count("render walk: ") == 1
    assert (book.root / "catalogue.sqlite").exists()
    assert "Submitted" not in book.run("snakemake", "figures", "searches", *ON_CLUSTER)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("output", "declared"),
    [
        ('directory("made/{name}")', "made/x"),
        ('directory("made/{name}")', "made/x/*.txt"),
        ('os.path.abspath("made/x/n.txt")', "made/x/n.txt"),
    ],
)
def test_folders_and_absolute_paths_that_rules_make(book, output, declared):
    book.write("models/reader.py", MODEL.format(top="", expression="open('made/x/n.txt').read()"))
    book.write("docs_scenes/n.toml", scene_text(inputs=[declared]))
    command = "mkdir -p made/x; cp {input} made/x/n.txt"
    add_rules(book, f'rule made:\n    input: "raw"\n    output: {output}\n    shell: "{command}"\n')
    for value in "12":
        book.write("raw", value)
        assert "n: it has no pin" in book.build(status=1)
        assert book.read("made/x/n.txt") == value


@pytest.mark.slow
def test_a_picture_that_another_rule_puts_in_figures_stays(book):
    add_rules(book, copying("twin", "figures/soup.png", "figures/twin.png"))
    book.run("snakemake", "figures/twin.png")
    book.run("snakemake")
    assert "figures/twin.png" in book.contents("figures")
