"""`table/` in a browser, and a score keeper that needs no server."""
