"""The grader: an HTTP service that replays a submitted scene and checks what is claimed of it."""
