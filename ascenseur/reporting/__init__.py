"""Showing results to people, in a terminal, a notebook, a web page or a spreadsheet.

Start with `tables.py`: a result describes itself as tables, and gets all those forms from that.
`pages.py` fills HTML templates and draws their charts, `views.py` tells a position in words, and
`text.py` keeps users' text from being obeyed. `logs.py` and `progress.py` speak during a run.
"""
