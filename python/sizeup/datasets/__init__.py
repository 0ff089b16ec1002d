"""Collections of tables, manifests, OpenML and the Friedman generator."""
