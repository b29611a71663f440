"""All that uses numba's private classes and attributes, so that a new numba breaks only this file.

Four things are done here that numba's public interface does not offer:

1. The compiler skips the half of its work that kernels and helpers do not need. Without
   these overrides, a machine's first run takes 12 to 34% longer.
2. The cache is replaced by `kernel_cache.py`. Numba's misses changes to inlined helpers, and a
   write that fails can leave old code under a new name.
3. A kernel can run as plain Python, when the work would be over before a compiler had started.
4. A function can be compiled straight to instructions, for `simd/`. Numba takes tens of
   milliseconds over each use of a helper with new types, and almost none over an instruction.

Compiling the engine and `heuristic` takes 12.1 s of processor time. This is what it took with one
override left out, in one run each on a shared machine, with numba 0.68:

    `_HelperLibrary`                        19.7 s
    `_nrt=False` for helpers                16.5 s
    `_HelperCompiler.define_pipelines`      15.7 s
    `_KernelLibrary._optimize_functions`    14.9 s
    pausing the garbage collector           13.6 s

Loading those kernels from the cache takes 0.18 s. It takes 0.55 s if the whole compiler is imported
first, as numba would do.
"""

import gc
import operator
import pickle
from collections.abc import Callable, Sequence
from pathlib import Path
from types import CodeType
from typing import Any, NamedTuple, Protocol, TypeVar

import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils, serialize
from numba.core.caching import NullCache
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler, CompileResult
from numba.core.dispatcher import Dispatcher
from numba.core.registry import cpu_target
from numba.core.runtime import rtsys
from numba.core.typeconv import Conversion
from numba.core.typed_passes import NopythonRewrites
from numba.core.typing import templates
from numba.core.untyped_passes import InlineClosureLikes
from numba.extending import lower_builtin, overload
from numba.misc.appdirs import AppDirs

F = TypeVar("F", bound=Callable[..., Any])
Signature = tuple[Any, ...]  # the numba types of a kernel's arguments


# 1. A compiler that does less.


class _KernelLibrary(JITCodeLibrary):  # type: ignore[misc]
    """A kernel's LLVM code."""

    def _optimize_functions(self, module: Any) -> None:
        """Skip the passes over each function, since those over the whole kernel repeat them."""
        module.data_layout = self._codegen._data_layout


class _HelperLibrary(_KernelLibrary):
    """A helper's LLVM code. It is only ever inlined, so it is neither optimised nor assembled."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def _get_module_for_linking(self) -> Any:
        """Give the module itself. Numba would copy it, but a helper's original is never run."""
        self._ensure_finalized()
        if self._shared_module is None:
            self._shared_module: Any = self._final_module
            for function in self._final_module.functions:
                if not function.is_declaration:
                    function.linkage = "linkonce_odr"
        return self._shared_module

    def get_pointer_to_function(self, name: str) -> int:
        return 0

    @property
    def codegen(self) -> "_HelperLibrary":
        """Stand in for the code generator, which numba asks for only to call `set_env`."""
        return self

    def set_env(self, name: str, environment: Any) -> None:
        """Do nothing, since `_KernelCompiler` does this once the helper has been inlined."""


class _HelperCompiler(Compiler):  # type: ignore[misc]
    library_class: type[_KernelLibrary] = _HelperLibrary

    def compile_extra(self, function: Any) -> Any:
        codegen = self.state.targetctx.codegen()
        self.state.library = self.library_class(codegen, function.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)

    def define_pipelines(self) -> Any:
        """Leave out the passes for array expressions and inner functions, where there are none."""
        skipped = []
        if self.library_class is _HelperLibrary:
            skipped.append(NopythonRewrites)
        constants = self.state.func_id.code.co_consts
        if not any(isinstance(constant, CodeType) for constant in constants):
            skipped.append(InlineClosureLikes)
        (pipeline,) = super().define_pipelines()
        pipeline.passes = [(step, name) for step, name in pipeline.passes if step not in skipped]
        return [pipeline]


class _KernelCompiler(_HelperCompiler):
    library_class = _KernelLibrary

    def compile_extra(self, function: Any) -> Any:
        was_collecting = gc.isenabled()
        gc.disable()  # it would walk the compiler's growing heap again and again
        try:
            compiled = super().compile_extra(function)
        finally:
            if was_collecting:
                gc.enable()
        # A helper that prints has an environment, which `_HelperLibrary.set_env` left unset.
        for environment in compiled._find_referenced_environments():
            compiled.library.codegen.set_env(environment.env_name, environment)
        return compiled


def inline_in_kernels(name: Callable[..., Any], function: Callable[..., Any]) -> None:
    """Make kernels inline `function` wherever they call `name`."""
    options = {
        "error_model": "numpy",
        "forceinline": True,
        "pipeline_class": _HelperCompiler,
        "no_cfunc_wrapper": True,
        "_nrt": False,  # a helper allocates nothing, so it need count no references to arrays
    }
    overload(name, options, strict=False)(lambda *_, **__: function)


# 2 and 3. The cache, and kernels that run as Python.


class Cache(Protocol):
    """Where one kernel's compiled code is kept."""

    def load(self, signature: Signature) -> Any:
        """Give what `code_from_bytes` gives, or None if the kernel must be compiled."""

    def save(self, signature: Signature, code: Any) -> None:
        """Keep the code that has been compiled after `load` gave None."""

    def release_lock(self) -> None:
        """Let other processes compile the kernel, even if this one failed or was interrupted."""


class _CacheHooks(NullCache):  # type: ignore[misc]
    """An adapter from numba's cache interface to a `Cache`."""

    def __init__(self, cache: Cache) -> None:
        self._cache = cache

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        return self._cache.load(tuple(signature))

    def save_overload(self, signature: Any, code: Any) -> None:
        self._cache.save(tuple(signature), code)


def new_kernel(function: F, cache: Cache, stand_in_for: Callable[[Sequence[Any]], F | None]) -> F:
    """Make a function that is compiled when it is first called.

    Args:
        function: The kernel in Python.
        cache: Where its compiled code is kept.
        stand_in_for: It is given a call's arguments whenever no code has been loaded for their
            types. It gives a function to call this once, or None to load or compile the code.

    Returns:
        Numba's dispatcher for the kernel.
    """
    dispatcher = numba.njit(
        nogil=True, no_cfunc_wrapper=True, error_model="numpy", pipeline_class=_KernelCompiler
    )(function)
    dispatcher._cache = _CacheHooks(cache)
    compile_for_args = dispatcher._compile_for_args

    def code_for(*arguments: Any, **named: Any) -> Any:
        try:
            return stand_in_for(arguments) or compile_for_args(*arguments, **named)
        finally:
            cache.release_lock()

    dispatcher._compile_for_args = code_for
    compiled: F = dispatcher
    return compiled


def signature_of(kernel: Any, arguments: Sequence[Any]) -> Signature:
    """Give the types that a kernel sees in some arguments."""
    return tuple(map(kernel.typeof_pyval, arguments))


def is_kernel(value: object) -> bool:
    """Say whether `value` is a function that numba compiles."""
    return isinstance(value, Dispatcher)


def is_portable(code: Any) -> bool:
    """Say whether compiled code is free of addresses, which mean nothing to another process."""
    return not code.library.has_dynamic_globals and not code.lifted


def code_as_bytes(code: Any) -> bytes:
    """Give compiled code as the contents of a file."""
    return bytes(serialize.dumps(code._reduce()))


def code_from_bytes(data: bytes) -> Any:
    """Load compiled code. Unlike numba's own loading, this does not import the whole compiler."""
    context = cpu_target.target_context
    rtsys.initialize(context)
    return CompileResult._rebuild(context, *pickle.loads(data))


def users_cache_folder() -> Path:
    """Give the folder in which numba caches code that it cannot keep beside the source."""
    return Path(AppDirs(appname="numba", appauthor=False).user_cache_dir)


class Target(NamedTuple):
    """The machine for which code is compiled."""

    system: str
    processor: str
    features: str  # as in "+avx2,-avx512f"

    def has(self, feature: str) -> bool:
        """Say whether the processor has a feature, by LLVM's name for it."""
        return f"+{feature}" in self.features.split(",")


def target() -> Target:
    """Describe the machine for which code is compiled."""
    return Target(*cpu_target.target_context.codegen().magic_tuple())


# 4. Compiling straight to instructions. In this code a `kind` is a numba type, and a `builder` is
# llvmlite's `IRBuilder`.

SAFE_CONVERSION = Conversion.safe
new_variable = cgutils.alloca_once_value
for_range = cgutils.for_range
for_range_slice = cgutils.for_range_slice
is_true = cgutils.is_true
unpack_tuple = cgutils.unpack_tuple


def lower(
    function: Callable[..., Any],
    typer: Callable[..., Any],
    generate: Callable[..., Any],
    operand_kind: Any,
) -> None:
    """Make kernels replace each call of a function by generated code.

    Args:
        function: A Python function, or one of the `operator` module's.
        typer: Given the kinds of the arguments, it gives the kind of the result and then those to
            which the arguments are converted. It refuses a call by giving None for any of them,
            or None alone.
        generate: It is called as `generate(context, builder, signature, values)`.
        operand_kind: The kind for which an operator is defined. Its other uses are left to numba.
    """

    class Template(templates.AbstractTemplate):  # type: ignore[misc]
        key = staticmethod(function)

        def generic(self, kinds: Any, named: Any) -> Any:
            typed = None if named else typer(*kinds)
            if not typed or None in typed:
                return None
            return templates.signature(*typed)

    templates.infer_global(function, types.Function(Template))
    is_operator = function.__module__ == operator.add.__module__
    lower_builtin(function, types.VarArg(operand_kind if is_operator else types.Any))(generate)


def call(builder: Any, name: str, result_type: Any, *values: Any) -> Any:
    """Generate a call of one of LLVM's own functions."""
    function_type = ir.FunctionType(result_type, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, function_type, name), values)


class ArrayCode:
    """An array that generated code reads or writes."""

    def __init__(self, context: Any, builder: Any, kind: Any, value: Any) -> None:
        self.kind = kind
        self._context = context
        self._builder = builder
        self._array = context.make_array(kind)(context, builder, value)

    @property
    def data(self) -> Any:
        """A pointer to its first element."""
        return self._array.data

    def length(self, axis: int) -> Any:
        """Give its length along an axis."""
        return self._builder.extract_value(self._array.shape, axis)

    def pointer(self, indexes: Sequence[Any], to: Any) -> Any:
        """Give a pointer to a value of the LLVM type `to` that starts at `array[indexes]`."""
        checks = self._context.enable_boundscheck
        start = cgutils.get_item_pointer(
            self._context, self._builder, self.kind, self._array, indexes, boundscheck=checks
        )
        return self._builder.bitcast(start, to.as_pointer())

    def load(self, indexes: Sequence[Any], as_type: Any) -> Any:
        """Read a value of an LLVM type that starts at `array[indexes]`, however it is aligned."""
        return self._builder.load(self.pointer(indexes, as_type), align=1)

    def check_flat_index(self, index: Any) -> None:
        """Check an index into the flattened array, if bounds checks are on."""
        if self._context.enable_boundscheck:
            cgutils.do_boundscheck(self._context, self._builder, index, self._array.nitems)
