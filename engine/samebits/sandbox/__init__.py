"""Running users' code in a worker process, and recording what its result depends on.

    workers       the caller's side: start a worker, wait for it and stop it
    forkserver    forks workers from a process that has already imported the engine
    messages      what the caller and the worker send each other
    worker_main   the worker's side
    environment   the environment variables that a worker starts with
    permissions   which paths the code may read
    hooks         report each read that Python makes to the recorder
    recorder      refuses a read, or adds it to the trace
    linux         restricts and watches the reads of native code and child processes
    trace         what was read, by content, and whether it has changed since
    places        finds the line of users' code in a stack

This guards against mistakes. It is no defence against hostile code.
"""
