"""Which runner steps which form."""

from samebits.automata.kernels.cpu.composites import JoinedRunner, TurnsRunner
from samebits.automata.kernels.cpu.lattice.lattice_runner import LatticeRunner
from samebits.automata.kernels.cpu.patch.count_runner import GraphRunner
from samebits.automata.kernels.cpu.patch.gather_runner import GatherRunner
from samebits.automata.kernels.cpu.ranges.box_sums import BoxRunner
from samebits.automata.kernels.cpu.ranges.lattice_sums import TapsRunner
from samebits.automata.kernels.cpu.ranges.patch_sums import PatchSumsRunner
from samebits.automata.kernels.cpu.runner import Runner
from samebits.automata.kernels.cpu.sandpile.pile_runner import PileRunner
from samebits.automata.kernels.cpu.serial.ants import PatchWalkRunner, WalkRunner
from samebits.automata.kernels.cpu.serial.layers import LayersRunner
from samebits.automata.kernels.cpu.serial.rows import RowsRunner
from samebits.automata.kernels.neighbourhoods import is_box
from samebits.automata.rules.forms import (
    Convolution,
    Counts,
    Form,
    Layers,
    Rows,
    Toppling,
    Turns,
    Walk,
    Window,
)
from samebits.automata.tilings.domain import Land
from samebits.automata.tilings.grid import Grid
from samebits.automata.tilings.patch import Patch
from samebits.automata.tilings.periodic.unit_cell import Neighbourhood


def runner_for(form: Form, land: Land, kind: Neighbourhood) -> Runner:
    if isinstance(land, Grid) and (joins := land.joins):
        rimmed = Grid(land.family, land.width + 2, land.height + 2, "dead")
        return JoinedRunner(runner_for(form, rimmed, kind), joins)
    if isinstance(form, Turns):
        return TurnsRunner([runner_for(own, land, kind) for own in form.forms])
    if isinstance(form, Toppling):
        return PileRunner(form, land, kind)
    if isinstance(form, Layers):
        return LayersRunner(form, land, kind)
    if isinstance(form, Rows):
        assert isinstance(land, Grid)
        return RowsRunner(form, land)
    if isinstance(form, Walk):
        return PatchWalkRunner(form, land) if isinstance(land, Patch) else WalkRunner(form, land)
    if isinstance(form, Window | Convolution):
        if isinstance(land, Patch):
            return PatchSumsRunner(form, land, kind)
        if isinstance(form, Window) and is_box(form, land, kind):
            return BoxRunner(form, land)
        return TapsRunner(form, land, kind)
    if isinstance(land, Grid):
        return LatticeRunner(form, land, kind)
    return (
        GraphRunner(form, land, kind)
        if isinstance(form, Counts)
        else GatherRunner(form, land, kind)
    )
