"""A pack: a folder of finished jobs, with a manifest that gives each file's SHA-256."""

import hashlib
import os
import shutil
import uuid
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, NamedTuple

import msgspec
from msgspec import Meta
from msgspec.structs import replace

from samebits.automata.rules import registry
from samebits.base import files
from samebits.base.errors import (
    InputError,
    MismatchError,
    check_format,
    error_context,
    name_os_errors,
)
from samebits.base.version import VERSION
from samebits.scenes import parsing
from samebits.scenes.key_types import Table
from samebits.search.catalogue import Catalogue
from samebits.search.job_specs import Job, Task
from samebits.search.records import Find, Line, geometry_of

FORMAT = 1
MANIFEST, SEAL = "manifest.json", "manifest.sha256"


class Entry(Table, frozen=True):
    task: Task
    file: Line
    sha256: Line


class Manifest(Table, frozen=True):
    format: Annotated[int, Meta(ge=1)]
    version: Line
    """The release that wrote it."""
    jobs: Annotated[tuple[Entry, ...], Meta(min_length=1)]


class Pack(NamedTuple):
    hash: str
    """Of the manifest."""
    jobs: list[tuple[Task, list[Find]]]
    """Their ids say that they are from a pack."""


def _sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _files(catalogue: Catalogue, jobs: Sequence[Job]) -> Iterator[tuple[str, bytes]]:
    entries = []
    for job in {job.task.id: job for job in jobs}.values():
        if job.state != "done" or job.task.is_shard:
            what = "a shard" if job.task.is_shard else job.state
            raise InputError(f"{job.task.id} is {what}, and a pack takes whole, finished jobs")
        finds = catalogue.finds(job.task.id)
        data = b"".join(msgspec.json.encode(own, order="deterministic") + b"\n" for own in finds)
        if len(data) > files.MAX_FILE_BYTES:
            raise InputError(f"{job.task.id} has over {files.MAX_FILE_BYTES >> 20} MiB of finds")
        entries.append(Entry(job.task, f"{job.task.id}.jsonl", _sha256(data)))
        yield entries[-1].file, data
    manifest = msgspec.json.format(msgspec.json.encode(Manifest(FORMAT, VERSION, tuple(entries))))
    yield MANIFEST, manifest + b"\n"
    yield SEAL, b"%s  %s\n" % (_sha256(manifest + b"\n").encode(), MANIFEST.encode())
    yield ".gitattributes", b"* -text\n"


def export(catalogue: Catalogue, jobs: Sequence[Job], folder: Path) -> str:
    """Write a new pack, and give its manifest's hash."""
    if folder.exists():
        raise InputError(f"{folder} exists already, and a pack is never written over")
    if not jobs:
        raise InputError(f"{catalogue.path} has no finished job. Shards need `jobs merge` first")
    partial = folder.absolute().with_name(f".{uuid.uuid4().hex}.partial")
    try:
        with name_os_errors(folder):
            for name, data in _files(catalogue, jobs):
                files.write(partial / name, data)
            partial.rename(folder)
    finally:
        shutil.rmtree(partial, ignore_errors=True)
    return _sha256((folder / MANIFEST).read_bytes())


def _contents(folder: Path, name: str, sha256: str | None = None) -> bytes:
    with error_context(name):
        if not Path(os.path.realpath(folder / name)).is_relative_to(os.path.realpath(folder)):
            raise InputError("this path leaves the pack's folder")
        data = files.read(folder / name)
        if sha256 not in (None, _sha256(data)):
            retyped = _sha256(data.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n")) == sha256
            cause = ": its line ends or encoding were changed on the way" * retyped
            raise MismatchError(f"its SHA-256 is not the recorded one{cause}")
    return data


def _manifest(folder: Path) -> tuple[str, Manifest]:
    seal = _contents(folder, SEAL).decode("utf-8-sig", "replace")
    if seal.rstrip("\r\n")[64:] != f"  {MANIFEST}":
        raise MismatchError(f"{SEAL}: it should hold a SHA-256, two spaces and {MANIFEST}")
    data = _contents(folder, MANIFEST, seal[:64])
    with error_context(MANIFEST):
        match keys := parsing.decoded(data, json=True):
            case {"format": int(version)}:
                check_format("it", version, FORMAT)
        try:
            return seal[:64], msgspec.convert(keys, Manifest)
        except msgspec.ValidationError as error:
            raise parsing.reworded(error) from None


def _finds(data: bytes, task: Task) -> list[Find]:
    try:
        finds = msgspec.json.Decoder(Find).decode_lines(data)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"this is not a list of finds: {error}") from None
    if task.is_shard or len({find.record.key for find in finds}) < len(finds):
        raise InputError("a pack holds whole jobs, and each record of a job once")
    pins = {*task.pins.geometry.items(), *((f.record.tiling, f.record.geometry) for f in finds)}
    for tiling, pin in sorted(pins):
        if pin != geometry_of(tiling):
            raise MismatchError(
                f"it was made with the geometry {pin[:32]} for {tiling}, "
                f"and this engine has {geometry_of(tiling)}"
            )
    for find in finds:
        if find.record.version > registry.parse(find.record.rule)[0].version:
            raise InputError(f"{find.record.rule[:80]} is of a later version: upgrade samebits")
        if find.first >= task.last:
            raise MismatchError(f"the record {find.record.id[:8]} is from no item of its job")
    return finds


def read(folder: Path) -> Pack:
    """A pack whose files and geometry have been checked, but not its records."""
    with error_context(folder):
        if not folder.is_dir():
            raise InputError("a pack is a folder, and this is not one")
        (seal, manifest), jobs = _manifest(folder), {}
        for task, name, sha256 in ((own.task, own.file, own.sha256) for own in manifest.jobs):
            data, own = _contents(folder, name, sha256), f"{task.id.partition('@')[0]}@{sha256[:8]}"
            with error_context(name):
                jobs[own] = replace(task, id=own), _finds(data, task)
    return Pack(seal, list(jobs.values()))
