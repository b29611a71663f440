"""Showing results to people, in a terminal, a notebook, a web page or a spreadsheet.

Start with `tables.py`: a result describes itself as tables, and gets all those forms from that.
`pages.py` fills HTML templates and draws their charts, `views.py` tells a position in words, and
`text.py` escapes users' text, so that no terminal or spreadsheet acts on it. `logs.py` and
`progress.py` print during a run.
"""
