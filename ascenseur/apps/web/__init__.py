"""The apps in a browser: a table with a server, and a score keeper that needs none.

Start at `routes`. A request passes `guard`, reaches a route, and is carried out by the `session`,
which holds the one game. `streams` then pushes to each page the `frames` that its seat may see.

| Module | Holds |
| --- | --- |
| `server` | Listening, and printing the addresses |
| `hosts` | The secret codes, and which devices are the host's |
| `seating`, `table` | Who sits where in a game, and what outlives the game |
| `advice` | Hints, reviews and ratings for the page |
| `refusals` | The causes for which a request is refused |
| `pages` | Packing the JavaScript into one HTML file for each page |

The JavaScript is in `play/` for the table, `keeper/` for the score keeper, and `common/` for both.
Start at each page's `main.js`.
"""
