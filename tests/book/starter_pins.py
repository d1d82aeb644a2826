"""Write the pins of the starter book again: python -m tests.book.starter_pins"""

import shutil
import tempfile
from pathlib import Path

from samebits.book.book import Book
from samebits.book.review import accepting
from samebits.book.starter import scaffold


def write_pins():
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        list(scaffold.write_book(root))
        shutil.rmtree(root / "pins")
        for figure in accepting.accept(Book(root), ["*"], new=False, reason=""):
            shutil.copy(root / f"pins/figures/{figure}.toml", scaffold.TEMPLATE / "pins/figures")
            print(f"wrote the starter's pin of {figure}")


if __name__ == "__main__":
    write_pins()
