"""Readers of transactions: one basket of items in each row."""
