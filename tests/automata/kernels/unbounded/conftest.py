import pytest

from samebits.automata.kernels.unbounded import strategy


@pytest.fixture
def force(monkeypatch):
    """Makes the worlds that are loaded after it use HashLife alone, or windows alone."""

    def force(way):
        monkeypatch.undo()
        if way == "windows":
            monkeypatch.setattr(strategy.Jumper, "of", lambda *_: None)
        else:
            monkeypatch.setattr(strategy.Strategy, "_window_step_seconds", lambda *_: float("inf"))

    return force
