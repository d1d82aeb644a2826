"""Gate, render, check, site.

Snakemake decides by times, which can lie. So each output's path holds a key for all that went
into it, and the check has no output, so that it always runs.
"""

import sys
from pathlib import Path

from samebits.book import jobs
from samebits.book.book import ID, RESULT, WORK, Book
from samebits.book.gate import gate_key

BOOK = Book(Path.cwd())
GATE = f"{WORK}/gate/{gate_key()}"


onstart:
    # A profile can raise the limit on jobs but not remove it, and with any limit Snakemake waits
    # for a one-second timer before it exits.
    limiter = workflow.scheduler.job_rate_limiter
    if limiter and limiter.max_jobs >= 1_000_000:
        workflow.scheduler.job_rate_limiter = None


def everything(wildcards):
    return [GATE, *(source.result_path for source in BOOK.sources())]


def gate_unless_rendered(wildcards):
    # Snakemake would otherwise render everything again whenever the gate runs.
    return [] if Path(RESULT.format(**wildcards)).exists() else GATE


rule site:
    """Check and publish the figures, then build site/ in strict mode."""
    localrule: True
    input:
        everything,
    params:
        python=sys.executable,
    run:
        jobs.run_check(BOOK)
        shell("{params.python:q} -m mkdocs build --strict")


rule figures:
    """Check each render against its pin and its claims, and publish it in figures/."""
    localrule: True
    input:
        everything,
    run:
        jobs.run_check(BOOK)


rule render:
    """Render one scene into the cache."""
    input:
        gate_unless_rendered,
    output:
        RESULT,
    wildcard_constraints:
        id=ID,
        key="[0-9a-f]+-[0-9a-f]+",
    message:
        "render {wildcards.id}"
    run:
        jobs.run_render(BOOK, wildcards.id, wildcards.key)


rule gate:
    """Check the engine against its geometry, dynamics and semantics pins."""
    localrule: True
    output:
        GATE,
    message:
        "gate: the engine's pins"
    run:
        jobs.run_gate(output[0])
