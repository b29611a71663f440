"""The compiled engine, which plays the same rules as `engine/` for thousands of rounds at once.

Start with `layout.py`, which shows how positions are held in arrays, and then `rounds.py`.

    rounds.py, views.py       `RoundBatch` and `ViewBatch`, which the rest of the package uses
    player.py                 what a bot that answers a whole batch must do
    rules.py, kernels.py      the rules as kernels ask them, and the loops that deal and move
    bits.py, draws.py         masks of cards, and keyed random numbers
    unpacking.py, packed.py   from a batch to the `View`s of a plain bot, in its own process
    jit.py                    the decorators `kernel` and `helper`
    kernel_cache.py           compiled kernels on disk; `announcing.py` tells the user of a wait
    numba_internals.py        all that reaches inside numba
    simd/                     arithmetic on sixteen numbers at once
"""
