"""Analyses of a knowledge base: `evaluate`, `meta_dataset`, `winning_rules` and `study`."""
