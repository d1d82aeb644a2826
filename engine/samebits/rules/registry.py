"""Every rule family, and the reading of a rule in any of them."""

import importlib
import pkgutil
import re
from functools import cache, lru_cache

from samebits.errors import InputError, suggestion
from samebits.rules import families as package
from samebits.rules.family import Family, Rule

MAX_RULE_LENGTH = 1000


@cache
def families() -> dict[str, Family]:
    """The families, by id."""
    names = sorted(module.name for module in pkgutil.iter_modules(package.__path__))
    found = (importlib.import_module(f"{package.__name__}.{name}").FAMILY for name in names)
    return {family.id: family for family in found}


def _bare(name: str) -> str:
    return re.sub(r"[\W_]", "", name.upper().replace("&", "AND"))


@lru_cache(maxsize=1024)
def parse(text: str) -> tuple[Family, Rule]:
    """A rule from its notation or its name, in any case and spacing."""
    if len(text) > MAX_RULE_LENGTH:
        raise InputError(f"a rule has at most {MAX_RULE_LENGTH} characters, not {len(text)}")
    names = {name: rule for family in families().values() for name, rule in family.names.items()}
    notation = next((rule for name, rule in names.items() if _bare(name) == _bare(text)), text)
    compact = "".join(notation.upper().split())
    for family in families().values():
        if rule := family.parse(compact):
            return family, rule
    examples = ", ".join(f"{family.examples[0]} ({family.id})" for family in families().values())
    raise InputError(
        f"unknown rule {text!r}.{suggestion(text, names)} "
        f"Write one like {examples}; or give a name: {', '.join(names)}"
    )
