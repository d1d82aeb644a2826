"""samebits init"""

from pathlib import Path

import click


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
def init(folder: Path) -> None:
    """Start a small book that builds as it stands. Files that are there already are kept."""
    from samebits.book import starting

    for name, written in starting.start_book(folder):
        click.echo(f"{'wrote' if written else 'kept '} {name}")
    click.echo(f"\nIn {folder}, `snakemake` builds site/ and `mkdocs serve` shows it as you write.")
    if "file:" in starting.requirement():
        click.echo(
            "requirements.txt names samebits by a path on this computer. "
            "Before CI can build the book, give an address there that it can reach."
        )
