"""What can be read back from a picture file of any format: its text and its hashes."""

lazy from samebits.drawing.encoders import mp4_boxes, pdf, raster, svg
lazy from samebits.drawing.frames import Timeline


def extract_text(kind: str, data: bytes) -> str:
    """Return the text that a file's encoder embedded, or "" if there is none."""
    match kind:
        case "svg":
            return svg.extract_text(data)
        case "pdf":
            return pdf.extract_text(data)
        case "mp4":
            return mp4_boxes.read_tags(data).get(mp4_boxes.COMMENT, "")
    return raster.extract_text(data)


def hashes(kind: str, data: bytes) -> tuple[str | None, str | None]:
    """The two hashes that `Describe` was given. A video has lost the pixels for the first."""
    match kind:
        case "svg":
            return svg.hashes(data)
        case "pdf":
            return pdf.hashes(data)
        case "mp4":
            return None, mp4_boxes.video_hash(data)
    return Timeline(raster.decode(data)).hash(), None
