"""`read`, the file format readers, out-of-core scanning and table diagnostics."""
