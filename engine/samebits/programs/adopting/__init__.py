"""Finding what an existing script needs, so that `samebits new` can write its scene."""
