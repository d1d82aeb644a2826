import sys

import pytest

from tests.support import cli

if sys.platform != "linux":
    pytest.skip("the caps are Linux's", allow_module_level=True)

from tests.limits import CASES, CONTENT_CASES, ONLY_PAST, capped, picture


@pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")
@pytest.mark.parametrize("name", CASES | ONLY_PAST)
def test_past_a_limit_the_refusal_is_quick_and_small(name, here):
    cli(*picture())  # so that the child has nothing to compile
    assert_refused(here, (CASES | ONLY_PAST)[name], 600 << 20)


@pytest.mark.thorough
@pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")
@pytest.mark.parametrize("name", CONTENT_CASES)
def test_content_past_a_limit_is_refused(name, here):
    assert_refused(here, CONTENT_CASES[name], 2 << 30, seconds=120)


def assert_refused(here, case, more_bytes, seconds=20):
    status = capped(case(True), more_bytes, seconds).status
    (message,) = (here / "output").read_text().splitlines()
    assert (status, message.startswith("samebits: a."), "memory" in message) == (2, True, False)
