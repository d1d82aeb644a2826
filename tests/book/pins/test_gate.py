import pytest
from llvmlite import binding

from samebits.automata import golden_runs
from samebits.automata.rules import birth_survival
from samebits.automata.rules.families import ant
from samebits.automata.scene import topics
from samebits.automata.tilings.periodic import archimedean
from samebits.scenes import registry
from samebits.scenes.reading import scene_files
from tests.book import faults
from tests.book.bench import SOUP, Bench, rendered

ACCEPT = ("samebits", "pins", "accept")


@pytest.fixture
def own_book(book):
    """The engine's own book, in which that engine has only a few of its golden runs and pins."""
    about = [*map(topics.of_tiling, ("square", "hex", "3.3.3.3.6")), topics.of_family("ant")]
    kept = golden_runs.measure(frozenset(about))
    book.copy_engine(".")
    book.inject(golden_runs, faults.keep_only_runs_about, about)
    for table in registry.default().golden_tables:
        form, _, *rows = book.read(f"pins/{table}.txt").splitlines(keepends=True)
        rows = [row for row in rows if f"{table}:{row.split()[0]}" in kept]
        book.write(f"pins/{table}.txt", "".join([form, *rows]))
    return book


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
def test_a_changed_rule_needs_a_new_version_and_a_reason(own_book):
    book = own_book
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
def test_moved_geometry_and_missing_pins_fail_the_gate(own_book):
    book = own_book
    book.inject(archimedean, faults.mirror_snub_hexagons)
    book.edit("pins/dynamics.txt", "\nhex/ant ", "\n# hex/ant ")
    output = book.run("samebits", "pins", "check", status=1)
    assert "geometry:3.3.3.3.6 is pinned as" in output
    assert "dynamics:hex/ant has no pin" in output


@pytest.mark.slow
def test_another_book_is_gated_by_the_pins_of_what_it_uses(book):
    book.copy_engine(".")
    book.inject(ant, faults.turn_less)
    other = Bench(book.root / "other")
    other.environment = book.environment
    other.write("docs_scenes/soup.toml", SOUP)
    assert "soup" in other.run(*ACCEPT, "soup")
    other.write("docs_scenes/soup.toml", SOUP + '[[commands]]\nadd = { rule = "Ant RL" }\n')
    assert "semantics:ant is pinned as" in other.run(*ACCEPT, "soup", status=1)


def test_the_runs_that_gate_a_book_are_those_of_its_tilings_and_families():
    def rows(keys):
        scene = scene_files.from_keys(keys, None).scene
        return set(registry.default().golden_rows_about(registry.default().golden_topics(scene)))

    ant_on_hexagons = {"tiling": {"family": "hex", "cells": 99}, "automata": [{"rule": "Ant RL"}]}
    found = rows(ant_on_hexagons)
    assert {"geometry:hex", "semantics:ant", "dynamics:hex/ant", "presets:langton/hex"} < found
    assert all("hex" in name or name == "semantics:ant" for name in found)
    assert not any("life" in name or "open" in name for name in found)
    panels = [{"set": {"tiling.family": family}} for family in ("hex", "triangle")]
    assert rows(ant_on_hexagons | {"figure": {"panels": panels}}) > found | {"geometry:triangle"}


def test_an_unknown_id_gets_a_suggestion(book):
    assert "Did you mean 'soup'?" in book.run(*ACCEPT, "suop", status=2)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "features", "every_pin"),
    [
        ("generic", "", False),
        pytest.param("generic", "", True, marks=pytest.mark.thorough),
        pytest.param("haswell", "+avx2", True, marks=pytest.mark.thorough),
    ],
)
def test_the_pins_hold_on_a_processor_without_wide_vectors(book, name, features, every_pin):
    if features and not binding.get_host_cpu_features().get("avx2"):
        pytest.skip("this processor has no AVX2")
    if every_pin:
        book.copy_engine(".")
    book.environment |= {"NUMBA_CPU_NAME": name, "NUMBA_CPU_FEATURES": features}
    output = book.run("samebits", "pins", "check")
    assert "render soup: the processor or back end changed" in output
    assert "match their pins" in output
