"""Has LLVM optimise each piece of code once.

Numba would optimise every function and make machine code of it, and then do both again inside
each caller, at every depth of calls. Here that is done only for the functions that Python calls.
"""

from typing import Any

import llvmlite.binding as llvm
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _EntryLibrary(JITCodeLibrary):
    """A function that Python calls, with a copy of all that it calls."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            # Once a callee is private, LLVM may drop the many array fields that it never reads.
            if function.linkage == llvm.Linkage.linkonce_odr:
                function.linkage = llvm.Linkage.internal
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)


class _InternalLibrary(_EntryLibrary):
    """Holds unoptimised code for its callers to copy, and has no machine code."""

    _final_module: Any

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if not function.is_declaration and function.linkage == llvm.Linkage.external:
                function.linkage = llvm.Linkage.linkonce_odr  # two callers may bring the same copy
        self._shared_module = self._final_module
        # Numba writes to these variables when it loads a function, so they must exist.
        kept = [str(v) for v in self._final_module.global_variables if "NumbaEnv" in v.name]
        self._final_module = llvm.parse_assembly("\n".join(kept))


class OptimiseOnce(Compiler):
    def compile_extra(self, function: Any) -> Any:
        state = self.state
        library = _InternalLibrary if state.flags.no_cpython_wrapper else _EntryLibrary
        state.library = library(state.targetctx.codegen(), function.__qualname__)
        state.library.enable_object_caching()
        return super().compile_extra(function)
