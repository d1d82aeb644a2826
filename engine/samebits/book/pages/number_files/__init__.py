"""figures/numbers.tex and numbers.json, which hold what a page could quote."""
