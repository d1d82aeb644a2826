"""Files that are made because a page links to them: downloads and thumbnails."""
