"""`samebits audit`: finding out why a scene does not give the same result each time."""
