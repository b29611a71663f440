"""What kernels compile straight to instructions, held equal to the same code run as Python."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from llvmlite import binding as llvm

from ascenseur import botkit as kit

pytestmark = pytest.mark.kernels


@kit.kernel
def _mixed(words, reals, table, results):
    word, real = kit.lanes_at(words, 0), kit.lanes_at(reals, 0)
    count, is_odd = kit.popcount(word), word & 1 == 1
    kit.set_lanes(
        results,
        0,
        (
            count / (real + 2.0),
            kit.lowest_bit(word),
            kit.byte(word, 7),
            kit.in_byte(count, 1),
            -count * 0.1,
            kit.pick(is_odd, real, 3),
            is_odd + (count > 30),
            ~is_odd | (real < 0.5),
            kit.square_root(real),
            kit.at_most(kit.at_least(real, 0.2), 0.7),
            kit.masked(real, 0b1011),
            kit.gather(table, count),
            kit.sums_above(real),
            kit.products_above(real),
            kit.products_below(real),
            kit.sum_of(real),
            kit.popcount(kit.beats(count & 31, kit.in_lanes(1))),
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
from ascenseur import botkit as kit

@kit.kernel
def through(layer, inputs, clipped, reals):
    kit.apply_layer(layer, 13, inputs, clipped, 8)
    kit.apply_layer(layer, 13, inputs, reals, 0)

rng = np.random.default_rng(0)
matrix, inputs = rng.integers(-127, 128, (44, 64)), rng.integers(0, 256, (16, 50)).astype(np.uint8)
matrix[:, 0], inputs[0] = -127, 255  # which would overflow a sum of pairs in 16 bits
inputs[4:] //= 2
inputs[4], inputs[8, 42:44] = 128, (130, 129)  # pairs on either side of that limit
inputs[12, 40:42] = 130, 129  # and the other pair of a four
layer = kit.Layer.of(matrix, rng.random(64) / 300, rng.random(64) * 100)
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
