"""A stored run, which can be resumed, extended and read without its bots.

Start with `folder.py`, which shows the layout. `manifest.py` says what the run is, and `parquet.py`
holds its games.
"""
