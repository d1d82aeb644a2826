import io
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from samebits.scenes.content.comparing import content_difference
from samebits.scenes.content.sketching import as_content
from tests.scenes.artists import gallery, library_figures
from tests.scenes.artists.samples import kinds_in
from tests.support import ROOT, _lacking

OLDEST = "3.9.4"
OLD_PINS = json.loads(Path(__file__).with_name(f"matplotlib-{OLDEST}.json").read_text("utf-8"))
"""After a change to a figure of the gallery, write it again with .ci/old-matplotlib."""
BUILT = ROOT / ".samebits" / "matplotlib"
KINDS = [
    pytest.param(kind, marks=[pytest.mark.slow] * (kind in kinds_in(library_figures)))
    for kind in gallery.KINDS
]

pytestmark = pytest.mark.filterwarnings("ignore")


def pixels(figure):
    figure.savefig(file := io.BytesIO(), format="rgba", dpi=40)
    return np.frombuffer(file.getvalue(), np.uint8)


@pytest.mark.sample(3, rest="slow")
@pytest.mark.parametrize("kind", KINDS)
def test_the_pin_passes_noise_and_drawing_and_catches_a_change(kind):
    figure = gallery.make(kind)
    sketches = gallery.sketches(figure)
    pinned = as_content(sketches)
    assert content_difference(pinned, gallery.content(gallery.make(kind, gallery.noisy))) is None
    assert content_difference(pinned, gallery.content(gallery.make(kind, gallery.changed)))
    assert content_difference(OLD_PINS[kind], pinned) is None
    pixels(figure)
    assert gallery.sketches(figure) == sketches


@pytest.mark.sample(4, rest="thorough")
@pytest.mark.slow
@pytest.mark.parametrize("kind", gallery.KINDS)
def test_reading_changes_no_pixel_and_layout_changes_no_pin(kind):
    figure = gallery.make(kind)
    sketches = gallery.sketches(figure)
    assert (pixels(figure) == pixels(gallery.make(kind))).all()
    if figure.get_layout_engine() is None:
        figure.tight_layout()
    figure.savefig(io.BytesIO(), format="svg", bbox_inches="tight")
    assert gallery.sketches(figure) == sketches


@pytest.mark.thorough
@pytest.mark.parametrize("version", sorted({OLDEST, *(path.name for path in BUILT.glob("3.*"))}))
def test_pins_made_with_an_older_matplotlib_hold(version, tmp_path):
    if not (BUILT / version).is_dir():
        _lacking("old-matplotlib", f"matplotlib {version}, with ./run .ci/old-matplotlib,")
    paths = os.pathsep.join(map(str, [BUILT / version, ROOT / "engine", ROOT]))
    environment = os.environ | {"PYTHONPATH": paths, "MPLCONFIGDIR": str(tmp_path)}
    command = [sys.executable, "-W", "ignore", "-m", gallery.__name__]
    old = json.loads(subprocess.check_output(command, env=environment))
    assert (old["version"], list(old["kinds"])) == (version, list(gallery.KINDS))
    for kind, pins in old["kinds"].items():
        now = gallery.content(gallery.make(kind))
        assert content_difference(pins["fresh"], now) is None, kind
        assert content_difference(pins["drawn"], now) is None, kind
        assert content_difference(pins["changed"], now), kind
