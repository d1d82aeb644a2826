"""The words that samebits adds to pages, in the site's language.

A template writes `{{ word("Figure") }}` or `{{ word("Play {name}", name=name) }}`. The English text
is the key of its entry in web/words.toml, which has the translations.
"""

import re
import tomllib
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from samebits.base.errors import InputError, unknown_name

_FIELD = re.compile(r"\{(\w+)\}")


@cache
def translations() -> dict[str, dict[str, str]]:
    """Return, for each English text, its translations by language."""
    return tomllib.loads(Path(__file__).with_name("web").joinpath("words.toml").read_text("utf-8"))


class Words:
    """Translates into a language such as "de" or "pt-BR". `overrides` are the site's own words."""

    def __init__(self, language: str = "en", overrides: Mapping[str, str] | None = None) -> None:
        language = re.split("[-_]", language)[0].lower()
        known = translations()
        self._texts = {text: each[language] for text, each in known.items() if language in each}
        if not isinstance(overrides := overrides or {}, Mapping):
            raise InputError(f"`words` is {overrides!r}. Give a mapping, as in {{Figure: Fig.}}")
        for text, own in overrides.items():
            if text not in known:
                raise unknown_name("text in `words`", str(text), known)
            if not isinstance(own, str) or set(_FIELD.findall(own)) - set(_FIELD.findall(text)):
                advice = "Give a text that has no other names in braces"
                raise InputError(f"`words` has {own!r} for {text!r}. {advice}")
            self._texts[text] = own

    def __repr__(self) -> str:
        return f"Words({self._texts})"

    def __call__(self, text: str, /, **values: object) -> str:
        """Return a text, as plain text, with `values` in place of its names in braces."""
        return _FIELD.sub(lambda field: str(values[field[1]]), self._texts.get(text, text))
