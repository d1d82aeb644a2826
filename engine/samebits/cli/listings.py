"""The commands `samebits tilings`, `rules`, `presets` and `schema`."""

import json
from typing import Any

import click

from samebits.cli.reporting import print_table
lazy from samebits.automata.rules.golly_files import is_rule_file
lazy from samebits.automata.rules.registry import families, parse
lazy from samebits.automata.scene import listings
lazy from samebits.automata.scene.presets import all_presets
lazy from samebits.automata.tilings.periodic import uniform
lazy from samebits.scenes.reading.schema import schema as scene_schema

_as_json = click.option("--json", "as_json", is_flag=True, help="Print a JSON list.")


@click.command()
@click.option(
    "--vertices",
    metavar="FIGURES",
    help="Only tilings with these vertex figures, as '3.4.6.4; 4.6.12'.",
)
@_as_json
def tilings(vertices: str | None, as_json: bool) -> None:
    """List the tilings. The k-uniform ones are listed with --vertices or --json."""
    rows = listings.tilings(vertices, with_catalogue=as_json)
    if as_json:
        click.echo(json.dumps(rows))
        return
    print_table((row["id"], _format_facts(row)) for row in rows)
    if not vertices:
        names = list(uniform.ids())
        click.echo(f"k1-001 to {names[-1]}: {len(names):,} tilings by regular polygons")


def _format_facts(tiling: dict[str, Any]) -> str:
    facts = {key: value for key, value in tiling.items() if value != () and key != "id"}
    return "; ".join(f"{key} {_format_value(value)}" for key, value in facts.items())


def _format_value(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{count} x {sides}-gon" for sides, count in value.items())
    return ", ".join(map(str, value)) if isinstance(value, list | tuple) else str(value)


@click.command()
@_as_json
def rules(as_json: bool) -> None:
    """List the rule families, and the rules that have names."""
    if as_json:
        click.echo(json.dumps(listings.rule_families()))
        return
    for f in families().values():
        example = "NAME.rule" if is_rule_file(f.examples[0]) else f.examples[0]
        click.echo(f"{f.id} (version {f.version}): {example}")
        for name, notation in f.names.items():
            click.echo(f"  {name:<23}{notation}")


@click.command()
@_as_json
def presets(as_json: bool) -> None:
    """List the presets: rules on tilings, each with a start. Run one as preset:ID."""
    rows = []
    for name, scene in all_presets().items():
        family, rule = parse(scene["automata"][0]["rule"])
        tiling = scene["tiling"]["family"]
        rows.append({"id": name, "family": family.id, "rule": rule.notation, "tiling": tiling})
        if not as_json:
            click.echo(f"{name:<38}{rule.label}")
    if as_json:
        click.echo(json.dumps(rows))


@click.command()
def schema() -> None:
    """Print the JSON Schema of scenes."""
    click.echo(json.dumps(scene_schema(), indent=2))
