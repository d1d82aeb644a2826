"""Writing and reading packs. A pack is a folder of finished jobs, for others to check and import.

    manifest.sha256   the SHA-256 of the manifest, as `sha256sum` prints it
    manifest.json     each job's spec, and the name and SHA-256 of its file
    JOB.jsonl         a line of JSON for each find

A pack may come from a stranger, so reading one trusts nothing in it. `receipts` checks its records.
"""

import hashlib
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, NamedTuple

import msgspec

from samebits.automata.rules import registry
from samebits.base import errors, files
from samebits.base.errors import InputError, MismatchError, error_context
from samebits.base.version import VERSION
from samebits.scenes.key_types import Table
from samebits.scenes.reading import parsing
from samebits.search.catalogue import Catalogue
from samebits.search.job_specs import FinishedJob, Job, JobSpec
from samebits.search.records import Find, Printable, geometry_pin

FORMAT = 1
MANIFEST, MANIFEST_HASH = "manifest.json", "manifest.sha256"


class PackedJob(Table, frozen=True):
    """A job's entry in the manifest."""

    task: JobSpec
    file: Printable
    sha256: Printable


class Manifest(Table, frozen=True):
    """The contents of manifest.json."""

    format: Annotated[int, msgspec.Meta(ge=1)]
    version: Printable
    """The release that wrote it."""
    jobs: Annotated[tuple[PackedJob, ...], msgspec.Meta(min_length=1)]


class Pack(NamedTuple):
    """A pack that has been read."""

    hash: str
    """The SHA-256 of its manifest."""
    jobs: list[FinishedJob]
    """Each id ends in "@" and a digest, so that an imported job never stands in for a local one."""


def _sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _encode_files(catalogue: Catalogue, jobs: Sequence[Job]) -> Iterator[tuple[str, bytes]]:
    """Yield the name and contents of each file of a pack."""
    entries, encoder = [], msgspec.json.Encoder(order="deterministic")
    for spec, state, _, _ in {job.spec.id: job for job in jobs}.values():
        if state != "done" or spec.is_shard:
            what = "a shard" if spec.is_shard else state
            raise InputError(f"{spec.id} is {what}, and a pack takes whole, finished jobs")
        data = encoder.encode_lines(catalogue.finds(spec.id))
        if len(data) > files.MAX_FILE_BYTES:
            raise InputError(f"{spec.id} has over {files.MAX_FILE_BYTES >> 20} MiB of finds")
        entries.append(PackedJob(spec, f"{spec.id}.jsonl", _sha256(data)))
        yield entries[-1].file, data
    manifest = msgspec.json.format(msgspec.json.encode(Manifest(FORMAT, VERSION, tuple(entries))))
    yield MANIFEST, manifest + b"\n"
    yield MANIFEST_HASH, b"%s  %s\n" % (_sha256(manifest + b"\n").encode(), MANIFEST.encode())
    yield ".gitattributes", b"* -text\n"


def export(catalogue: Catalogue, jobs: Sequence[Job], folder: Path) -> str:
    """Write some jobs as a new pack, which appears whole or not at all. Return the pack's hash."""
    if folder.exists():
        raise InputError(f"{folder} exists already, and a pack is never written over")
    if not jobs:
        raise InputError(f"{catalogue.path} has no finished job. Shards need `jobs merge` first")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with errors.name_os_errors(folder), TemporaryDirectory(".partial", ".", folder.parent) as work:
        for name, data in _encode_files(catalogue, jobs):
            files.write(Path(work, "pack", name), data)
        files.replace(Path(work, "pack"), folder)
    return _sha256((folder / MANIFEST).read_bytes())


def _read_file(folder: Path, name: str, sha256: str | None = None) -> bytes:
    with error_context(name):
        if not Path(os.path.realpath(folder / name)).is_relative_to(os.path.realpath(folder)):
            raise InputError("this path leaves the pack's folder")
        data = files.read(folder / name)
        if sha256 not in (None, _sha256(data)):
            restored = data.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n")
            cause = ": its line ends or encoding were changed" * (_sha256(restored) == sha256)
            raise MismatchError(f"its SHA-256 is not the recorded one{cause}")
    return data


def _read_manifest(folder: Path) -> tuple[str, Manifest]:
    line = _read_file(folder, MANIFEST_HASH).decode("utf-8-sig", "replace")
    if line.rstrip("\r\n")[64:] != f"  {MANIFEST}":
        raise MismatchError(f"{MANIFEST_HASH}: it should hold a SHA-256, two spaces and {MANIFEST}")
    data = _read_file(folder, MANIFEST, sha256 := line[:64])
    with error_context(MANIFEST):
        match keys := parsing.decoded(data, json=True):
            case {"format": int(version)}:
                errors.check_format("it", version, FORMAT)
        try:
            return sha256, msgspec.convert(keys, Manifest)
        except msgspec.ValidationError as error:
            raise parsing.reworded(error) from None


def _decode_finds(data: bytes, spec: JobSpec) -> list[Find]:
    """Decode a job's file, and check that it agrees with the job and with this engine."""
    try:
        finds = msgspec.json.Decoder(Find).decode_lines(data)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"this is not a list of finds: {error}") from None
    if spec.is_shard or len({find.record.key for find in finds}) < len(finds):
        raise InputError("a pack holds whole jobs, and each record of a job once")
    pins = {*spec.pins.geometry.items(), *((f.record.tiling, f.record.geometry) for f in finds)}
    for tiling, pin in sorted(pins):
        if pin != geometry_pin(tiling):
            ours = f"this engine has {geometry_pin(tiling)}"
            raise MismatchError(f"it was made with the geometry {pin[:32]} for {tiling}; {ours}")
    for find in finds:
        if find.record.version > registry.parse(find.record.rule)[0].version:
            raise InputError(f"{find.record.rule[:80]} is of a later version: upgrade samebits")
        if find.first >= spec.last:
            raise MismatchError(f"the record {find.record.id[:8]} is from no item of its job")
    return finds


def read(folder: Path) -> Pack:
    """Read a pack, and check its files' hashes and its geometry. No record is run again."""
    with error_context(folder):
        if not folder.is_dir():
            raise InputError("a pack is a folder, and this is not one")
        (sha256, manifest), jobs = _read_manifest(folder), {}
        for entry in manifest.jobs:
            data = _read_file(folder, entry.file, entry.sha256)
            name = f"{entry.task.id.partition('@')[0]}@{entry.sha256[:8]}"
            spec = msgspec.structs.replace(entry.task, id=name)
            with error_context(entry.file):
                jobs[name] = FinishedJob(spec, _decode_finds(data, entry.task))
    return Pack(sha256, list(jobs.values()))
