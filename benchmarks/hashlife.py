"""Long runs of Life on one thread, against lifelib's HashLife at its faster stride."""

import gzip
from pathlib import Path

from benchmarks.collection import ours
from benchmarks.measuring import report
from benchmarks.peers import lifelib_peer
from benchmarks.plane import PATTERNS

CASES = [
    ("Cordership-gun-p784.rle", 100_000),
    ("metacatacryst.mc", 1 << 28),
    ("ark1.rle", 1 << 20),
    ("metapixel-galaxy.mc.gz", 1 << 20),
    ("demonoid-c512-hashlife-friendly.mc.gz", 1 << 19),
    ("unlimited-novelty.mc", 1 << 18),
    ("golly-ticker.rle", 1 << 16),
]
UNTUNED = [
    ("catacryst.mc", 1 << 22),
    ("twinprimes.rle", 1 << 16),
    ("Turing-Machine-3-state.rle", 1 << 20),
]
"""The engine was not tuned on these."""
ROUNDS, SHORT_SECONDS = 3, 0.5
"""Runs that take the peer longer than that are timed once."""


def compare(pattern: Path, generations: int) -> None:
    def peer(stride: int) -> lifelib_peer.Run:
        return lifelib_peer.run(lifelib_peer.HASHLIFE, pattern, generations, stride)

    strides = generations, 1 << generations.bit_length() - 5
    theirs, stride = min((peer(stride), stride) for stride in strides)
    own = ours(pattern, generations)
    assert own.population % lifelib_peer.POPULATION_MODULUS == theirs.population, pattern
    for _ in range(ROUNDS - 1 if theirs.seconds < SHORT_SECONDS else 0):
        theirs, own = min(theirs, peer(stride)), min(own, ours(pattern, generations))
    work = f"{pattern.stem}, {generations:,} generations"
    report(work, own.seconds, "lifelib's HashLife", theirs.seconds)


def main(folder: Path) -> None:
    for name, generations in CASES + UNTUNED:
        [pattern] = PATTERNS.rglob(name)
        if pattern.suffix == ".gz":
            data, pattern = gzip.decompress(pattern.read_bytes()), folder / pattern.stem
            pattern.write_bytes(data)
        compare(pattern, generations)
