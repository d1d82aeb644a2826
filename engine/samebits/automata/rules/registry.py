"""Every rule family, and the reading of a rule in any of them."""

import importlib
import pkgutil
import re
from functools import cache, lru_cache

from samebits.automata.rules import families as package
from samebits.automata.rules.family import Family, Rule
from samebits.automata.rules.golly_files import is_rule_file
from samebits.base.errors import InputError, suggestion

MAX_RULE_LENGTH = 4000


@cache
def families() -> dict[str, Family]:
    """The families, by id."""
    names = sorted(module.name for module in pkgutil.iter_modules(package.__path__))
    found = (importlib.import_module(f"{package.__name__}.{name}").FAMILY for name in names)
    return {family.id: family for family in found}


def _bare(name: str) -> str:
    return re.sub(r"[\W_]", "", name.upper().replace("&", "AND"))


@cache
def _names() -> dict[str, str]:
    return {_bare(name): rule for f in families().values() for name, rule in f.names.items()}


def is_name(text: str) -> bool:
    return _bare(text) in _names()


@lru_cache(maxsize=1024)
def parse(text: str) -> tuple[Family, Rule]:
    """A rule from its notation, its name, or the text of a rule file, in any case and spacing."""
    if is_rule_file(text):
        candidates = [families()["rule-table"]]
    elif len(text) > MAX_RULE_LENGTH:
        raise InputError(f"a rule has at most {MAX_RULE_LENGTH} characters, not {len(text)}")
    elif is_name(text) and _names()[_bare(text)] != text:
        return parse(_names()[_bare(text)])
    else:
        candidates = list(families().values())
    for family in candidates:
        if rule := family.parse(text):
            return parse(rule) if isinstance(rule, str) else (family, rule)
    names = [name for family in candidates for name in family.names]
    examples = ", ".join(f.examples[0] for f in candidates if not is_rule_file(f.examples[0]))
    raise InputError(
        f"unknown rule {text[:80]!r}.{suggestion(text, names)} Write one like {examples}; "
        "or give a .rule file, or a name that `samebits rules` lists"
    )
