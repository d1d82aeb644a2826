"""Gate, render, check, site.

Snakemake decides by times, which can lie. So each output's path holds a key for all that went
into it, and the check has no output, so that it always runs.
"""

import sys
from pathlib import Path

from samebits.book import jobs
from samebits.book.book import ID, WORK, Book
from samebits.book.gate import gate_key

BOOK = Book(Path.cwd())
GATE = f"{WORK}/gate/{gate_key()}"


def everything(wildcards):
    return [GATE, *(source.result_path for source in BOOK.sources())]


localrules:
    gate,
    figures,
    site,


rule site:
    """Check and publish the figures, then build site/ in strict mode."""
    default_target: True
    input:
        everything,
    params:
        python=sys.executable,
    run:
        jobs.run_check(BOOK)
        shell("{params.python:q} -m mkdocs build --strict")


rule figures:
    """Check each render against its pin and its claims, and publish it in figures/."""
    input:
        everything,
    run:
        jobs.run_check(BOOK)


rule render:
    """Render one scene into the cache."""
    input:
        ancient(GATE),
    output:
        WORK + "/renders/{id}/{key}.json",
    wildcard_constraints:
        id=ID,
        key="[0-9a-f]+-[0-9a-f]+",
    message:
        "render {wildcards.id}"
    run:
        jobs.run_render(BOOK, wildcards.id, wildcards.key)


rule gate:
    """Check the engine against its geometry, dynamics and semantics pins."""
    output:
        GATE,
    message:
        "gate: the engine's pins"
    run:
        jobs.run_gate(output[0])
