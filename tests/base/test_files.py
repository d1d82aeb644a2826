"""Replacing and deleting files that another program has open, which Windows refuses."""

import errno
import os
from pathlib import Path
from types import SimpleNamespace

import pytest

from samebits.base import files
from samebits.base.errors import format_error
from samebits.book.pages import site

CHANGES = {"replace": lambda path: files.write(path, b"new"), "unlink": files.remove}


@pytest.fixture
def viewer(tmp_path, monkeypatch):
    """An open file. Other systems are made to refuse changes to it as Windows does."""
    path = tmp_path / "site" / "figure.pdf"
    files.write(path, b"old")

    def refusing(change):
        def unless_open(*paths, **options):
            if not file.closed and any(map(path.is_relative_to, paths)):
                error = PermissionError(errno.EACCES, "Access is denied")
                error.winerror = 5
                raise error
            return change(*paths, **options)

        return unless_open

    for name in () if os.name == "nt" else ("replace", "rename", "unlink"):
        monkeypatch.setattr(Path, name, refusing(getattr(Path, name)))
    monkeypatch.setattr(files, "time", SimpleNamespace(sleep=lambda _: None))
    with path.open("rb") as file:
        yield SimpleNamespace(path=path, close=file.close)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize(("change", "left"), [("replace", {"figure.pdf": b"new"}), ("unlink", {})])
def test_a_change_waits_for_a_file_to_be_closed(viewer, change, left):
    files.time.sleep = lambda _: viewer.close()
    CHANGES[change](viewer.path)
    assert contents(viewer.path.parent) == left


@pytest.mark.parametrize("change", CHANGES)
def test_a_file_that_stays_open_is_named_and_kept(viewer, change):
    with pytest.raises(PermissionError) as raised:
        CHANGES[change](viewer.path)
    assert format_error(raised.value).startswith(f"{viewer.path}: another program has this file")
    assert contents(viewer.path.parent) == {"figure.pdf": b"old"}


def test_a_site_is_updated_around_an_open_file_that_is_unchanged(viewer, tmp_path):
    new = {"figure.pdf": b"old", "index.html": b"new"}
    for name, data in new.items():
        files.write(tmp_path / "work" / "new" / name, data)
    site.install(tmp_path / "work" / "new", viewer.path.parent)
    assert contents(viewer.path.parent) == new
