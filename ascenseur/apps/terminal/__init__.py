"""The apps in a terminal. These modules only ask and draw.

`play` is a game against bots, `keeper` keeps the score of a real game, and `replay` steps through a
recorded one. `screen` draws cards and positions for them, and `prompts` asks the questions.
"""
