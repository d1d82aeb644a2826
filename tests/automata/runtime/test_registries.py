"""The registries of claims and starts must cover the keys, and name code that exists."""

from pkgutil import resolve_name

from samebits.automata.runtime.claims.registry import CLAIMS
from samebits.automata.runtime.starts.bounded import BoundedPlacer
from samebits.automata.runtime.starts.unbounded import OpenPlacer
from samebits.automata.scene.automaton_keys import Start
from samebits.automata.scene.claim_keys import AutomataClaims
from samebits.automata.scene.start_kinds import START_KINDS


def test_every_claim_has_an_entry_and_its_check_exists():
    assert CLAIMS.keys() == set(AutomataClaims.__struct_fields__)
    for claim in CLAIMS.values():
        if claim.check:
            assert callable(resolve_name(f"samebits.automata.runtime.claims.{claim.check}"))


def test_every_key_of_a_start_is_a_kind_or_goes_with_one():
    options = {option for kind in START_KINDS.values() for option in kind.options}
    assert START_KINDS.keys() | options == set(Start.__struct_fields__)


def test_both_placers_place_every_kind_and_no_other():
    methods = {kind.method for kind in START_KINDS.values() if kind.method}
    for placer in (BoundedPlacer, OpenPlacer):
        assert {name for name in vars(placer) if name.startswith("put_")} == methods
