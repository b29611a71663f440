"""Reading and writing users' files.

Start with `files.py`, which reads text as people save it and never leaves half a file. `formats.py`
has the version check that every stored format shares, `settings.py` turns rules into plain data and
back, and `records.py` is the format for whole games.
"""
