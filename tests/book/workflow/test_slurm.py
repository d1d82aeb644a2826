"""The status command, against stand-ins that print what Slurm's programs print."""

import subprocess

import pytest

from samebits.book import slurm

UNKNOWN = "slurm_load_jobs error: Invalid job id specified\n"
DOWN = "slurm_load_jobs error: Unable to contact slurm controller (connect failure)\n"


def shown(state):
    return f"JobId=7 JobName=JobState=COMPLETED\n   JobState={state} Reason=None\n", ""


@pytest.fixture
def answers(monkeypatch):
    """A list to fill with (output, errors). Each command takes the first, and is put at the end."""
    queue = []

    def run(*command):
        queue.append(command)
        return subprocess.CompletedProcess(command, 0, *queue.pop(0))

    monkeypatch.setattr(slurm, "_run", run)
    monkeypatch.setattr(slurm, "_SECONDS_BETWEEN_TRIES", (0, 0))
    return queue


@pytest.mark.parametrize(
    ("said", "status"),
    [
        ([shown("PENDING")], "running"),
        ([shown("COMPLETING")], "running"),
        ([shown("COMPLETED")], "success"),
        ([shown("OUT_OF_MEMORY")], "failed"),
        ([("", DOWN), ("", DOWN), shown("RUNNING")], "running"),
        ([("", UNKNOWN), ("COMPLETED\n", "")], "success"),
        ([("", UNKNOWN), ("CANCELLED by 0\n", "")], "failed"),
        ([("", UNKNOWN), ("", "Slurm accounting storage is disabled\n")], "failed"),
    ],
)
def test_each_answer_on_the_cluster_that_took_the_job(answers, said, status):
    answers += said
    assert slurm.status("7;north") == status
    assert all("--clusters=north" in command and "7" in command[-1] for command in answers)


def test_a_controller_that_stays_down_ends_the_build(answers):
    answers += [("", DOWN)] * 3
    with pytest.raises(SystemExit, match=r"no state for job 7: .*Unable to contact"):
        slurm.status("7")
