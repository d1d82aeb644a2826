"""The status command for Snakemake's cluster-generic executor: `python -m samebits.book.slurm`."""

import re
import subprocess
import sys

_FAILED = "BOOT_FAIL CANCELLED DEADLINE FAILED NODE_FAIL OUT_OF_MEMORY PREEMPTED TIMEOUT"


def status(job: str) -> str:
    """Ask Slurm about a job, and return "success", "failed" or "running"."""
    shown = subprocess.run(["scontrol", "show", "job", job], capture_output=True, text=True)
    if "Invalid job id" in shown.stderr:
        return "success"  # Slurm has forgotten it, and Snakemake will look for its outputs
    state = re.search(r"JobState=(\w+)", shown.stdout)
    if state and state[1] in _FAILED.split():
        return "failed"
    return "success" if state and state[1] == "COMPLETED" else "running"


if __name__ == "__main__":
    print(status(sys.argv[1].partition(";")[0]))
