"""Reading and writing patterns: RLE, macrocell, Life 1.0x, MCell, apgcodes, Lenia, GeoJSON."""
