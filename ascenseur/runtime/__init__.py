"""Where bots and games run: a process for each user's bot, and workers for the games.

Start with `client.py`. Its `BotPool` gives out a `BotClient` for each bot, and that is the one way
to ask a bot for moves. A user's bot answers from a process of its own:

    client.py -> bot_process.py -> (pipes: protocol.py) -> server.py -> seated_bot.py -> the bot

`watchdog.py` holds that process to its limits, by reading its `heartbeat.py`. On Linux it comes
from `fork_server.py`. An entrant from a league's folder is a stranger's code, so it plays from a
private copy of its files (`submissions.py`), confined by the kernel (`sandbox.py`).

`workers.py` spreads a job's tasks over the cores, and `cluster.py` over a Dask cluster. A
measurement such as a rating gets its workers from `crew.py`, and `rehearsal.py` shares out the
compiling of a machine's first run.
"""
