"""The source for cellular automata: tilings, rules, kernels, and the running world."""
