import re

import pytest

from samebits.book import checking
from samebits.book.book import Book
from samebits.book.review import accepting
from samebits.book.review import page as review
from tests.book.bench import Bench, rendered
from tests.models.walker import SCENE, source

ACCEPT = ("samebits", "pins", "accept")


@pytest.fixture
def book(book):
    book.write("models/walker.py", source())
    book.write("docs_scenes/walk.toml", SCENE)
    return book


@pytest.mark.slow
def test_the_source_is_in_the_key_and_a_change_needs_a_version(book):
    book.run(*ACCEPT, "walk")
    book.edit("models/walker.py", "import numpy", "import  numpy")
    assert rendered(book.build_directly()) == ["walk"]
    book.edit("models/walker.py", "pass", "self.x += 1")
    assert "between generations 2 and 4" in book.build_directly(status=1)
    book.edit("docs_scenes/walk.toml", "seed = 7", "seed = 8")
    assert "must first be raised above 1" in book.run(*ACCEPT, "walk", status=1)
    book.edit("models/walker.py", "version = 1", "version = 2")
    assert "accepted walk" in book.run(*ACCEPT, "walk")


@pytest.mark.slow
def test_the_gate_checks_locks_and_a_model_must_repeat(book):
    book.run(*ACCEPT, "walk")
    book.run("samebits", "pins", "lock", "walker:Walker")
    book.build_directly()
    counter, leak = "calls = iter(range(10**6))", "self.x += next(calls) * (self.time > 8)"
    book.write("models/walker.py", source(top=counter, members="tolerances = {}", step=leak))
    book.edit("docs_scenes/walk.toml", "width = 40", "width = 40\nanimation = { frames = 3 }")
    output = book.build_directly(status=1)
    assert ("models/walker.py has changed" in output, rendered(output)) == (True, [])
    book.run("samebits", "pins", "lock", "walker:Walker")
    assert "does not repeat" in book.run(*ACCEPT, "walk", status=2)


def test_a_failure_is_not_remembered(book):
    book.write("models/walker.py", source(step="os.mkdir('absent/folder')"))
    assert "FileNotFoundError" in book.run(*ACCEPT, "walk", status=2)
    (book.root / "absent").mkdir()
    assert "FileExistsError" in book.run(*ACCEPT, "walk", status=2)  # in its second run


@pytest.mark.sample(4, rest="slow")
@pytest.mark.parametrize(
    ("members", "picture", "fault"),
    [
        ("", "np.tri(16, dtype=int)[::-1]", "the picture moved"),
        ("", "np.tri(16, dtype=int) + np.eye(16, k=15, dtype=int)", "the picture moved"),
        ("", "np.tri(16, dtype=int) * (self.time != 9)", "the picture moved"),
        ("", "np.tri(16, 8, dtype=int)", "another size"),
        ("", "np.tri(16, dtype=int) + 0", None),
        ("'picture': 0.2", "np.tri(16, dtype=int) + np.eye(16, k=15, dtype=int)", None),
    ],
)
def test_a_picture_with_tolerances_is_pinned(tmp_path, members, picture, fault):
    folder, members = Bench(tmp_path), f"tolerances = {{{members}}}"
    folder.write("docs_scenes/walk.toml", SCENE + "animation = { frames = 3 }\n")
    folder.write("models/walker.py", source(members=members, picture="np.tri(16, dtype=int)"))
    assert list(accepting.accept(Book(tmp_path), ["walk"], False, "")) == ["walk"]
    folder.write("models/walker.py", source(members=members, picture=picture))
    [verdict] = checking.check_figures(Book(tmp_path))
    assert fault in verdict.errors[0] if fault else not verdict.errors


def test_a_review_has_the_old_picture_after_the_data_has_changed(tmp_path):
    folder = Bench(tmp_path)
    folder.write("docs_scenes/walk.toml", SCENE)
    folder.write("models/walker.py", source(start="self.x = float(open('models/x').read())"))
    folder.write("models/x", "0")
    list(accepting.accept(Book(tmp_path), ["walk"], False, ""))
    folder.write("models/x", "3")
    assert "pixels differ" in review.review(Book(tmp_path), None)[0]


@pytest.mark.slow
def test_a_figure_with_tolerances_passes_within_them_and_says_so(book):
    book.write("models/walker.py", source(members="tolerances = {}"))
    book.write("docs/index.md", "![](scene:walk)\n\nAfter {scene:walk time} steps.\n")
    book.run(*ACCEPT, "walk")
    book.edit("models/walker.py", "pass", "self.x += 1e-12")
    book.run("snakemake")
    page = book.read("site/index.html")
    assert "1e-9 relative plus 1e-9 absolute" in page
    assert "After 8 steps" in page
    assert "--expect" not in page
    book.edit("models/walker.py", "1e-12", "1e-7")
    assert "past its tolerance" in book.build_directly(status=1)


@pytest.mark.slow
def test_a_big_sweep_is_kept_in_parts_and_equals_one_run(book):
    sweep = "[sweep]\nreplications = 50\nvary = [{ key = 'stride', range = [1, 3] }]\n"
    book.write("docs_scenes/walk.toml", SCENE.replace("40", "400") + sweep)
    book.run(*ACCEPT, "walk")
    assert len(book.contents(".samebits/parts")) == 3
    hashed = re.search(r'8 = "(\w+)"', book.read("pins/figures/walk.toml"))[1]
    book.run("samebits", "run", "docs_scenes/walk.toml", "--expect", hashed)


@pytest.mark.slow
def test_a_pin_that_lists_only_the_scenes_model_passes_though_a_panel_has_another(book):
    book.write("models/other.py", source())
    panels = 'panels = [{}, { set = { model.name = "other:Walker" } }]'
    book.edit("docs_scenes/walk.toml", "[figure]", f"[figure]\n{panels}")
    book.run(*ACCEPT, "--new")
    book.edit("pins/figures/walk.toml", '"other:Walker" = 1\n', "")
    book.run("samebits", "pins", "check")
    book.edit("models/walker.py", "version = 1", "version = 2")
    assert "version has changed" in book.run("samebits", "pins", "check", status=1)
