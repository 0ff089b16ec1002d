"""Document blocks, their text, HTML and JSON renderers, and plots. Imports no result type."""
