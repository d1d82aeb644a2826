"""What a project's settings for git lack, if its pins are to be committed unchanged."""

import shutil
import subprocess
import tempfile
from pathlib import Path

_SAMPLE_PINS = (
    "pins/figures/a.toml",
    *(
        f"pins/frozen/a/result.{ending}"
        for ending in ("json", "png", "svg", "pdf", "webp", "mp4", "csv")
    ),
)
_NO_REPOSITORY = 128


def rule_that_ignores_pins(folder: Path) -> str | None:
    """The place and the text of a rule by which git would leave out pins, as ".gitignore:3:*.csv".

    A folder that is not yet in a repository is judged as if it were the top of one.
    """
    if not (git := shutil.which("git")):
        return None

    def run(*arguments: str) -> subprocess.CompletedProcess[str]:
        command = [git, *arguments]
        return subprocess.run(
            command, cwd=folder, capture_output=True, encoding="utf-8", errors="replace"
        )

    check = "check-ignore", "--verbose", "--no-index", *_SAMPLE_PINS
    if (answer := run(*check)).returncode == _NO_REPOSITORY:
        with tempfile.TemporaryDirectory() as empty:
            run("init", "--bare", empty)
            answer = run("--git-dir", empty, "--work-tree", ".", *check)
    rules = (line.rpartition("\t")[0] for line in answer.stdout.splitlines())
    return next((rule for rule in rules if ":!" not in rule), None)


def missing_attributes(present: str, wanted: str) -> list[str]:
    """The lines of one .gitattributes that another lacks, unless that keeps all files' bytes."""
    have = {" ".join(line.split()) for line in present.splitlines()}
    if have & {"* -text", "* binary"}:
        return []
    return [line for line in wanted.splitlines() if line not in have and not line.startswith("#")]
