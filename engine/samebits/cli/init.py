"""The command `samebits init`."""

from pathlib import Path

import click

lazy from samebits.book.starter import requirements, scaffold


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
def init(folder: Path) -> None:
    """Create a small example book, or add samebits to an existing project."""
    for name, written in scaffold.write_book(folder):
        click.echo(f"{'wrote' if written else 'kept '} {name}")
    additions = list(scaffold.lines_to_add(folder))
    for place, lines in additions:
        click.echo("\n    ".join([f"\nAdd {place}:", *lines]))
    command = "snakemake --cores all site" if additions else "snakemake"
    click.echo(f"\nIn {folder}, `{command}` builds site/ and `mkdocs serve` shows it as you write.")
    click.echo("`samebits new scripts/yours.py` writes the scene for a script of your own.")
    if not (line := requirements.samebits_line()) or "file:" in line:
        problem = "names samebits by a path on this computer" if line else "lacks samebits itself"
        click.echo(
            f"{scaffold.requirements_name(folder)} {problem}. "
            "Before CI can build the book, give an address there that it can reach."
        )
