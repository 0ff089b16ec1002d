"""One module for each file format, and their shared parts. `formats` selects the reader."""
