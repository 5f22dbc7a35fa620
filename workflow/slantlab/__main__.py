"""`python -m slantlab`."""

from slantlab.cli import main

main(prog_name="slantlab")
