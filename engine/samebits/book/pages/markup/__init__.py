"""The processors that find quotes, figures and references in Markdown, and fill them in."""
