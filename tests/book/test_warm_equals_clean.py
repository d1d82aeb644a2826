"""After any edits, a build with its cache gives the verdicts and the files of a build with none."""

import os
import random
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from samebits.book import accepting, checking, publishing, quoting
from samebits.book.book import Book
from samebits.errors import InputError, MismatchError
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
DAMAGES = ["digit", "cut", "delete", "swap"]
FIGURES = ["cells", "model", "sweep"]
small = st.integers(0, 2)


def outcome(root):
    book = Book(root)
    publishing.publish(book, verdicts := checking.judge(book))
    faults = {v.id: [fault.replace(str(root), "") for fault in v.faults] for v in verdicts}
    numbers = {v.id: quoting.numbers(v) for v in verdicts if v.result}
    paths = (*book.figures.rglob("*.*"), *book.rejected.rglob("*.*"))
    return faults, numbers, {path.relative_to(root): path.read_bytes() for path in paths}


class Edits(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp()).resolve()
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

    def teardown(self):
        os.environ.pop(VARIABLE, None)
        shutil.rmtree(self.folder)

    def write(self, name, text):
        self.book.write(name, text)
        os.utime(self.book.root / name, (1e9, 1e9))

    @rule(name=st.sampled_from(DATA), value=st.none() | small)
    def edit_data(self, name, value):
        if value is None:
            (self.book.root / name).unlink(missing_ok=True)
        else:
            self.write(name, value)

    @rule(value=small)
    def edit_helper(self, value):
        self.write("models/helper.py", f"X = {value}")

    @rule(reads=st.lists(st.sampled_from(READS), min_size=1, max_size=3))
    def edit_model(self, reads):
        top = NATIVE_READER + "\nimport helper" * ("helper.X" in reads)
        expression = " + ".join(f"{3**i} * int({read})" for i, read in enumerate(reads))
        self.write("models/reader.py", MODEL.format(top=top, expression=expression))

    @rule(
        inputs=st.sampled_from([["data"], ["data/*.txt"], ["data/a.txt"], []]),
        environment=st.sampled_from([[VARIABLE], []]),
    )
    def edit_model_scene(self, inputs, environment):
        self.write("docs_scenes/model.toml", scene_text(inputs=inputs, environment=environment))

    @rule(replications=st.sampled_from([65, 66, 2]))
    def edit_sweep(self, replications):
        text = scene_text(inputs=["data"], environment=[VARIABLE]).replace(
            "width = 4", "width = 200"
        )
        self.write("docs_scenes/sweep.toml", f"{text}[sweep]\nreplications = {replications}\n")

    @rule(steps=small, claim=st.sampled_from(["", "period = 2", "population = 3"]))
    def edit_automaton(self, steps, claim):
        self.write("docs_scenes/cells.toml", AUTOMATON.format(steps=steps, claim=claim))

    @rule(pattern=st.sampled_from(PATTERNS))
    def edit_pattern(self, pattern):
        self.write("docs_scenes/p.rle", pattern)

    @rule(value=st.none() | small)
    def edit_environment(self, value):
        os.environ.pop(VARIABLE, None)
        os.environ.update({} if value is None else {VARIABLE: str(value)})

    @rule(figure=st.sampled_from(FIGURES))
    def accept(self, figure):
        with suppress(InputError, MismatchError):
            list(accepting.accept(Book(self.book.root), [figure], False, ""))

    @rule(damage=st.sampled_from(DAMAGES), seed=st.integers(0, 999))
    def damage_the_cache(self, damage, seed):
        self.damage(".samebits/*/*/*", 9, damage, random.Random(seed))

    @rule(damage=st.sampled_from(DAMAGES), seed=st.integers(0, 999))
    def damage_a_pin_or_a_figure(self, damage, seed):
        self.damage("**/figures/*", 1, damage, random.Random(seed))

    def damage(self, pattern, count, damage, choice):
        paths = sorted(self.book.root.glob(pattern))
        for path in choice.sample(paths, min(len(paths), count)):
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

    @invariant()
    def warm_equals_clean(self):
        clean = self.folder / "clean"
        shutil.rmtree(clean, ignore_errors=True)
        shutil.copytree(
            self.book.root, clean, ignore=shutil.ignore_patterns(".samebits", "figures")
        )
        if (pins := self.book.root / "pins").exists():
            shutil.copytree(pins, clean / "pins", dirs_exist_ok=True)
        assert outcome(self.book.root) == outcome(clean)


@pytest.mark.slow
@pytest.mark.skipif(os.name == "nt", reason="its model calls libc and cat")
def test_a_warm_build_equals_a_clean_one():
    examples = settings().max_examples // 5
    run_state_machine_as_test(
        Edits, settings=settings(max_examples=examples, stateful_step_count=20)
    )
