"""Damage to a cache means doing the work again."""

import os
import shutil
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from samebits.base import checksums, installation

FNV_OF_FOOBAR = "85944171f73967e8"  # from the test vectors of Fowler, Noll and Vo


@given(st.binary(max_size=40), st.data())
def test_any_flipped_bit_or_cut_is_noticed(tmp_path_factory, content, data):
    path = tmp_path_factory.mktemp("cache") / "entry"
    checksums.write(path, content)
    assert checksums.read(path) == content
    assert checksums.read(shutil.copy(path, path.with_name("other"))) is None
    stored = bytearray(path.read_bytes())
    at = data.draw(st.integers(0, len(stored) - 1))
    path.write_bytes(stored[:at])
    assert checksums.read(path) is None
    stored[at] ^= 1 << data.draw(st.integers(0, 7))
    path.write_bytes(stored)
    assert checksums.read(path) is None


@pytest.mark.slow
def test_a_damaged_kernel_is_compiled_again(tmp_path):
    def hashed():
        code = "from samebits.exact.fnv import fnv1a; print(f'{fnv1a(b\"foobar\"):x}')"
        environment = os.environ | {"SAMEBITS_CACHE": str(tmp_path)}
        return subprocess.check_output([sys.executable, "-c", code], env=environment, text=True)

    def flipped(data):
        at = max(data.find(b"\x7fELF"), 0) + 129
        return data[:at] + bytes([data[at] ^ 2]) + data[at + 1 :]

    assert hashed().strip() == FNV_OF_FOOBAR
    for damage in (flipped, lambda _: b""):
        [path] = tmp_path.rglob("*.nbc")
        path.write_bytes(damage(path.read_bytes()))
        assert hashed().strip() == FNV_OF_FOOBAR
        assert checksums.read(path) is not None


def test_a_damaged_verdict_on_an_adapter_is_not_believed(tmp_path, monkeypatch):
    from types import SimpleNamespace

    from samebits.automata.runtime import gpu_self_test

    monkeypatch.setenv("SAMEBITS_CACHE", str(tmp_path))
    monkeypatch.setattr(gpu_self_test, "self_test", lambda _: "failed")
    gpu = SimpleNamespace(key="made up")
    assert gpu_self_test.verdict(gpu) == "failed"
    [path] = installation.cache_folder("adapters").iterdir()
    path.write_bytes(path.read_bytes().replace(b"failed", b"passed"))
    assert gpu_self_test.verdict(gpu) == "failed"
