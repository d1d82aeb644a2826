"""The rules of a book. They set no option or `onstart`, so a workflow's own rules are unaffected.

Snakemake decides by times, which can lie. So `site`, `figures` and `searches` have no output and
always run, and samebits finds by content what has to be done. On one machine each does all its
work in one warm process. With a cluster's executor, jobs for each scene and shard come first.
"""

from samebits.book.jobs import Planner as _SamebitsPlanner
from samebits.tasks import shards_to_run as _samebits_shards_to_run

_samebits = _SamebitsPlanner(workflow, config, _samebits_shards_to_run)


rule site:
    """Check and publish the figures, then build site/ in strict mode."""
    localrule: True
    input:
        _samebits.for_all_figures,
    params:
        command=_samebits.command,
        pending=_samebits.pending,
    threads: _samebits.threads
    message:
        "check the figures and build the site{params.pending}"
    shell:
        "{params.command:q} --threads {threads} site"


rule figures:
    """Check each render against its pin and its claims, and publish it in figures/."""
    localrule: True
    input:
        _samebits.for_all_figures,
    params:
        command=_samebits.command,
        pending=_samebits.pending,
    threads: _samebits.threads
    message:
        "check the figures{params.pending}"
    shell:
        "{params.command:q} --threads {threads} figures"


rule searches:
    """Run each search in searches/, and merge its shards into catalogue.sqlite."""
    localrule: True
    input:
        _samebits.for_searches,
    params:
        command=_samebits.command,
    threads: _samebits.threads
    message:
        "run the searches, and merge them into the catalogue"
    shell:
        "{params.command:q} --threads {threads} searches"


rule samebits_figure:
    """One checked file of figures/, for other rules to take as input."""
    localrule: True
    input:
        lambda wildcards: _samebits.for_figure(wildcards, ancient),
    output:
        "figures/{samebits_id}.{samebits_kind}",
    wildcard_constraints:
        samebits_id=_samebits.any_id,
        samebits_kind=_samebits.any_kind,
    message:
        "check {output}"
    shell:
        "{_samebits.arguments:q} figure {wildcards.samebits_id:q} {wildcards.samebits_kind}"


rule samebits_numbers:
    """Every checked number, for LaTeX or as JSON, for other rules to take as input."""
    localrule: True
    input:
        lambda wildcards: _samebits.for_numbers(wildcards, ancient),
    output:
        "figures/numbers.{samebits_numbers}",
    wildcard_constraints:
        samebits_numbers=_samebits.any_number_file,
    message:
        "check {output}"
    shell:
        "{_samebits.arguments:q} numbers {wildcards.samebits_numbers}"


rule samebits_gate:
    """On a cluster: check the engine against its pins, and models against their locks."""
    localrule: True
    output:
        temp(touch(".samebits/jobs/{samebits_build}/gate")),
    params:
        command=_samebits.command,
    message:
        "gate: check the engine and the locks"
    shell:
        "{params.command:q} gate"


rule samebits_render:
    """On a cluster: render one scene into the cache, and check its claims."""
    input:
        _samebits.for_render,
    output:
        temp(touch(".samebits/jobs/{samebits_build}/render/{samebits_id}.done")),
    wildcard_constraints:
        samebits_build="[0-9a-f-]+",
    params:
        command=_samebits.command,
    message:
        "render {wildcards.samebits_id}"
    shell:
        "{params.command:q} --threads {threads} --build {wildcards.samebits_build} "
        "render {wildcards.samebits_id:q}"


rule samebits_part:
    """On a cluster: run one part of a big sweep."""
    input:
        _samebits.for_part,
    output:
        temp(touch(".samebits/jobs/{samebits_build}/part-{samebits_part}/{samebits_id}.done")),
    wildcard_constraints:
        samebits_build="[0-9a-f-]+",
        samebits_part="[0-9]+",
    params:
        command=_samebits.command,
    message:
        "run part {wildcards.samebits_part} of the sweep {wildcards.samebits_id}"
    shell:
        "{params.command:q} --threads {threads} --build {wildcards.samebits_build} "
        "part {wildcards.samebits_id:q} {wildcards.samebits_part}"


rule samebits_shard:
    """On a cluster: run one shard of a search, or go on with it."""
    input:
        ".samebits/jobs/{samebits_build}/gate",
    output:
        temp(touch(".samebits/jobs/{samebits_build}/shard-{samebits_job}.done")),
    wildcard_constraints:
        samebits_build="[0-9a-f-]+",
    params:
        command=_samebits.command,
    message:
        "search: {wildcards.samebits_job}"
    shell:
        "{params.command:q} --threads 1 shard {wildcards.samebits_job:q}"
