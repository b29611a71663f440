"""At the table: score sheets, a game in the terminal, and replays."""
