"""Worker processes, time and memory limits, and Dask. Runs any callable."""
