"""The `ascenseur` command, a thin layer over the library.

Start with `main.py`, which lists the commands by job. Each job has a module, in which a command is
a function whose annotations are its options. A command imports the library only once it is run, so
that `--help` stays quick.
"""
