"""The keys of a scene of automata: its tiling, its automata, and how cells are shown."""

from samebits.scenes import keys

AutomataScene = keys.Scene
CellFigure = keys.Figure
Tiling = keys.Tiling
Highlight = keys.Highlight
