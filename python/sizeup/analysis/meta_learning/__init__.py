"""`meta_dataset`: a user's own meta-model on a knowledge base."""
