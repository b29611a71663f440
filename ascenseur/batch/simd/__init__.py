"""Vector arithmetic for kernels, where numba's own vectorising is not enough.

Start with `lanes.py`, whose values are sixteen numbers that are worked on at once. `dense.py` is an
int8-quantised layer of a neural network. `instructions.py` teaches numba to compile both.

Each operation is written twice: as a Python function, which says what it means and runs where
nothing is compiled, and as a generator of LLVM code. tests/batch/test_lanes.py holds them equal.
"""
