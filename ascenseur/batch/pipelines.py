"""Numba's compiler, less the work that kernels and helpers do not need, which is half of it."""

import gc
from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _KernelCode(JITCodeLibrary):  # type: ignore[misc]
    def _optimize_functions(self, module: Any) -> None:
        """The passes over the whole kernel do this anyway."""
        module.data_layout = self._codegen._data_layout


class _HelperCode(_KernelCode):
    """Only ever inlined, so it is neither optimised nor turned into machine code by itself."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        return 0

    @property
    def codegen(self) -> "_HelperCode":
        return self  # it is asked for only to call this, which the kernel does later:

    def set_env(self, name: str, environment: Any) -> None:
        pass


class KernelCompiler(Compiler):  # type: ignore[misc]
    code = _KernelCode

    def compile_extra(self, function: Any) -> Any:
        self.state.library = self.code(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        was_collecting = gc.isenabled()
        gc.disable()  # it would walk the compiler's growing heap again and again
        try:
            compiled = super().compile_extra(function)
        finally:
            if was_collecting:
                gc.enable()
        for environment in compiled._find_referenced_environments():  # a helper's, if it prints
            compiled.library.codegen.set_env(environment.env_name, environment)
        return compiled


class HelperCompiler(KernelCompiler):
    code = _HelperCode
