"""A game among people and bots, for any front end. Nothing here asks or prints.

Start at `match.Match`, which takes a person's move, lets the bots answer, and saves each step as a
`saved_game.SavedGame`. `saved_bots` says which bots of a saved game may run unasked.

`review` gives hints and finds mistakes, `seat_rating` tells skill from luck, and `replay` goes
through a finished game.
"""
