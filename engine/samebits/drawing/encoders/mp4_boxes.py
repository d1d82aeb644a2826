"""The tags of an MP4 file, which are read and replaced without touching its video.

A file is a sequence of boxes, each a length, a name and a body (ISO/IEC 14496-12). Files are
written with the index before the video, so that they play while they load:

    ftyp  moov( mvhd  trak(... stco)  udta(meta(hdlr ilst(TAG(data)...))) )  mdat
"""

import hashlib
import struct
from collections.abc import Iterator, Mapping

from samebits.base.errors import InputError

TITLE, DESCRIPTION, COMMENT = b"\xa9nam", b"desc", b"\xa9cmt"
_HEADER_BYTES = 8
_AROUND_OFFSETS = (b"trak", b"mdia", b"minf", b"stbl")
_HANDLER = bytes(8) + b"mdirappl" + bytes(9)
_UTF8 = struct.pack(">II", 1, 0)


def _damaged() -> InputError:
    return InputError("this is not a whole MP4 file")


def _box(name: bytes, body: bytes) -> bytes:
    return struct.pack(">I", _HEADER_BYTES + len(body)) + name + body


def _split(data: bytes) -> Iterator[tuple[bytes, bytes]]:
    """Yield the name and the body of each box."""
    return ((name, data[body]) for name, body in _places(data))


def _places(data: bytes) -> Iterator[tuple[bytes, slice]]:
    """Yield the name of each box, and where its body is."""
    start = 0
    while start < len(data):
        end = start + int.from_bytes(data[start : start + 4])
        if not start + _HEADER_BYTES <= end <= len(data):
            raise _damaged()
        yield data[start + 4 : start + _HEADER_BYTES], slice(start + _HEADER_BYTES, end)
        start = end


def _body(data: bytes, *path: bytes) -> bytes:
    """The body of the box at the end of a path of names, or no bytes if there is none."""
    for name in path:
        data = data[dict(_places(data)).get(name, slice(0))]
    return data


def _shift_offsets(boxes: bytes, shift: int, path: tuple[bytes, ...] = _AROUND_OFFSETS) -> bytes:
    """Return an index with each of its positions in the file moved by `shift`."""
    moved = []
    for name, body in _split(boxes):
        if path and name == path[0]:
            body = _shift_offsets(body, shift, path[1:])
        elif name == b"stco":
            offsets = (int.from_bytes(body[i : i + 4]) for i in range(8, len(body), 4))
            body = body[:8] + b"".join(((at + shift) % (1 << 32)).to_bytes(4) for at in offsets)
        moved.append(_box(name, body))
    return b"".join(moved)


def read_tags(data: bytes) -> dict[bytes, str]:
    """The file's tags, by their names of four bytes."""
    listed = _body(_body(data, b"moov", b"udta", b"meta")[4:], b"ilst")
    values = ((name, _body(body, b"data")[len(_UTF8) :]) for name, body in _split(listed))
    return {name: value.decode(errors="replace") for name, value in values}


def _pieces_with_tags(data: bytes, tags: Mapping[bytes, str]) -> tuple[bytes, memoryview]:
    """All that comes before the video in the new file, and the video, which is not copied."""
    places = list(_places(data))
    names = [name for name, _ in places]
    if any(names.count(name) != 1 for name in (b"ftyp", b"moov", b"mdat")):
        raise _damaged()
    start, index, video = (places[names.index(name)][1] for name in (b"ftyp", b"moov", b"mdat"))
    listed = b"".join(_box(n, _box(b"data", _UTF8 + tags[n].encode())) for n in sorted(tags))
    meta = _box(b"meta", bytes(4) + _box(b"hdlr", _HANDLER) + _box(b"ilst", listed))
    inner = b"".join(_box(*each) for each in _split(data[index]) if each[0] != b"udta")
    inner += _box(b"udta", meta)
    first = _box(b"ftyp", data[start])
    shift = len(first) + len(inner) + 2 * _HEADER_BYTES - video.start
    whole_video = memoryview(data)[video.start - _HEADER_BYTES : video.stop]
    return first + _box(b"moov", _shift_offsets(inner, shift)), whole_video


def with_tags(data: bytes, tags: Mapping[bytes, str]) -> bytes:
    """Return the file with these tags alone, and with its index first."""
    return b"".join(_pieces_with_tags(data, tags))


def video_hash(data: bytes) -> str:
    """The SHA-256 of the file without its tags, in hex. It covers the timing and the colours."""
    index, video = _pieces_with_tags(data, {})
    (digest := hashlib.sha256(index)).update(video)
    return digest.hexdigest()
