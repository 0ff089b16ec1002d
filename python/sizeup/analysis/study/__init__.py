"""`study`: the replication of the published meta-learning study."""
