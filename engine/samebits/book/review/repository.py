"""What a review asks of git. Nothing here changes the working tree or the index."""

import os
import subprocess
import threading
from collections.abc import Iterable
from pathlib import Path

from samebits.base.errors import InputError
from samebits.base.layout import SCENES

UNSHALLOW = "Run `git fetch --unshallow`, or give actions/checkout `fetch-depth: 0`"
_PINS = "pins/figures"
_MOST_LATER_COMMITS = 3


class Repository:
    """The repository around a book, which may have none. Paths start from the book's root.

    Old commits are checked out under `scratch`, a folder that the caller removes.
    """

    def __init__(self, root: Path, scratch: Path) -> None:
        self.root, self._scratch = root, scratch
        self._checkouts: dict[str, Path | None] = {}
        self._lock = threading.Lock()

    def _git(self, *arguments: str, **variables: str) -> bytes | None:
        """What git prints, or None if it fails or is not installed."""
        command, environment = ["git", *arguments], os.environ | variables
        try:
            done = subprocess.run(command, cwd=self.root, env=environment, capture_output=True)
        except FileNotFoundError:
            return None
        return None if done.returncode else done.stdout

    def _line(self, *arguments: str) -> str:
        return os.fsdecode(self._git(*arguments) or b"").removesuffix("\n")

    def _names(self, command: str, *arguments: str) -> list[str]:
        listed = self._git(command, "-z", *arguments) or b""
        return [os.fsdecode(name) for name in listed.split(b"\0") if name]

    @property
    def is_shallow(self) -> bool:
        """Whether the clone lacks old commits."""
        return self._line("rev-parse", "--is-shallow-repository") == "true"

    def find_commit(self, revision: str) -> str:
        """The full id of the commit that git takes a revision to mean, or "" if there is none."""
        return self._line("rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")

    def commit(self, revision: str) -> str:
        """The same, but raises InputError if there is none."""
        if found := self.find_commit(revision):
            return found
        advice = f", and this clone is shallow. {UNSHALLOW}" if self.is_shallow else ""
        raise InputError(f"git knows no commit {revision!r} here{advice}")

    def read(self, commit: str, name: str) -> bytes | None:
        """A file as it was in a commit, or None if it was not there."""
        return self._git("cat-file", "blob", f"{commit}:./{name}") if commit else None

    def top_files(self, commit: str) -> list[str]:
        """The names in the book's root in a commit."""
        return self._names("ls-tree", "--name-only", commit)

    def pinned_ids(self, commit: str) -> list[str]:
        """The figures that had pins in a commit."""
        names = self._names("ls-tree", "-r", "--name-only", commit, "--", _PINS)
        return [_id_of(name, _PINS) for name in names if name.endswith(".toml")]

    def renamed_scenes(self, commit: str) -> dict[str, str]:
        """The old id of each scene that git sees as renamed since a commit, by its new id."""
        options = "--relative", "--name-status", "--find-renames", "--diff-filter=R"
        words = self._names("diff", *options, commit, "--", SCENES) if commit else []
        pairs = zip(words[1::3], words[2::3], strict=True)
        return {_id_of(new, SCENES): _id_of(old, SCENES) for old, new in pairs}

    def changed_files(self, commit: str, patterns: Iterable[str]) -> list[str]:
        """The files under some names and globs that differ from a commit, or that git lacks."""
        if not (paths := [name for name in patterns if not name.startswith(("/", "../"))]):
            return []
        options = "--relative", "--name-only", "--no-renames"
        changed = self._names("diff", *options, commit, "--", *paths)
        return changed + self._names("ls-files", "--others", "--exclude-standard", "--", *paths)

    def commits_for_pin(self, commit: str, figure: str, paths: Iterable[str]) -> list[str]:
        """The commits up to `commit` whose files may be those that a pin was made from.

        They are the one that wrote the pin, and the first few after it that changed `paths`, as
        a pin may be committed before its code. Last comes `commit` itself.
        """
        wrote = commit and self._line("log", "-1", "--format=%H", commit, "--", _pin_of(figure))
        if not wrote:
            return []
        inside = [name for name in paths if not name.startswith(("/", "../"))]
        log = "log", "--reverse", "--format=%H", f"{wrote}..{commit}", "--", *inside
        later = self._line(*log).split() if inside else []
        return list(dict.fromkeys([wrote, *later[:_MOST_LATER_COMMITS], commit]))

    def checkout(self, commit: str) -> Path | None:
        """The book's root in a copy of a commit, or None if git cannot make one.

        The whole repository is copied, as a scene's inputs may lie outside the book.
        """
        with self._lock:
            if commit not in self._checkouts:
                top, index = self._scratch / commit, str(self._scratch / f"{commit}.index")
                above = self._line("rev-parse", "--show-cdup") or "."
                write = "-C", above, "checkout-index", "--all", f"--prefix={top.as_posix()}/"
                steps = ("read-tree", "--no-sparse-checkout", commit), write
                is_made = all(self._git(*step, GIT_INDEX_FILE=index) is not None for step in steps)
                root = top / self._line("rev-parse", "--show-prefix")
                self._checkouts[commit] = root if is_made and root.is_dir() else None
            return self._checkouts[commit]


def _pin_of(figure: str) -> str:
    return f"{_PINS}/{figure}.toml"


def _id_of(name: str, folder: str) -> str:
    return name.removeprefix(f"{folder}/").removesuffix(".toml")
