"""`python -m sizeup`."""

from sizeup.cli import main

main()
