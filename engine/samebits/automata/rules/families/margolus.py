"""Block rules (Margolus, 1984), in MCell's notation "MS,D0;8;4;..." or by name.

The 16 numbers say what each 2 by 2 block becomes. The blocks shift diagonally by one cell in each
step.
"""

import re

from samebits.automata.rules.family import Family, Rule
from samebits.automata.rules.forms import Blocks
from samebits.automata.rules.notation import check_range, compact_upper, match_keyword
from samebits.base.errors import InputError, unknown_name

_NAMES = {
    "Critters": "MS,D15;14;13;3;11;5;6;1;7;9;10;2;12;4;8;0",
    "Billiard Ball Machine": "MS,D0;8;4;3;2;5;9;7;1;6;10;11;12;13;14;15",
    "BBM": "MS,D0;8;4;3;2;5;9;7;1;6;10;11;12;13;14;15",
    "HPP Gas": "MS,D0;8;4;12;2;10;9;14;1;6;5;13;3;11;7;15",
    "Tron": "MS,D15;1;2;3;4;5;6;7;8;9;10;11;12;13;14;0",
    "Sand": "MS,D0;4;8;12;4;12;12;13;8;12;12;14;12;13;14;15",
    "Single Rotation": "MS,D0;2;8;3;1;5;6;7;4;9;10;11;12;13;14;15",
    "String Thing": "MS,D0;1;2;12;4;10;9;7;8;6;5;11;3;13;14;15",
}


def _parse(text: str) -> Rule | str | None:
    prefix = "(?:MARGOLUS)?MS,?D|MARGOLUS|M(?=[0-9]+,)"
    if not (match := match_keyword(prefix, ".+", text, "Margolus Critters")):
        return None
    if not re.fullmatch("[0-9]+([;,][0-9]+)*;?", match[0]):
        for name, notation in _NAMES.items():
            if compact_upper(name) == match[0]:
                return notation
        raise unknown_name("block rule", text.split(maxsplit=1)[-1], _NAMES)
    table = [check_range("a block", int(part), 0, 15) for part in re.findall("[0-9]+", match[0])]
    if len(table) != 16:
        raise InputError(f"a block rule has 16 entries, not {len(table)}")
    return Rule("MS,D" + ";".join(map(str, table)), Blocks(bytes(table)), 2, tilings=("square",))


_EXAMPLES = "Margolus Critters", _NAMES["Sand"]
FAMILY = Family(
    id="margolus", examples=_EXAMPLES, parse=_parse, neighbourhoods=("touch",), names=_NAMES
)
