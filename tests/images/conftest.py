import pytest

import samebits
from samebits.scenes.content.comparing import content_difference
from samebits.scenes.reading import scene_files


@pytest.fixture
def load(here):
    """A function from a file's contents to its world."""

    def load(data, ending=None, **keys):
        name = f"a.{ending or ('svg' if isinstance(data, str) else 'png')}"
        (here / name).write_bytes(data.encode() if isinstance(data, str) else data)
        return samebits.load({"image": {"file": name, **keys}})

    return load


@pytest.fixture
def difference(load, here):
    """A function that gives what a pin of one file would say of another, or None if it passes."""

    def content(data, keys):
        load(data, **keys).save(here / "saved.json")
        return scene_files.read(here / "saved.json").record.content

    return lambda old, new, **keys: content_difference(content(old, keys), content(new, keys))
