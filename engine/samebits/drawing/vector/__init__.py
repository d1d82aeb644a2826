"""Writing a canvas as SVG or PDF."""
