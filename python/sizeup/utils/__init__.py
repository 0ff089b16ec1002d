"""Errors, argument checks, threads, array types, digests and atomic file writes."""
