"""Which runner steps which form."""

from samebits.kernels.cpu.box import BoxRunner
from samebits.kernels.cpu.composites import JoinedRunner, TurnsRunner
from samebits.kernels.cpu.gather import GatherRunner
from samebits.kernels.cpu.graph import GraphRunner
from samebits.kernels.cpu.lattice import LatticeRunner
from samebits.kernels.cpu.layers import LayersRunner
from samebits.kernels.cpu.patch_sums import PatchSumsRunner
from samebits.kernels.cpu.piles import PileRunner
from samebits.kernels.cpu.rows import RowsRunner
from samebits.kernels.cpu.runner import Runner
from samebits.kernels.cpu.taps import TapsRunner
from samebits.kernels.cpu.walk import PatchWalkRunner, WalkRunner
from samebits.kernels.reaches import is_box
from samebits.rules.forms import (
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
from samebits.tilings.grid import Grid
from samebits.tilings.land import Land
from samebits.tilings.patch import Patch
from samebits.tilings.periodic import Neighbourhood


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
