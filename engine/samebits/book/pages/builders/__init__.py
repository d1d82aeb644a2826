"""What the Markdown extension needs from each program that builds a site."""
