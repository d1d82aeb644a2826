"""After any edits, a build with its cache gives the verdicts and the files of a build with none."""

import os
import random
import shutil
from contextlib import suppress

import pytest
from hypothesis import settings

from samebits.base.errors import InputError, MismatchError
from samebits.book import checking, publishing
from samebits.book.book import Book
from samebits.book.pages import variables
from samebits.book.pages.number_files import writing as number_files
from samebits.book.review import accepting
from tests.sandbox.project import MODEL, NATIVE_READER, Project, scene_text

VARIABLE = "SAMEBITS_TEST_SCALE"
READS = [
    "helper.X",
    "importlib.import_module('helper').X",
    "(HERE / 'a.txt').read_text()",
    "natively(HERE / 'b.txt')",
    "open('data/a.txt').read()",
    "(BOOK / 'data/b.txt').exists()",
    "len(list((BOOK / 'data').glob('*.txt')))",
    f"os.environ.get('{VARIABLE}', 0)",
    f"subprocess.check_output('echo 0${VARIABLE}', shell=True)",
    "subprocess.run(['cat', 'data/b.txt'], capture_output=True).stdout or 0",
]
DATA = ["models/a.txt", "models/b.txt", "data/a.txt", "data/b.txt"]
PATTERNS = ["bo$2bo$3o!", "3o!", "2o$2o!"]
AUTOMATON = """\
[tiling]
size = [8, 8]
[[automata]]
start = {{ pattern = "p.rle" }}
[[commands]]
step = {steps}
[claims]
{claim}
[figure]
width = 8
"""
STYLES = ['palette = "night"', 'background = "#ff0000"', 'formats = ["svg"]', "zoom = 2", "x = 1"]
DAMAGES = ["digit", "digit", "digit", "cut", "delete", "swap"]
FIGURES = ["cells", "model", "sweep"]
SMALL = [0, 1, 2]
EDITS = {
    "edit_data": (DATA, [None, *SMALL, *SMALL]),
    "edit_helper": (SMALL,),
    "edit_model": ([READS, *(READS[i : i + 3] for i in range(len(READS)))],),
    "edit_model_scene": ([["data"], ["data/*.txt"], ["data/a.txt"], []], [[VARIABLE], []]),
    "edit_sweep": ([2, 65, 66],),
    "edit_automaton": (SMALL, ["", "period = 2", "population = 3"]),
    "edit_pattern": (PATTERNS,),
    "edit_style": ([None, *STYLES],),
    "edit_environment": ([None, *SMALL],),
    "accept": ([*FIGURES, "*"],),
    "damage_the_cache": (DAMAGES, range(999)),
    "damage_a_pin_or_a_figure": (DAMAGES, range(999)),
}
"""Each method, and the choices for its arguments. Hypothesis's own state machines leave most
rules out of each short run, and so missed faults that were planted in the cache."""


def outcome(root):
    book = Book(root)
    publishing.publish(book, verdicts := checking.check_figures(book))
    number_files.publish_all(book, verdicts)
    faults = {v.id: [fault.replace(str(root), "") for fault in v.errors] for v in verdicts}
    numbers = {v.id: variables.numbers(v) for v in verdicts if v.render}
    paths = (*book.figures.rglob("*.*"), *book.rejected.rglob("*.*"))
    return faults, numbers, {path.relative_to(root): path.read_bytes() for path in paths}


class Edits:
    def __init__(self, folder):
        self.folder = folder
        self.book = Project(self.folder / "warm")
        for name in DATA:
            self.edit_data(name, 1)
        self.edit_helper(1)
        self.edit_model(READS)
        self.edit_model_scene(["data"], [VARIABLE])
        self.edit_sweep(65)
        self.edit_automaton(1, "period = 2")
        self.edit_pattern("3o!")
        self.accept("*")

    def write(self, name, text):
        self.book.write(name, text)
        os.utime(self.book.root / name, (1e9, 1e9))

    def edit_data(self, name, value):
        if value is None:
            (self.book.root / name).unlink(missing_ok=True)
        else:
            self.write(name, value)

    def edit_helper(self, value):
        self.write("models/helper.py", f"X = {value}")

    def edit_model(self, reads):
        top = NATIVE_READER + "\nimport helper" * ("helper.X" in reads)
        expression = " + ".join(f"{3**i} * int({read})" for i, read in enumerate(reads))
        self.write("models/reader.py", MODEL.format(top=top, expression=expression))

    def edit_model_scene(self, inputs, environment):
        self.write("docs_scenes/model.toml", scene_text(inputs=inputs, environment=environment))

    def edit_sweep(self, replications):
        text = scene_text(inputs=["data"], environment=[VARIABLE]).replace(
            "width = 4", "width = 200"
        )
        self.write("docs_scenes/sweep.toml", f"{text}[sweep]\nreplications = {replications}\n")

    def edit_automaton(self, steps, claim):
        self.write("docs_scenes/cells.toml", AUTOMATON.format(steps=steps, claim=claim))

    def edit_pattern(self, pattern):
        self.write("docs_scenes/p.rle", pattern)

    def edit_style(self, key):
        self.edit_data("samebits.toml", key and f"[figure]\n{key}\n")

    def edit_environment(self, value):
        os.environ.pop(VARIABLE, None)
        os.environ.update({} if value is None else {VARIABLE: str(value)})

    def accept(self, figure):
        with suppress(InputError, MismatchError):
            list(accepting.accept(Book(self.book.root), [figure], False, ""))

    def damage_the_cache(self, damage, seed):
        self.damage(".samebits/*/*/*", 999, damage, random.Random(seed))

    def damage_a_pin_or_a_figure(self, damage, seed):
        self.damage("**/figures/*", 1, damage, random.Random(seed))

    def damage(self, pattern, count, damage, choice):
        paths = sorted(self.book.root.glob(pattern))
        if damage == "swap":  # with another file's bytes, figures/numbers.* count as the user's
            paths = [path for path in paths if path.stem != "numbers"]
        for path in choice.sample(paths, min(len(paths) * 3 // 4, count)):
            data = bytearray(path.read_bytes())
            if damage == "digit" and (digits := [i for i, c in enumerate(data) if 48 <= c < 58]):
                data[choice.choice(digits)] ^= 1
            elif damage == "cut":
                del data[len(data) // 2 :]
            elif damage == "swap" and (other := choice.choice(paths)).exists():
                data = other.read_bytes()
            path.write_bytes(data)
            if damage == "delete":
                path.unlink()

    def warm_equals_clean(self):
        clean = self.folder / "clean"
        shutil.rmtree(clean, ignore_errors=True)
        shutil.copytree(
            self.book.root, clean, ignore=shutil.ignore_patterns(".samebits", "figures")
        )
        if (pins := self.book.root / "pins").exists():
            shutil.copytree(pins, clean / "pins", dirs_exist_ok=True)
        assert outcome(self.book.root) == outcome(clean)


@pytest.mark.sample(3, rest="thorough")
@pytest.mark.slow
@pytest.mark.skipif(os.name == "nt", reason="its model calls libc and cat")
@pytest.mark.parametrize("seed", range(settings().max_examples // 20))
def test_a_warm_build_equals_a_clean_one(tmp_path, monkeypatch, seed):
    choice = random.Random(seed if settings().derandomize else None)
    monkeypatch.setenv(VARIABLE, "1")
    edits, names = Edits(tmp_path), [*EDITS, "edit_data", "edit_data", "damage_the_cache"] * 3
    for name in choice.sample(names, len(names)):
        arguments = [choice.choice(options) for options in EDITS[name]]
        print(name, arguments)
        getattr(edits, name)(*arguments)
        edits.warm_equals_clean()
