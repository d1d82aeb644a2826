"""figures/numbers.tex and numbers.json: what they hold, what LaTeX sets, and their rule."""

import json
import os
import string
import subprocess
import tomllib
import unicodedata

import pytest

from samebits.base.errors import InputError
from samebits.book import checking
from samebits.book.book import Book
from samebits.book.pages.number_files import latex, writing
from samebits.book.pages.number_files.values import SceneValues, Value
from samebits.book.review import accepting
from tests.book.pages.program_book import NOTE, text
from tests.models.walker import SCENE, source
from tests.support import pdf_text, program

IDLE = "Nothing to be done"
SNAKEFILE = "from samebits.book.jobs import RULES\ninclude: RULES\n"
posix = pytest.mark.skipif(os.name == "nt", reason="these rules use a POSIX shell")


def publish(bench, *quotes):
    bench.write(name := "docs_scenes/fit.toml", f"quotes = {list(quotes)}\n{bench.read(name)}")
    writing.publish_all(book := Book(bench.root), checking.check_figures(book))
    return json.loads(bench.read("figures/numbers.json"))["scenes"]


def test_values_are_those_of_a_page_and_name_their_pin(programs, convert):
    scenes = publish(programs, "g:.3f", "big±big_err:.1u", "groups.mean[0]:.0%")
    fit, pin = scenes["fit"], tomllib.loads(programs.read("pins/figures/fit.toml"))
    assert list(scenes) == ["count", "fit", "only"]
    assert (fit["pin"], fit["config"]) == ("pins/figures/fit.toml", pin["config"])
    values = {"g": 9.8123, "n": 12345, "note": NOTE, "groups.n.New York": 2, "rows.i[249]": 249}
    values |= {"day": 2459000.12, "g±g_err": "9.812 ± 0.023", "g:.3f": "9.812"}
    assert values.items() <= fit["values"].items()
    assert "groups.mean[1]" not in fit["values"]
    texts = {name: each for name, each in fit["texts"].items() if not name.startswith("rows.")}
    page = convert("\n\n".join(f"Is {{scene:fit {name}}}" for name in texts if "<" not in name))
    shown = [line.removeprefix("Is ") for line in text(page).splitlines()]
    assert shown == [each for name, each in texts.items() if "<" not in name]


def test_a_quote_with_digits_that_the_pin_lacks_withdraws_the_files(programs):
    writing.publish_all(book := Book(programs.root), checking.check_figures(book))
    assert len(programs.contents("figures")) == 2
    with pytest.raises(InputError, match=r"fit.toml: quotes: .* the pin does not hold"):
        publish(programs, "day:.4f")
    assert programs.contents("figures") == {}


def test_a_models_tolerances_limit_the_digits(programs):
    extra = "    tolerances = {'x': (0.1, 0), 'noise': (0, 1e-6)}\n"
    extra += "    def measures(self): return {'x': 1.23456, 'y': 1 / 3, 'noise': -1e-17}\n"
    programs.write("models/walker.py", f"{source()}\nclass Loose(Walker):\n{extra}")
    programs.write("docs_scenes/walk.toml", SCENE.replace("Walker", "Loose"))
    list(accepting.accept(Book(programs.root), ["walk"], False, ""))
    walk = publish(programs)["walk"]
    assert [repr(walk["values"][name]) for name in ("x", "y", "noise")] == [
        "1.0",
        "0.33333333",
        "0.0",
    ]
    assert [walk["texts"][name] for name in ("x", "y", "noise")] == ["1", "0.333", "0"]


def run_latex(folder, values, body, preamble="", runs=1):
    """Compile a page with these values of the scene a_b/é-1.5, and return what LaTeX printed."""
    values = {name: Value(v, v, not name.startswith("text")) for name, v in values.items()}
    scenes = {"a_b/é-1.5": SceneValues("", "", "", values)}
    (folder / "numbers.tex").write_bytes(latex.document(scenes))
    head = rf"\documentclass{{article}}\pagestyle{{empty}}\input{{numbers}}{preamble}"
    body = body.replace(r"\N", r"\samebits{a_b/é-1.5}")
    (folder / "a.tex").write_text(rf"{head}\begin{{document}}{body}\end{{document}}", "utf-8")
    command = [program("pdflatex"), "-interaction=nonstopmode", "a"]
    return [subprocess.run(command, cwd=folder, capture_output=True) for _ in range(runs)][-1]


@pytest.mark.slow
def test_text_stays_text(tmp_path):
    words = [*string.punctuation, "a--b---c", "^^41", "``x''", "!`", r"\input{x}", "café", "<<,,>>"]
    values = {"text": "\n\n".join(words), "text2": "π 中 \0", "text3": "x " * 50_000, "\\^^M": "1"}
    assert not run_latex(tmp_path, values, r"\N{text} $\N{text2}$").returncode
    found = unicodedata.normalize("NFC", pdf_text(tmp_path / "a.pdf"))
    assert found.replace(" ", "") == "".join(words) + "π[U+4E2D][U+0000]"


@pytest.mark.slow
@pytest.mark.parametrize("preamble", ["", r"\usepackage{amsmath,hyperref}"])
def test_numbers_in_text_maths_captions_and_titles(tmp_path, preamble):
    values = {"g_é.x[0]": "-1,234.5", "g±e": "(6.7 ± 0.1)e-11", "p:.0%": "12%", "text": "a&b"}
    uses = r"\N{g_é.x[0]}; $x^\N{p:.0\%} = \N{g±e}$; \N{text}"
    body = rf"\tableofcontents\listoffigures\section{{{uses}}} {uses} \MakeUppercase{{{uses}}}"
    body += rf"\begin{{figure}}[h]\caption{{{uses}}}\end{{figure}}"
    done = run_latex(tmp_path, values, body, preamble, runs=2)
    assert not done.returncode, done.stdout.decode()
    found = pdf_text(tmp_path / "a.pdf").replace(" ", "").lower()
    assert found.count("−1,234.5;x12%=(6.7±0.1)×10−11;a&b") == 6  # noqa: RUF001


@pytest.mark.slow
def test_an_unknown_name_is_an_error_that_names_it(tmp_path):
    done = run_latex(tmp_path, {"g": "1"}, r"\section{\N{g_x}} $\samebits{fi_t}{g}$")
    assert done.returncode
    assert "no value named 'g_x'" in done.stdout.decode()
    assert "no scene named 'fi_t'" in done.stdout.decode()


def rule(name, source, target, command="cp {input} {output}"):
    return f'rule {name}:\n    input: "{source}"\n    output: "{target}"\n    shell: "{command}"\n'


@posix
@pytest.mark.slow
def test_the_target_is_checked_first_and_never_stale(programs):
    programs.write("Snakefile", SNAKEFILE + rule("paper", "figures/numbers.tex", "paper"))
    programs.run("snakemake", "-c1", "paper")
    assert r"\samebitsDefine{count}{k}{3}" in programs.read("paper")
    programs.write(name := "docs_scenes/count.toml", f'title = "New"\n{programs.read(name)}')
    programs.run("snakemake", "-c1", "figures")
    assert IDLE in programs.run("snakemake", "-c1", "paper")
    programs.edit("first/count.py", "k=3", "k=4")
    assert "count: its code has changed" in programs.run("snakemake", "-c1", "paper", status=1)
    assert not list(programs.root.glob("figures/numbers.*"))
    programs.run("samebits", "pins", "accept", "count", "only")
    programs.run("snakemake", "-c1", "paper")
    assert r"\samebitsDefine{count}{k}{4}" in programs.read("paper")


@posix
@pytest.mark.slow
def test_a_users_files_and_rules_come_first(programs):
    programs.write("Snakefile", SNAKEFILE + rule("tables", "{name}.txt", "figures/{name}.tex"))
    programs.write("numbers.txt", "by a rule")
    programs.write("figures/numbers.json", "by hand")
    programs.write("docs_scenes/numbers.toml", "[tiling]\nsize = [2, 2]\n")
    programs.run("samebits", "pins", "accept", "numbers")
    programs.run("snakemake", "-c1", "figures")
    programs.run("snakemake", "-c1", "figures/numbers.tex", "figures/numbers.png")
    assert programs.read("figures/numbers.tex") == "by a rule"
    for name in ("numbers.txt", "figures/numbers.tex"):
        (programs.root / name).unlink()
    programs.run("snakemake", "-c1", "figures/numbers.tex")
    assert r"\samebitsDefine{numbers}{generation}{0}" in programs.read("figures/numbers.tex")
    assert programs.read("figures/numbers.json") == "by hand"


@posix
@pytest.mark.slow
def test_a_scene_that_is_made_from_the_numbers_is_left_out_of_them(programs):
    rules = rule("paper", "figures/numbers.json", "paper") + rule("late", "paper", "made/late")
    rules += rule("early", "raw", "made/early") + rule("unzip", "{name}.gz", "{name,made/.*z}")
    programs.write("Snakefile", SNAKEFILE + rules)
    for name in ("early", "late"):
        script = f"import samebits\nsamebits.record(size=len(open('made/{name}').read()))\n"
        programs.write(f"first/{name}.py", script)
        keys = f'file = "first/{name}.py"\ninputs = ["made/{name}"]'
        programs.write(f"docs_scenes/{name}.toml", f"[program]\n{keys}\n")
    programs.write("raw", "12345")
    assert "early: it has no pin" in programs.run("snakemake", "-c1", "paper", status=1)
    programs.run("samebits", "pins", "accept", "early")
    assert "late: it has no pin" in programs.run("snakemake", "-c1", "figures", status=1)
    scenes = json.loads(programs.read("paper"))["scenes"]
    assert (scenes["early"]["values"]["size"], "late" in scenes) == (5, False)
    assert programs.read("figures/numbers.json") == programs.read("paper")
