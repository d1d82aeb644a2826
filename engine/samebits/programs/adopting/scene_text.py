"""The text of a new scene, with the keys that its author has yet to fill in."""

from collections.abc import Mapping
from typing import Any

from samebits.base.toml_text import as_key, as_toml, key_line
from samebits.programs.adopting.trial_run import Trial

FIGURE = """\
[figure]
alt = ""  # What the picture shows, for readers who cannot see it. A page needs this.
caption = ""
"""


def program_text(program: Mapping[str, Any], trial: Trial) -> str:
    """A scene with these keys in its [program], and a table for each thing that the script gave."""
    sections = [as_toml({"program": {key: value for key, value in program.items() if value}})]
    sections += [FIGURE] * bool(trial.figures)
    for label in trial.figures[1:]:
        sections.append(f'[outputs.{as_key(label)}]  # A further figure.\nalt = ""\ncaption = ""\n')
    for name, columns in trial.tables.items():
        headers = key_line("headers", {column: column for column in columns})
        formats = key_line("formats", {name: ".2f" for name in columns if columns[name]})
        lines = (
            f"[outputs.{as_key(name)}]  # A table.",
            'caption = ""',
            f"# {headers}",
            f"# {formats}",
        )
        sections.append("\n".join(lines) + "\n")
    return "\n".join(sections)
