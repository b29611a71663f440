"""Keeping the score of a game that is played with real cards. Nothing here asks or prints.

Start at `scorebook.Scorebook`, which scores a game live. A book is a list of `changes`, and
`scored_game` applies them to find where the game stands. The finished rounds make a `sheet.Sheet`,
which has the totals and the winners. `spreadsheets` reads such a sheet from a file, or writes one.
"""
