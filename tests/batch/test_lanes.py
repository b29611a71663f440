"""What kernels compile straight to instructions, held equal to the same code run as Python."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from llvmlite import binding as llvm

from ascenseur.batch.bits import byte, in_byte, pick
from ascenseur.batch.simd.lanes import (
    at_least,
    at_most,
    gather,
    in_lanes,
    lanes_at,
    masked,
    products_above,
    products_below,
    set_lanes,
    square_root,
    sum_of,
    sums_above,
)
from ascenseur.botkit import beats, kernel, lowest_bit, popcount

pytestmark = pytest.mark.kernels


@kernel
def _mixed(words, reals, table, results):
    word, real = lanes_at(words, 0), lanes_at(reals, 0)
    count, is_odd = popcount(word), word & 1 == 1
    set_lanes(
        results,
        0,
        (
            count / (real + 2.0),
            lowest_bit(word),
            byte(word, 7),
            in_byte(count, 1),
            -count * 0.1,
            pick(is_odd, real, 3),
            is_odd + (count > 30),
            ~is_odd | (real < 0.5),
            square_root(real),
            at_most(at_least(real, 0.2), 0.7),
            masked(real, 0b1011),
            gather(table, count),
            sums_above(real),
            products_above(real),
            products_below(real),
            sum_of(real),
            popcount(beats(count & 31, in_lanes(1))),
        ),
    )


def test_lanes_give_the_same_bits_compiled_or_not():
    rng = np.random.default_rng(0)
    given = (
        rng.integers(-(2**63), 2**63, (1, 16)),
        rng.random((1, 16), np.float32),
        rng.random(65, np.float32),
    )
    compiled, plain = np.zeros((2, 17, 16), np.float32)
    _mixed(*given, compiled)
    _mixed.py_func(*given, plain)
    assert (compiled == plain).all()
    assert compiled[0] == pytest.approx(
        [(int(w) % 2**64).bit_count() for w in given[0][0]] / (given[1][0] + 2)
    )
    assert compiled[12] == pytest.approx(given[1].sum() - given[1].cumsum(), abs=1e-5)


LAYER = """
import numpy as np
from ascenseur.batch.simd.dense import Layer
from ascenseur.batch.simd.dense import apply_layer
from ascenseur.botkit import kernel

@kernel
def through(layer, inputs, clipped, reals):
    apply_layer(layer, 13, inputs, clipped, 8)
    apply_layer(layer, 13, inputs, reals, 0)

rng = np.random.default_rng(0)
matrix, inputs = rng.integers(-127, 128, (44, 64)), rng.integers(0, 256, (16, 50)).astype(np.uint8)
matrix[:, 0], inputs[0] = -127, 255  # which would overflow a sum of pairs in 16 bits
inputs[4:] //= 2
inputs[4], inputs[8, 42:44] = 128, (130, 129)  # pairs on either side of that limit
inputs[12, 40:42] = 130, 129  # and the other pair of a four
layer = Layer.of(matrix, rng.random(64) / 300, rng.random(64) * 100)
clipped, reals = np.zeros((16, 72), np.uint8), np.zeros((16, 64), np.float32)
through(layer, inputs, clipped, reals)
exact = (inputs[:, :44] @ matrix).astype(np.float32) * layer.scale + layer.bias
assert (reals == exact).all() and (clipped[:, 8:] == exact.clip(0, 255) // 1).all()
assert not clipped[:, :8].any()
"""


# Each way of writing a layer, with the features that it needs and an instruction that shows it.
PATHS = {
    "vnni": ("avx512f avx512bw avx512vl avx512vnni", "vpdpbusd"),
    "avx2": ("avx2", "pmadd.ub.sw"),
    "plain": ("", ""),
}


@pytest.mark.parametrize("path", PATHS)
def test_a_layer_is_exact_on_any_processor(path):
    features, instruction = PATHS[path]
    if not all(llvm.get_host_cpu_features().get(each) for each in features.split()):
        pytest.skip(f"this processor cannot run the {path} path")
    processor = {
        "NUMBA_CPU_NAME": "generic",
        "NUMBA_CPU_FEATURES": ",".join(f"+{each}" for each in features.split()),
    }
    Path("layer.py").write_text(LAYER + "print(*through.inspect_llvm().values())")
    code = subprocess.check_output(
        [sys.executable, "layer.py"], env=os.environ | processor, text=True
    )
    assert {name for _, name in PATHS.values() if name in code} == {instruction, ""}
