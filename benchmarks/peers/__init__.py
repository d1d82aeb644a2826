"""The other side of each benchmark: programs that drive a peer, and rules written in numpy."""
