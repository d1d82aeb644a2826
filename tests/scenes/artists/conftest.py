import pytest

from samebits.scenes.artists.limits import remember_limits


@pytest.fixture(autouse=True)
def _as_in_a_run():
    with remember_limits():
        yield
