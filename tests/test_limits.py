import sys

import pytest

from tests.support import cli

if sys.platform != "linux":
    pytest.skip("the caps are Linux's", allow_module_level=True)

from tests.limits import CASES, ONLY_PAST, capped, picture


@pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")
@pytest.mark.parametrize("name", CASES | ONLY_PAST)
def test_past_a_limit_the_refusal_is_quick_and_small(name, here):
    cli("run", *picture())  # so that the child has nothing to compile
    status, _, _ = capped((CASES | ONLY_PAST)[name](True), 600 << 20, 20)
    (message,) = (here / "output").read_text().splitlines()
    assert (status, message.startswith("samebits: a."), "memory" in message) == (2, True, False)
