"""Numba's compiler, less the work that kernels and helpers do not need, which is half of it.

It overrides numba's internals. Without it, a machine's first run takes 12 to 34% longer.
"""

import gc
from types import CodeType
from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.typed_passes import NopythonRewrites
from numba.core.untyped_passes import InlineClosureLikes


class _KernelCode(JITCodeLibrary):  # type: ignore[misc]
    def _optimize_functions(self, module: Any) -> None:
        """The passes over the whole kernel do this anyway."""
        module.data_layout = self._codegen._data_layout


class _HelperCode(_KernelCode):
    """Only ever inlined, so it is neither optimised nor turned into machine code by itself."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def _get_module_for_linking(self) -> Any:
        """Numba would make a copy to keep its own unchanged, which nothing here runs."""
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
    def codegen(self) -> "_HelperCode":
        return self  # it is asked for only to call this, which the kernel does later:

    def set_env(self, name: str, environment: Any) -> None:
        pass


class HelperCompiler(Compiler):  # type: ignore[misc]
    code: type[_KernelCode] = _HelperCode

    def compile_extra(self, function: Any) -> Any:
        self.state.library = self.code(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)

    def define_pipelines(self) -> Any:
        """Without the passes for array expressions and inner functions, where there are none."""
        (pipeline,) = super().define_pipelines()
        idle = [NopythonRewrites] if self.code is _HelperCode else []
        if not any(isinstance(each, CodeType) for each in self.state.func_id.code.co_consts):
            idle.append(InlineClosureLikes)
        pipeline.passes = [each for each in pipeline.passes if each[0] not in idle]
        return [pipeline]


class KernelCompiler(HelperCompiler):
    code = _KernelCode

    def compile_extra(self, function: Any) -> Any:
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
