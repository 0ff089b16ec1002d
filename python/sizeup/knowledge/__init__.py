"""The SQLite knowledge base: schema, records, reader, writer and the shipped file."""
