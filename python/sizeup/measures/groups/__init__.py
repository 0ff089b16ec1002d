"""The declared measures, one module for each group."""
