"""What the tuned path promises, shown by counting and not by timing."""

from samebits.automata.kernels.cpu.lattice.lattice_runner import LatticeRunner
from samebits.automata.kernels.cpu.lattice.temporal_blocking import step_bands
from samebits.automata.rules.registry import parse
from samebits.automata.tilings.grid import Grid
from tests.support import TILINGS, soup, world


def threads_used(side, steps, threads):
    runner = LatticeRunner(parse("Life")[1].form, Grid("square", side, side, "wrap"), "touch")
    return runner.planes.plan(steps, threads)[0]


def test_only_large_worlds_use_threads():
    assert threads_used(128, 10**6, 32) == 1
    assert threads_used(2048, 1, 32) == 1
    assert threads_used(2048, 1000, 2) == 2
    assert threads_used(16384, 1000, 32) == 32


def test_a_hundred_rules_on_every_tiling_share_two_compiles():
    hashes = set()
    for n in range(100):
        rule = f"B{n % 10 + 1},/S{n // 10},/C{2 + n % 3}"
        hashes.add(world(soup(rule), family=TILINGS[n % 11]).step(2).hash)
    assert len(hashes) == 100
    kinds = [work.types[1].instance_class.__name__ for _, work, *_ in step_bands.signatures]
    assert kinds.count("Masks") == kinds.count("Boxes") == 1
