"""Every use of numba's private interfaces. Check each of them when numba is upgraded.

`Dispatcher._cache`, `CompileResult._reduce` and `._rebuild`, `has_dynamic_globals`, `serialize`
    To store machine code ourselves. numba's cache goes by one file's path and time, has no
    checksum, and loads all that compiling needs before it reads, which is a third of a short run.
`Dispatcher.compile` (wrapped) and `global_compiler_lock`
    So that of many processes one compiles a kernel, and the others wait for it.
The options `_nrt` and `no_cfunc_wrapper`
    To leave out reference counts, which every slice would pay for, and a wrapper that none calls.
`Compiler.state`, `JITCodeLibrary` (subclassed) and `CompileResult._find_referenced_environments`
    To optimise a kernel and its helpers once, together. numba would optimise each helper and make
    machine code of it, and then do both again in each function above it, which doubles the time.
`cpu_target` and `Codegen.magic_tuple`
    To generate code for the same processor as numba does, whatever its settings say.
`NamedTuple.instance_class` and `.fields`
    To tell named tuples apart by their numba types.
`Context.make_array` and `StarArgTuple`
    To reach an array's memory from an intrinsic, and to give an intrinsic any count of arguments.
`Context.call_conv`, `Context.fndesc` and `cgutils.do_boundscheck` (replaced)
    In checked mode only, to raise an IndexError that names the compiled function.

llvmlite is used only through `llvmlite.ir` and `llvmlite.binding`, which are public. Our pointers
are opaque, but for the two calls of `as_pointer` where llvmlite still needs a typed one.
"""

import pickle  # noqa: TID251 (numba's format for machine code, which runs in any case)
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any, cast

from numba import types
from numba.core import cgutils, serialize
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler, CompileResult
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target

from samebits.base import checksums
from samebits.base.errors import name_os_errors
from samebits.base.locks import lock_if_possible


class _KernelLibrary(JITCodeLibrary):  # type: ignore[misc]
    """LLVM IR that is optimised only as a whole, once its helpers have been linked in."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout


class _HelperLibrary(_KernelLibrary):
    """LLVM IR that only compiled code calls. It is left as it is, for its callers to link in."""

    codegen = SimpleNamespace(set_env=lambda *_: None)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, _: str) -> int:
        self._ensure_finalized()
        return 0


class _Compiler(Compiler):  # type: ignore[misc]
    """numba's usual passes, writing into one of the libraries above."""

    def compile_extra(self, function: Callable[..., Any]) -> Any:
        codegen = self.state.targetctx.codegen()
        if self.state.flags.no_cpython_wrapper:
            self.state.library = _HelperLibrary(codegen, function.__qualname__)
            return super().compile_extra(function)
        self.state.library = _KernelLibrary(codegen, function.__qualname__)
        self.state.library.enable_object_caching()
        result = super().compile_extra(function)
        for environment in result._find_referenced_environments():  # which a helper's print needs
            codegen.set_env(environment.env_name, environment)
        return result


OPTIONS = {"_nrt": False, "no_cfunc_wrapper": True, "pipeline_class": _Compiler}
star_args = types.StarArgTuple.from_types
"""The one numba type of an intrinsic's `*args`, from the list of their types."""


def target() -> tuple[str, str, str]:
    """The triple, processor name and features that numba compiles for, as LLVM spells them."""
    return cast(tuple[str, str, str], cpu_target.target_context.codegen().magic_tuple())


def tuple_class(kind: Any) -> Any:
    """The Python class of a named tuple, from its numba type."""
    return kind.instance_class


def describe(kind: Any) -> str:
    """A numba type, or a tuple of them, as text. Named tuples show their module and fields."""
    if not isinstance(kind, tuple | types.BaseTuple):
        return str(kind)
    names = (tuple_class(kind), kind.fields) if hasattr(kind, "fields") else ""
    return f"{names}({', '.join(map(describe, kind))})"


def cache_on_disk(dispatcher: Any, path_for: Callable[[Any], Path]) -> None:
    """Keep a jitted function's code at `path_for(argument types)`, and lock it while compiling."""
    load_or_compile, cache = dispatcher.compile, dispatcher._cache

    def load(signature: Any, context: Any) -> Any:
        data = checksums.read(path_for(signature))
        return CompileResult._rebuild(context, *pickle.loads(data)) if data else None

    def save(signature: Any, result: Any) -> None:
        assert not result.library.has_dynamic_globals, "the code holds addresses of this process"
        checksums.write(path_for(signature), serialize.dumps(result._reduce()))

    def locked(signature: Any) -> Any:
        """numba's lock comes first, as it does when one kernel compiles another that it calls.

        Ours only saves work, since code is written by rename.
        """
        if (path := path_for(signature)).exists():
            return load_or_compile(signature)
        lock = lock_if_possible(path.with_suffix(".lock"))
        with name_os_errors(path.parent), global_compiler_lock, lock:
            return load_or_compile(signature)

    cache.load_overload, cache.save_overload, dispatcher.compile = load, save, locked


def after_compiling(dispatcher: Any, report: Callable[[str, str], None]) -> None:
    """Call `report(LLVM IR, assembly)` when an uncached function is compiled, before it runs."""
    dispatcher._cache.save_overload = lambda signature, _: report(
        dispatcher.inspect_llvm(signature), dispatcher.inspect_asm(signature)
    )


def array_memory(context: Any, builder: Any, kind: Any, array: Any) -> tuple[Any, Any]:
    """A pointer to an array's first item, and its count of items, as LLVM values."""
    fields = context.make_array(kind)(context, builder, array)
    return fields.data, fields.nitems


def check_range(context: Any, builder: Any, index: Any, limit: Any, access: str) -> None:
    """Emit code that raises IndexError unless 0 <= index < limit. `access` is for the message."""
    function = f"{context.fndesc.modname}.{context.fndesc.qualname}"
    below = builder.icmp_signed("<", index, index.type(0))
    with builder.if_then(builder.or_(below, builder.icmp_signed(">=", index, limit)), False):
        message = f"{function}: {access} is out of bounds"
        context.call_conv.return_user_exc(builder, IndexError, (message,))


def name_functions_in_index_errors() -> None:
    """Make numba's `boundscheck` say where an index was out of bounds."""
    cgutils.do_boundscheck = lambda context, builder, index, size, axis=0: check_range(
        context, builder, index, size, f"an index on axis {axis}"
    )
