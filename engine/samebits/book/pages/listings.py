"""The files that are shown under a figure or a table: its scene, and any script."""

from functools import lru_cache
from importlib.util import decode_source

from markupsafe import Markup
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer, TOMLLexer

from samebits.base import files
from samebits.book.book import BookScene


def scene_listing(figure: BookScene) -> Markup:
    """Return a scene's file as highlighted HTML."""
    return _highlight_toml(files.read(figure.book.scene_path(figure.id)))


def script_listings(figure: BookScene) -> dict[str, Markup]:
    """Return the scripts that a scene runs as highlighted HTML, by their paths in the book."""
    codes = figure.context.codes.values()
    scripts = (code for code in codes if code.script_paths and code.name in code.texts)
    return {code.name: _highlight_python(code.texts[code.name]) for code in scripts}


@lru_cache(maxsize=4096)
def _highlight_toml(scene: bytes) -> Markup:
    text = scene.decode("utf-8-sig", errors="replace")
    return Markup(highlight(text, TOMLLexer(), HtmlFormatter(nowrap=True)))


@lru_cache(maxsize=1024)
def _highlight_python(script: bytes) -> Markup:
    try:
        text = decode_source(script)
    except SyntaxError, ValueError:
        text = script.decode(errors="replace")
    return Markup(highlight(text, PythonLexer(), HtmlFormatter(nowrap=True)))
