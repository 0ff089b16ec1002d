"""Training, serialising and querying the models that predict each algorithm's error."""
