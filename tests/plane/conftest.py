import pytest

from samebits.kernels.plane import ways


@pytest.fixture
def force(monkeypatch):
    """Makes the worlds that are loaded after it use HashLife alone, or windows alone."""

    def force(way):
        monkeypatch.undo()
        if way == "windows":
            monkeypatch.setattr(ways.Jumper, "of", lambda *_: None)
        else:
            monkeypatch.setattr(ways.Way, "_window_step", lambda *_: float("inf"))

    return force
