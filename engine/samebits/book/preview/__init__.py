"""The live preview under `mkdocs serve`.

    browser --- server --- supervisor --- renderers --- sandboxed workers

The server is MkDocs's process. It builds pages from the cache alone, so no figure can hold it up.
The supervisor watches the book's files, and hands each figure that the cache lacks to a renderer.
Each is a process, so that a rebuild of the site delays no figure, and any work can be killed.
"""
