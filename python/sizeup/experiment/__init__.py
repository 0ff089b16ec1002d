"""`benchmark` and `profile_many`: planning jobs, running them and storing their records."""
