"""samebits tilings, rules and schema"""

import json
from collections import Counter

import click

_as_json = click.option("--json", "as_json", is_flag=True, help="Print a JSON list.")


@click.command()
@_as_json
def tilings(as_json: bool) -> None:
    """List the tilings."""
    from samebits.tilings.registry import ALIASES, unit_cell

    rows = []
    for name, aliases in ALIASES.items():
        tiles = Counter(sorted(len(tile) for tile in unit_cell(name).tiles))
        rows.append({"id": name, "aliases": aliases, "tiles": tiles})
        if not as_json:
            cell = " + ".join(f"{count} x {sides}-gon" for sides, count in tiles.items())
            click.echo(f"{name:<11}{cell:<38}{', '.join(aliases)}")
    if as_json:
        click.echo(json.dumps(rows))


@click.command()
@_as_json
def rules(as_json: bool) -> None:
    """List the rule families, and the rules that have names."""
    from samebits.rules.registry import families

    rows = []
    for f in families().values():
        rows.append({"id": f.id, "version": f.version, "examples": f.examples, "names": f.names})
        if not as_json:
            click.echo(f"{f.id} (version {f.version}): {', '.join(f.examples)}")
            for name, notation in f.names.items():
                click.echo(f"  {name:<16}{notation}")
    if as_json:
        click.echo(json.dumps(rows))


@click.command()
def schema() -> None:
    """Print the JSON Schema of scenes."""
    from samebits.world.schema import schema

    click.echo(json.dumps(schema(), indent=2))
