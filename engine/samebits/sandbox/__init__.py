"""Running users' code in a worker process, and learning what its result depends on.

This guards against mistakes. It is no defence against hostile code.
"""
