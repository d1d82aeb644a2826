"""Gate, render, check, site.

Snakemake decides by times, which can lie. So each output's path holds a key for all that went
into it, and the check has no output, so that it always runs.
"""

from pathlib import Path

from samebits.book import jobs
from samebits.book.book import CLAIMS, ID, PART, RESULT, SHARD
from samebits.book.gate import stamp_path

BOOK = jobs.open_book(Path.cwd(), config)
GATE = stamp_path(BOOK)


onstart:
    jobs.on_start(workflow.scheduler)


def everything(wildcards):
    return [GATE, *jobs.wanted(BOOK)]


def gate_unless_done(output):
    # Snakemake would otherwise do everything again whenever the gate runs.
    return lambda wildcards: [] if Path(output.format(**wildcards)).exists() else GATE


rule site:
    """Check and publish the figures, then build site/ in strict mode."""
    localrule: True
    input:
        everything,
    message:
        "check the figures and build the site"
    run:
        jobs.run_check(BOOK, site=True)


rule figures:
    """Check each render against its pin and its claims, and publish it in figures/."""
    localrule: True
    input:
        everything,
    message:
        "check the figures"
    run:
        jobs.run_check(BOOK, site=False)


rule render:
    """Render one scene into the cache."""
    input:
        gate_unless_done(RESULT),
        lambda wildcards: jobs.parts_unless_done(BOOK, RESULT.format(**wildcards), wildcards.id),
    output:
        RESULT,
    wildcard_constraints:
        id=ID,
        key="[0-9a-f-]+",
    params:
        why=lambda wildcards: jobs.why(BOOK, wildcards.id),
    message:
        "render {wildcards.id}: {params.why}"
    run:
        jobs.run_scene(BOOK, wildcards.id, output[0])


use rule render as claims with:
    input:
        gate_unless_done(CLAIMS),
    output:
        CLAIMS,
    message:
        "check the claims of {wildcards.id}: they, the scene or the engine changed"


use rule render as part with:
    input:
        gate_unless_done(PART),
    output:
        PART,
    message:
        "run part {wildcards.part} of the sweep {wildcards.id}"


rule searches:
    """Run each search in searches/, and merge its shards into catalogue.sqlite."""
    localrule: True
    input:
        lambda wildcards: jobs.shards_wanted(BOOK),
    message:
        "merge the searches into the catalogue"
    run:
        jobs.run_merge(BOOK, input)


rule shard:
    """Run one shard of a search, or go on with it."""
    input:
        gate_unless_done(SHARD),
    output:
        SHARD,
    message:
        "search: {wildcards.job}"
    run:
        jobs.run_shard(BOOK, wildcards.job, output[0])


rule gate:
    """Check the engine against its geometry, dynamics and semantics pins, and models against their locks."""
    localrule: True
    output:
        GATE,
    message:
        "gate: this engine has not been checked against these pins here"
    run:
        jobs.run_gate(BOOK, output[0])
