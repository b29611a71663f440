"""`table` in a terminal. It only asks and draws."""
