"""`write_report`, and text and JSON output, for any result."""
