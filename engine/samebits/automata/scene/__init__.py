"""The keys of a scene of automata, its presets, and how it is normalised."""
