"""A module for each kind of search. For the kind "hunt", `hunt.py` has the class `HuntSearch`."""
