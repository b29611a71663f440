"""Lets `python -m ascenseur` stand for the `ascenseur` command."""

from .cli.main import main

main()
