"""The incidence symbols of the isohedral types (Grunbaum and Shephard, 1977).

Each row of the table has a type's number and three parts, which go round one tile:

- The net gives how many tiles meet where each edge starts.
- The tile symbol gives each edge a letter. Edges with one letter are related by a symmetry of the
  tile: "-" runs backwards, and no sign means that a mirror passes through the edge's middle.
- The adjacency symbol gives the letter that lies across a, b, c and so on: "+" on a tile of the
  same handedness, and "-" on a mirror image.

The twelve missing numbers are types whose symmetry shows only on marked tiles.
"""

import re
from typing import NamedTuple

Label = tuple[int, int]
"""A letter, from 0, and its sign: 1, -1, or 0 for none."""


class Incidence(NamedTuple):
    """The incidence symbol of one isohedral type."""

    valences: tuple[int, ...]
    """How many tiles meet at the start of each edge."""
    edges: tuple[Label, ...]
    """The tile symbol: the label of each edge."""
    across: tuple[Label, ...]
    """The adjacency symbol: the label across each letter."""


def _parse(symbol: str) -> tuple[Label, ...]:
    pairs = re.findall("([a-f])([+-]?)", symbol)
    return tuple((ord(letter) - ord("a"), {"+": 1, "-": -1, "": 0}[sign]) for letter, sign in pairs)


_TABLE = """
1 3.3.3.3.3.3 a+b+c+d+e+f+ d+e+f+a+b+c+
2 3.3.3.3.3.3 a+b+c+d+e+f+ b-a-f+e-d-c+
3 3.3.3.3.3.3 a+b+c+d+e+f+ c-e+a-f-b+d-
4 3.3.3.3.3.3 a+b+c+d+e+f+ a+e+c+d+b+f+
5 3.3.3.3.3.3 a+b+c+d+e+f+ a+e+d-c-b+f+
6 3.3.3.3.3.3 a+b+c+d+e+f+ a+e-c+f-b-d-
7 3.3.3.3.3.3 a+b+c+d+e+f+ b+a+d+c+f+e+
8 3.3.3.3.3.3 a+b+c+a+b+c+ a+b+c+
9 3.3.3.3.3.3 a+b+c+a+b+c+ a+c-b-
10 3.3.3.3.3.3 a+b+a+b+a+b+ b+a+
11 3.3.3.3.3.3 a+a+a+a+a+a+ a+
12 3.3.3.3.3.3 ab+c+dc-b- dc-b-a
13 3.3.3.3.3.3 ab+c+dc-b- db+c+a
14 3.3.3.3.3.3 a+b+c+c-b-a- c-b-a-
15 3.3.3.3.3.3 a+b+c+c-b-a- a+b-c+
16 3.3.3.3.3.3 a+b+c+c-b-a- a-c+b+
17 3.3.3.3.3.3 ab+b-ab+b- ab+
18 3.3.3.3.3.3 ababab ba
20 3.3.3.3.3.3 aaaaaa a
21 3.3.6.3.3 a+b+c+d+e+ e+c+b+d+a+
22 4.4.3.3.3 a+b+c+d+e+ a-e+d-c-b+
23 4.4.3.3.3 a+b+c+d+e+ a+e+c+d+b+
24 4.4.3.3.3 a+b+c+d+e+ a-e+c+d+b+
25 4.4.3.3.3 a+b+c+d+e+ a+e+d-c-b+
26 4.4.3.3.3 ab+c+c-b- ab-c+
27 3.3.4.3.4 a+b+c+d+e+ a+d-e-b-c-
28 3.3.4.3.4 a+b+c+d+e+ a+c+b+e+d+
29 3.3.4.3.4 ab+c+c-b- ac+b+
30 4.6.4.3 a+b+c+d+ a-b-d+c+
31 4.6.4.3 a+b+c+d+ b+a+d+c+
32 4.3.4.6 a+a-b+b- a-b-
33 6.3.6.3 a+b+c+d+ b+a+d+c+
34 3.6.3.6 a+b+a+b+ b+a+
36 3.6.3.6 a+a-b+b- b-a-
37 3.6.3.6 a+a-a+a- a-
38 12.12.3 a+b+c+ a-c+b+
39 12.12.3 a+b+c+ a+c+b+
40 12.12.3 ab+b- ab-
41 4.4.4.4 a+b+c+d+ c+d+a+b+
42 4.4.4.4 a+b+c+d+ c+b-a+d-
43 4.4.4.4 a+b+c+d+ c-d+a-b+
44 4.4.4.4 a+b+c+d+ b-a-d-c-
45 4.4.4.4 a+b+c+d+ c-b-a-d-
46 4.4.4.4 a+b+c+d+ a+b+c+d+
47 4.4.4.4 a+b+c+d+ c+b+a+d+
49 4.4.4.4 a+b+c+d+ a-b+c-d+
50 4.4.4.4 a+b+c+d+ c+b-a+d+
51 4.4.4.4 a+b+c+d+ c-b+a-d+
52 4.4.4.4 a+b+c+d+ c-d-a-b-
53 4.4.4.4 a+b+c+d+ b-a-c+d+
54 4.4.4.4 a+b+c+d+ a-b-c-d+
55 4.4.4.4 a+b+c+d+ b+a+d+c+
56 4.4.4.4 a+b+c+d+ b+a+c-d-
57 4.4.4.4 a+b+a+b+ a+b+
58 4.4.4.4 a+b+a+b+ a-b+
59 4.4.4.4 a+b+a+b+ b-a-
61 4.4.4.4 a+b+a+b+ b+a+
62 4.4.4.4 a+a+a+a+ a+
64 4.4.4.4 ab+cb- cb-a
66 4.4.4.4 ab+cb- cb+a
67 4.4.4.4 ab+cb- ab+c
68 4.4.4.4 a+b+b-a- b-a-
69 4.4.4.4 a+b+b-a- a+b+
71 4.4.4.4 a+b+b-a- b+a+
72 4.4.4.4 abab ab
73 4.4.4.4 abab ba
74 4.4.4.4 a+a-a+a- a+
76 4.4.4.4 aaaa a
77 4.6.12 a+b+c+ a-b-c-
78 8.8.4 a+b+c+ a+b-c-
79 8.8.4 a+b+c+ a+c+b+
81 8.8.4 a+b+c+ a-c+b+
82 8.8.4 ab+b- ab-
83 6.6.6 a+b+c+ b-a-c-
84 6.6.6 a+b+c+ a+b+c+
85 6.6.6 a+b+c+ a-b+c+
86 6.6.6 a+b+c+ b-a-c+
88 6.6.6 a+b+c+ b+a+c+
90 6.6.6 a+a+a+ a+
91 6.6.6 ab+b- ab+
93 6.6.6 aaa a
"""
ISOHEDRAL_TYPES = {
    f"ih{number:0>2}": Incidence(tuple(map(int, net.split("."))), _parse(tile), _parse(across))
    for number, net, tile, across in map(str.split, _TABLE.strip().splitlines())
}
"""The 81 types that need no marks on their tiles, by id."""
