"""Tables, schemas and samples, with value parsing and type inference. No file access."""
