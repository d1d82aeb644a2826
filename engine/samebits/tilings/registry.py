"""Every tiling, by name."""

from functools import cache

from samebits.errors import unknown
from samebits.tilings import archimedean
from samebits.tilings.periodic import Periodic

ALIASES = {name: tiling.aliases for name, tiling in archimedean.TILINGS.items()}
_IDS = {spelling: name for name, others in ALIASES.items() for spelling in (name, *others)}


def tiling_id(name: str) -> str:
    """The one id of a tiling, from any of its names in any case."""
    spelling = "-".join(name.lower().split())
    if spelling not in _IDS:
        raise unknown("tiling", name, _IDS)
    return _IDS[spelling]


@cache
def unit_cell(name: str) -> Periodic:
    """The unit cell of the tiling with this id."""
    return archimedean.TILINGS[name].build()
