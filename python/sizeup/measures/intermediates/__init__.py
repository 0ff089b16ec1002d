"""Results that several measures share, computed once for each table."""
