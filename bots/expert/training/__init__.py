"""What makes the expert's weights. `python -m ascenseur.bots.expert.train` runs it."""
