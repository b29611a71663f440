"""Finding bots, and seating any kind of bot at either engine."""
