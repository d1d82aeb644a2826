"""PDF files that carry their scene."""

import json
import subprocess

import pypdf
import pytest
from pypdf.annotations import FreeText

from samebits.drawing.encoders import svg
from tests.support import cli, program, soup, world


@pytest.fixture
def saved(here):
    figure = {"font": "sans", "filmstrip": {"frames": 2}, "print": {"width": "2in", "dpi": 60}}
    (start := world(soup(), figure=figure)).save("a.pdf")
    return start


def test_a_pdf_repeats_runs_and_verifies(saved, here):
    assert float(pypdf.PdfReader("a.pdf").pages[0].mediabox.width) == 144
    cli("run", "a.pdf", "--pdf", "b.pdf", "--expect", saved.hash)
    assert (here / "a.pdf").read_bytes() == (here / "b.pdf").read_bytes()
    assert "ok" in cli("verify", "a.pdf").output


def test_other_compression_is_no_edit(saved):
    qpdf = [program("qpdf"), "--stream-data=uncompress", "--object-streams=generate"]
    subprocess.run([*qpdf, "a.pdf", "b.pdf"], check=True)
    assert "ok" in cli("verify", "b.pdf").output


def paint(writer):
    content = writer.pages[0].get_contents()
    content.set_data(content.get_data() + b"\n0 0 9999 9999 re f")
    writer.pages[0].replace_contents(content)


def change_font(writer):
    [font] = writer.pages[0]["/Resources"]["/Font"].values()
    descriptor = font.get_object()["/DescendantFonts"][0].get_object()["/FontDescriptor"]
    [outlines] = (descriptor[key] for key in descriptor if key.startswith("/FontFile"))
    outlines.set_data(outlines.get_data()[::-1])


@pytest.mark.parametrize(
    "edit",
    [
        paint,
        change_font,
        lambda writer: writer.pages[0].rotate(90),
        lambda writer: writer.add_blank_page(9, 9),
        lambda writer: writer.add_annotation(0, FreeText(text="7", rect=(0, 0, 20, 20))),
    ],
)
def test_an_edited_pdf_fails(saved, edit):
    edit(writer := pypdf.PdfWriter(clone_from="a.pdf"))
    writer.write("b.pdf")
    assert "not those that it records" in cli("verify", "b.pdf", status=1).output


def test_the_drawing_of_another_scene_fails_though_its_hashes_are_recorded(saved):
    saved.save("other.pdf", palette="night")
    ours, theirs = (pypdf.PdfReader(name) for name in ("a.pdf", "other.pdf"))
    keys, other = (json.loads(each.attachments["samebits.json"][0]) for each in (ours, theirs))
    (writer := pypdf.PdfWriter()).add_page(theirs.pages[0])
    text = json.dumps(keys | {"record": other["record"]}, separators=(",", ":"))
    writer.add_attachment("samebits.json", text.encode())
    writer.write("b.pdf")
    assert "other shapes" in cli("verify", "b.pdf", status=1).output


def test_an_svgs_font_is_verified_but_not_pinned(saved, here):
    saved.save("a.svg")
    data = (here / "a.svg").read_bytes()
    (here / "b.svg").write_bytes(edited := data.replace(b"base64,A", b"base64,B"))
    assert svg.hashes(edited)[0] == svg.hashes(data)[0]
    cli("verify", "a.svg")
    cli("verify", "b.svg", status=1)


def test_a_strangers_or_a_damaged_pdf_is_refused(saved, here):
    (writer := pypdf.PdfWriter()).add_blank_page(9, 9)
    writer.write("b.pdf")
    assert "carries no scene" in cli("run", "b.pdf", status=2).output
    for data in (b"", b"%PDF-1.4", (here / "a.pdf").read_bytes()[:900]):
        (here / "b.pdf").write_bytes(data)
        assert "not a whole PDF" in cli("verify", "b.pdf", status=2).output
