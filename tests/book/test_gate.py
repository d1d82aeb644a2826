import pytest
from llvmlite import binding

from samebits.automata.rules import birth_survival
from samebits.automata.rules.families import ant
from samebits.automata.tilings.periodic import archimedean
from tests.book import faults
from tests.book.bench import rendered

ACCEPT = ("samebits", "pins", "accept")


@pytest.mark.slow
def test_a_broken_rule_stops_the_build_at_the_gate(book):
    book.inject(birth_survival, faults.break_life)
    renders = book.contents(".samebits/renders")
    output = book.run("snakemake", "--keep-going", status=1)
    assert "semantics:life-like is pinned as" in output
    assert rendered(output) == []
    assert "the gate stops the build" in book.run("mkdocs", "build", status=1)
    assert "the gate stops the build" in book.run(*ACCEPT, "soup", status=1)
    assert book.contents(".samebits/renders") == renders


@pytest.mark.slow
def test_a_changed_rule_needs_a_new_version_and_a_reason(book):
    book.write("CHANGELOG.md", "# Changelog\n\n## 0.1.0\n\nFirst.\n")
    book.inject(ant, faults.turn_less)
    pins, version = book.contents("pins"), ant.FAMILY.version
    refusal = book.run(*ACCEPT, "semantics:ant", "--reason", "Why not", status=1)
    assert f"version must first be raised above {version}" in refusal
    book.inject(ant, faults.raise_version)
    assert "--reason" in book.run(*ACCEPT, "semantics:ant", status=2)
    assert "Nothing to accept" in book.run(*ACCEPT, "--new")
    assert book.contents("pins") == pins
    book.run(*ACCEPT, "semantics:*", "presets:hex-ant/*", "--reason", "L2 turns less.")
    assert f"\nant {version + 1} " in book.read("pins/semantics.txt")
    assert "First.\n" in book.read("CHANGELOG.md")
    assert "- L2 turns less. (`semantics:ant`, `presets:" in book.read("CHANGELOG.md")
    assert "match their pins" in book.run("samebits", "pins", "check")


@pytest.mark.slow
def test_moved_geometry_and_missing_pins_fail_the_gate(book):
    book.inject(archimedean, faults.mirror_snub_hexagons)
    book.edit("pins/dynamics.txt", "\nhex/ant ", "\n# hex/ant ")
    output = book.run("samebits", "pins", "check", status=1)
    assert "geometry:3.3.3.3.6 is pinned as" in output
    assert "dynamics:hex/ant has no pin" in output


def test_an_unknown_id_gets_a_suggestion(book):
    assert "Did you mean 'soup'?" in book.run(*ACCEPT, "suop", status=2)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "features"),
    [("generic", ""), pytest.param("haswell", "+avx2", marks=pytest.mark.thorough)],
)
def test_the_pins_hold_on_a_processor_without_wide_vectors(book, name, features):
    if features and not binding.get_host_cpu_features().get("avx2"):
        pytest.skip("this processor has no AVX2")
    book.environment |= {"NUMBA_CPU_NAME": name, "NUMBA_CPU_FEATURES": features}
    output = book.run("samebits", "pins", "check")
    assert "render soup: the processor or back end changed" in output
    assert "match their pins" in output
