"""The SQLite file that holds jobs and their finds.

A running job names its owner, and every write checks that name in the same transaction. The owner
holds a lock on a file of that name, which the system frees if it dies. So no clock decides
whether a job has stalled.
"""

import sqlite3
import uuid
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import msgspec
from filelock import FileLock, Timeout

from samebits.base.errors import InputError, check_format, unknown_name
from samebits.search.interface import Step
from samebits.search.job_specs import Job, Task
from samebits.search.records import Find, Record

FORMAT = 1
_APPLICATION = int.from_bytes(b"smbt")
_SECONDS_TO_WAIT = 60
_TABLES = (
    """CREATE TABLE jobs (
        id TEXT PRIMARY KEY, task TEXT NOT NULL, done INTEGER NOT NULL, checkpoint BLOB NOT NULL,
        seconds REAL NOT NULL, owner TEXT)""",
    """CREATE TABLE finds (
        job TEXT NOT NULL, tiling TEXT NOT NULL, rule TEXT NOT NULL, name TEXT NOT NULL,
        kind TEXT NOT NULL, id TEXT NOT NULL, count INTEGER NOT NULL, first INTEGER NOT NULL,
        record TEXT NOT NULL, PRIMARY KEY (job, tiling, rule, name))""",
    "CREATE INDEX ids ON finds (id)",
    "CREATE INDEX names ON finds (name)",
    f"PRAGMA application_id = {_APPLICATION}",
    f"PRAGMA user_version = {FORMAT}",
)


class LostError(Exception):
    """A runner's job was stopped or given to another, so its step was not written."""


class Catalogue:
    def __init__(self, path: Path, create: bool = False) -> None:
        self.path = path
        if not (create or path.exists()):
            raise InputError(f"there is no catalogue {path}. A search or an import makes one")
        if create:
            path.parent.mkdir(parents=True, exist_ok=True)
        with self._transaction(writes=create) as db:
            if create and not db.execute("SELECT 1 FROM sqlite_master").fetchone():
                for statement in _TABLES:
                    db.execute(statement)
            if db.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION:
                raise InputError(f"{path} is not a catalogue of samebits")
            check_format(path, db.execute("PRAGMA user_version").fetchone()[0], FORMAT)

    @contextmanager
    def _transaction(self, writes: bool = False) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.path, _SECONDS_TO_WAIT, isolation_level=None)) as db:
                db.execute("BEGIN IMMEDIATE" if writes else "BEGIN")
                yield db
                db.execute("COMMIT")
        except (sqlite3.Error, msgspec.DecodeError, RecursionError) as error:
            raise InputError(f"the catalogue {self.path}: {error}") from None

    def _lock_path(self, owner: str) -> Path:
        path = self.path.resolve()
        return path.with_name(f".{path.name}.{uuid.UUID(owner).hex}.lock")

    def _is_alive(self, owner: str | None) -> bool:
        if owner is None or not self._lock_path(owner).exists():
            return False
        try:  # another who asks this holds the lock for a moment
            with FileLock(self._lock_path(owner), timeout=0.1):
                return False
        except Timeout:
            return True

    def _jobs(self, db: sqlite3.Connection, name: str | None = None) -> list[Job]:
        query = (
            "SELECT task, done, seconds, owner FROM jobs WHERE id = coalesce(?, id) ORDER BY rowid"
        )
        jobs = []
        for text, done, seconds, owner in db.execute(query, (name,)).fetchall():
            task = msgspec.json.decode(text, type=Task)
            unowned: Any = "done" if done >= task.last else "stalled" if owner else "stopped"
            jobs.append(Job(task, "running" if self._is_alive(owner) else unowned, done, seconds))
        return jobs

    def jobs(self) -> list[Job]:
        """The oldest first."""
        with self._transaction() as db:
            return self._jobs(db)

    def job(self, name: str | None = None) -> Job:
        """By its id or the start of that. With no name, the latest."""
        jobs = self.jobs()
        if not jobs:
            raise InputError(f"{self.path} has no jobs")
        if name is None:
            return jobs[-1]
        name = name.strip().lower()
        found = [own for own in jobs if own.task.id == name]
        found = found or [own for own in jobs if own.task.id.startswith(name)]
        if len(found) > 1:
            raise InputError(f"{name!r} could be {' or '.join(own.task.id for own in found[:20])}")
        if not found:
            raise unknown_name("job", name, (own.task.id for own in jobs[-50:]))
        return found[0]

    def finds(self, job: str) -> Iterator[Find]:
        """In the order in which they were first met."""
        with self._transaction() as db:
            query = "SELECT record, count, first FROM finds WHERE job = ? ORDER BY first, id"
            rows = db.execute(query, (job,)).fetchall()
        return (Find(self._decoded(text), count, first) for text, count, first in rows)

    def _decoded(self, text: str) -> Record:
        try:
            return msgspec.json.decode(text, type=Record)
        except (msgspec.DecodeError, RecursionError) as error:
            raise InputError(f"the catalogue {self.path} has a damaged record: {error}") from None

    def records(self, name: str, job: str | None = None) -> list[Record]:
        """Those with this name, or whose id starts so. The latest job's come first."""
        query = """SELECT record FROM finds WHERE job = coalesce(:job, job) AND
            (name = :name OR name = :id OR id BETWEEN :id AND :id || 'g' AND length(:id) > 5)
            ORDER BY rowid DESC"""
        with self._transaction() as db:
            rows = db.execute(query, {"job": job, "name": name, "id": name.lower()}).fetchall()
        return [self._decoded(text) for text in dict.fromkeys(row[0] for row in rows)]

    @staticmethod
    def _add(db: sqlite3.Connection, job: str, finds: Iterable[Find]) -> None:
        rows = (
            (
                job,
                *f.record.key,
                f.record.kind,
                f.record.id,
                f.count,
                f.first,
                f.record.text.decode(),
            )
            for f in finds
        )
        db.executemany(
            """INSERT INTO finds VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)
            ON CONFLICT DO UPDATE SET count = count + excluded.count""",
            rows,
        )

    def take(self, finished: Iterable[tuple[Task, Iterable[Find], float]]) -> None:
        """Add whole jobs, with their finds and seconds: all of them or none."""
        with self._transaction(writes=True) as db:
            for task, finds, seconds in finished:
                if any(job.state == "done" for job in self._jobs(db, task.id)):
                    continue
                row = task.id, msgspec.json.encode(task).decode(), task.last, seconds
                db.execute("REPLACE INTO jobs VALUES (?, ?, ?, x'', ?, NULL)", row)
                db.execute("DELETE FROM finds WHERE job = ?", (task.id,))
                self._add(db, task.id, finds)

    def stop(self, job: str) -> None:
        """Take a job from its runner, which ends when it next tries to write."""
        with self._transaction(writes=True) as db:
            (owner,) = db.execute("SELECT owner FROM jobs WHERE id = ?", (job,)).fetchone()
            db.execute("UPDATE jobs SET owner = NULL WHERE id = ?", (job,))
        if owner and not self._is_alive(owner):
            self._lock_path(owner).unlink(missing_ok=True)

    @contextmanager
    def owning(self, task: Task) -> Iterator[tuple[str, int, bytes]]:
        """Be the runner of a job, new or not. Gives the owner, the progress and the checkpoint."""
        owner, owners = uuid.uuid4().hex, "SELECT owner, done, checkpoint FROM jobs WHERE id = ?"
        try:
            with FileLock(self._lock_path(owner)):
                with self._transaction(writes=True) as db:
                    row = task.id, msgspec.json.encode(task).decode(), task.first
                    db.execute("INSERT OR IGNORE INTO jobs VALUES (?, ?, ?, x'', 0, NULL)", row)
                    last, done, checkpoint = db.execute(owners, (task.id,)).fetchone()
                    if self._is_alive(last):
                        raise InputError(
                            f"{task.id} has a runner already: see `samebits jobs stop --help`"
                        )
                    db.execute("UPDATE jobs SET owner = ? WHERE id = ?", (owner, task.id))
                if last:
                    self._lock_path(last).unlink(missing_ok=True)
                try:
                    yield owner, done, checkpoint
                finally:
                    with self._transaction(writes=True) as db:
                        db.execute("UPDATE jobs SET owner = NULL WHERE owner = ?", (owner,))
        finally:
            self._lock_path(owner).unlink(missing_ok=True)

    def write(self, job: str, owner: str, step: Step, seconds: float) -> None:
        """A step's finds, progress and checkpoint, together or not at all."""
        with self._transaction(writes=True) as db:
            changed = db.execute(
                """UPDATE jobs SET done = ?, checkpoint = ?, seconds = seconds + ?
                WHERE id = ? AND owner = ?""",
                (step.done, step.checkpoint, seconds, job, owner),
            )
            if not changed.rowcount:
                raise LostError(f"{job} was stopped, or given to another runner")
            if step.replaces:
                db.execute("DELETE FROM finds WHERE job = ?", (job,))
            self._add(db, job, step.finds)
