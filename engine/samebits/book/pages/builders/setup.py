"""What a site's configuration must say of samebits."""

from typing import Any

from samebits.base.errors import InputError
from samebits.book.pages.uses import SCRIPT, STYLE_SHEET

EXTENSION_NAMES = ("samebits", "samebits.book.pages.extension:FigureExtension")
"""The names by which a configuration can list the Markdown extension."""
_ZENSICAL_SETUP = f"""\
under Zensical, samebits needs these lines in mkdocs.yml:

extra_css: [{STYLE_SHEET}]
extra_javascript: [{SCRIPT}]
markdown_extensions:
  - samebits:
      build_id: !!python/object/apply:secrets.token_hex []"""


def extension_settings(settings: dict[str, Any]) -> dict[str, Any]:
    """Return our extension's settings, from those of all extensions by name."""
    return next((settings[name] for name in EXTENSION_NAMES if settings.get(name)), {})


def check_zensical_setup(config: dict[str, Any]) -> None:
    """Refuse a configuration with which Zensical would skip the check, or leave out our files."""
    assets = {*config["extra_css"], *(script["path"] for script in config["extra_javascript"])}
    has_assets = assets >= {STYLE_SHEET, SCRIPT}
    if not (has_assets and extension_settings(config["mdx_configs"]).get("build_id")):
        raise InputError(_ZENSICAL_SETUP)
