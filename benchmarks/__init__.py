"""samebits beside its peers. Run `./run python -m benchmarks`, or name some of the modules."""
