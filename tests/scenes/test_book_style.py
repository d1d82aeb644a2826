"""A scene in a book with samebits.toml is the scene with those keys written into it."""

import pytest

import samebits
from samebits.base.errors import InputError
from samebits.book.book import Book
from samebits.book.starter import scaffold
from samebits.scenes.reading.scene_files import read_scene
from tests.support import cli

CELLS = "[tiling]\nsize = [4, 4]\n[[automata]]\nrule = 'Life'\nstart = { random = 0.5 }\n"
PROGRAM = '[program]\nfile = "a.py"\n'
IMAGE = '[image]\nfile = "a.png"\n'
SWEEP = f"{CELLS}[sweep]\nreplications = 2\n"
NIGHT, SANS = 'palette = "night"', 'font = "sans"'
PRINT = 'print = { width = "2cm", dpi = 100 }'
FORMATS = 'formats = ["gif", "mp4", "svg"]'


def write(root, name, text):
    (path := root / name).parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


def in_book(root, style, scene):
    write(root, "samebits.toml", f"[figure]\n{style}\n")
    return write(root, "docs_scenes/deep/a.toml", scene)


@pytest.mark.parametrize(
    ("style", "scene", "own", "gained"),
    [
        (f"{SANS}\n{NIGHT}", CELLS, "", f"{SANS}\n{NIGHT}"),
        (f"{SANS}\n{NIGHT}", CELLS, 'FONT = "pixel"', NIGHT),
        ("width = 50", CELLS, "zoom = 3", ""),
        ("zoom = 3", CELLS, "width = 50", ""),
        (PRINT, CELLS, "width = 50", ""),
        ("width = 50\ntext_size = 9", CELLS, PRINT, ""),
        ('background = "#ffffff"', CELLS, NIGHT, ""),
        (FORMATS, CELLS, "", 'formats = ["svg"]'),
        (FORMATS, CELLS, "animation = {}", FORMATS),
        (FORMATS, CELLS, "formats = []", ""),
        (FORMATS, CELLS, "svg = false", ""),
        ("letters = true", CELLS, "", ""),
        ("letters = true", CELLS, "filmstrip = {}", "letters = true"),
        (f"{NIGHT}\nzoom = 3", CELLS, "plot = {}", NIGHT),
        (f"{NIGHT}\nzoom = 3", SWEEP, "", NIGHT),
        (f"{SANS}\n{NIGHT}\nwidth = 50", PROGRAM, "", "width = 50"),
        (f"{SANS}\n{NIGHT}\nzoom = 3", IMAGE, "", ""),
        (f"{FORMATS}\n{PRINT}", PROGRAM, "", f'formats = ["svg"]\n{PRINT}'),
        (f"{FORMATS}\n{PRINT}\n{SANS}", SWEEP, "", f'formats = ["svg"]\n{PRINT}\n{SANS}'),
        ('formats = ["pdf"]', IMAGE.replace("png", "svg"), "", ""),
    ],
)
def test_what_a_scene_gains(tmp_path, style, scene, own, gained):
    path = in_book(tmp_path, style, f"{scene}[figure]\n{own}\n")
    by_hand = write(tmp_path, "outside.toml", f"{scene}[figure]\n{own}\n{gained}\n")
    assert read_scene(path) == read_scene(by_hand)


def test_a_scenes_print_table_is_completed(tmp_path):
    path = in_book(tmp_path, PRINT, CELLS + '[Figure.Print]\nWidth = "1in"')
    assert read_scene(path).figure.print.pixels == 100
    assert samebits.load(path).picture(width=8).width == 8


def test_a_scene_in_a_panel_keeps_its_own_colours(tmp_path):
    write(tmp_path, "docs_scenes/deep/silent.toml", CELLS)
    write(tmp_path, "docs_scenes/deep/own.toml", f'{CELLS}[figure]\npalette = "paper"')
    panels = """panels = [
        { scene = "silent.toml" }, { scene = "own.toml" }, { scene = { tiling = {} } },
        { scene = "silent.toml", set = { figure.palette = "print" } },
    ]"""
    scene = read_scene(in_book(tmp_path, NIGHT, f"[figure]\n{panels}"))
    palettes = [panel.figure.palette for _, panel in scene.panels]
    assert palettes == ["night", "paper", "night", "print"]


def test_a_sweep_is_not_run_again(tmp_path):
    in_book(tmp_path, "", SWEEP)
    before = Book(tmp_path).scene("deep/a")
    in_book(tmp_path, NIGHT, SWEEP)
    after = Book(tmp_path).scene("deep/a")
    assert before.run_key == after.run_key
    assert before.render_key != after.render_key


def test_saved_files_are_complete(tmp_path):
    path = in_book(tmp_path, 'background = "#102030"\nwidth = 12', CELLS)
    saved = [path.with_name("saved.png"), path.with_name("saved.json")]
    cli("run", path, "--png", saved[0], "--save", saved[1])
    scene = read_scene(path)
    assert samebits.load(path).picture().width == 12
    in_book(tmp_path, NIGHT, CELLS)
    assert [read_scene(each) for each in saved] == [scene, scene]
    cli("verify", *saved)


def test_a_file_from_windows(tmp_path):
    path = in_book(tmp_path, "", CELLS)
    write(tmp_path, "samebits.toml", "\ufeff[Figure]\r\nText-Size = 12\r\n")
    assert read_scene(path).figure.text_size == 12


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[figure", "not valid TOML"),
        (SANS, "unknown key 'font'. Valid: figure"),
        ("figure = 3", "figure: expected a table"),
        ("[figure]\nfnot = 1", "Did you mean 'font'"),
        ('[figure]\nalt = "x"', "unknown key for a whole book 'alt'"),
        ('[figure]\nfont = "serif"', "figure.font: unknown value 'serif'"),
        ('[figure]\npalette = "nite"', "unknown palette 'nite'"),
        ("[figure]\nwidth = 9\nzoom = 2", "give width or zoom"),
    ],
)
def test_errors_name_the_file(tmp_path, text, message):
    path = in_book(tmp_path, "", CELLS)
    write(tmp_path, "samebits.toml", text)
    with pytest.raises(InputError, match=f"samebits.toml: .*{message}"):
        samebits.load(path)


@pytest.mark.parametrize(
    ("present", "expected"),
    [("notes.txt", "ours"), ("samebits.toml", "theirs"), ("docs_scenes/a.toml", None)],
)
def test_init_restyles_no_scene_of_the_users(tmp_path, monkeypatch, present, expected):
    monkeypatch.setattr(scaffold, "TEMPLATE", write(tmp_path, "t/samebits.toml", "ours").parent)
    write(book := tmp_path / "book", present, "theirs")
    list(scaffold.write_book(book))
    path = book / "samebits.toml"
    assert (path.read_text() if path.exists() else None) == expected
