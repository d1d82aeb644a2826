"""Refusing the Snakemake profiles that early versions of `samebits init` wrote.

Their settings keep a user's rules from running again when their code or parameters change.
"""

import re
import sys
from itertools import product
from pathlib import Path

from snakemake_interface_common.exceptions import WorkflowError

_RULE = r"rule\b|checkpoint\b|module\b|include\s*:(?!\s*RULES\b)|use\s+rule\b(?!\s+site\b)"
_DEFINES_RULES = re.compile(rf"^\s*({_RULE})", re.M)
_HIDING_CHANGES = ("rerun-triggers: mtime", "drop-metadata: true")
"""Settings under which Snakemake does not run a rule again when its code or parameters change."""
_FROM_INIT = ("max-jobs-per-timespan: 1000000/1s", "samebits.book.slurm")
"""Lines that mark a profile as one that `samebits init` wrote."""


def refuse_old_profile(snakefile: Path) -> None:
    """Raise if such a profile is in use, and the Snakefile has rules besides those of samebits.

    This goes by the files' text, since Snakemake tells a Snakefile neither its options nor the
    rules that come later in it.
    """
    names = ["default", *["slurm"] * any("slurm" in argument for argument in sys.argv)]
    for folder, name in product((Path(), snakefile.parent), names):
        path = folder / "profiles" / name / "config.yaml"
        if _is_old_profile(path) and _DEFINES_RULES.search(snakefile.read_text("utf-8-sig")):
            raise WorkflowError(
                f"samebits: {path} keeps your rules from running again when their "
                "code or parameters change. Delete its lines rerun-triggers, "
                "drop-metadata, nolock, rerun-incomplete and force-use-threads: "
                "samebits needs none of them"
            )


def _is_old_profile(path: Path) -> bool:
    lines = path.read_text("utf-8-sig").splitlines() if path.is_file() else []
    text = "\n".join(line.partition("#")[0] for line in lines).lower()
    hiding = sum(setting in text for setting in _HIDING_CHANGES)
    return hiding == 2 or (hiding == 1 and any(mark in text for mark in _FROM_INIT))
