"""The source for sweeps: many runs of another source's scene, with means and intervals.

A sweep varies some keys. Each combination of their values is an arm, and each arm is run several
times under consecutive seeds: its replications.
"""
