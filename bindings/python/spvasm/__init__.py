"""Optimize, validate, link and review SPIR-V.

A module is given as assembly text, as the bytes of a text or a binary, or as a `pathlib.Path` to either. A `str` is
never a file's name. The functions release the GIL, so a pool of threads uses all cores.
"""

import json
import os
import shlex
import warnings
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Literal, TypeAlias, Unpack, cast, overload

from . import _native
from ._types import CheckOptions, Equivalence, Error, Message, OptimizerWarning
from .interface import Info

__all__ = [
    "CheckOptions",
    "Equivalence",
    "Error",
    "Info",
    "Message",
    "OptimizerWarning",
    "Source",
    "assemble",
    "check",
    "diff",
    "disassemble",
    "equiv",
    "info",
    "link",
    "optimize",
    "show",
]
__version__ = _native.VERSION

Source: TypeAlias = str | bytes | bytearray | memoryview | os.PathLike[str]


def _input(module: Source, name: str = "module") -> tuple[str, bytes]:
    """What messages call a module, and its contents."""
    if isinstance(module, os.PathLike):
        return os.fsencode(module).decode(errors="replace"), Path(module).read_bytes()
    if isinstance(module, str):
        return f"<{name}>", module.encode(errors="surrogateescape")
    return f"<{name}>", memoryview(module).tobytes()


@overload
def optimize(module: Source, *flags: str | Iterable[str], text: Literal[False] = False) -> bytes: ...
@overload
def optimize(module: Source, *flags: str | Iterable[str], text: Literal[True]) -> str: ...
@overload
def optimize(module: Source, *flags: str | Iterable[str], text: bool) -> bytes | str: ...
def optimize(module: Source, *flags: str | Iterable[str], text: bool = False) -> bytes | str:
    """Gives the binary that the command writes, or with `text` its assembly, which keeps names and comments.

    A string of flags is split as by a shell, and the items of a list are taken as they are. No pass flag means `-O`.
    What is left undone is an `OptimizerWarning`.
    """
    words = [word for group in flags for word in (shlex.split(group) if isinstance(group, str) else group)]
    result, messages = _native.optimize(_input(module), words, text)
    for message in messages:
        warnings.warn(OptimizerWarning(Message(**message)), stacklevel=2)
    return result.decode() if text else result


def assemble(module: Source, *, target_env: str | None = None) -> bytes:
    """Gives the binary that `spvasm-opt as` writes. Only the syntax is checked."""
    return _native.assemble(_input(module), target_env)


def disassemble(module: Source, *, names: Literal["stable", "spirv-dis"] = "stable") -> str:
    """Gives the text that `spvasm-opt dis` prints: with stable names, or the very text of `spirv-dis`."""
    if names not in ("stable", "spirv-dis"):
        raise ValueError(f"names must be 'stable' or 'spirv-dis', not {names!r}")
    # Only `spirv-dis` leaves bytes that are not UTF-8 in a string. This way they assemble again.
    return _native.disassemble(_input(module), names == "spirv-dis").decode(errors="surrogateescape")


def check(module: Source, *, target_env: str | None = None, **options: Unpack[CheckOptions]) -> None:
    """Raises an `Error` with each violation, unless the module is valid."""
    _native.check(_input(module), target_env, options)


def link(
    modules: Iterable[Source],
    *,
    target_env: str | None = None,
    create_library: bool = False,
    allow_partial_linkage: bool = False,
    allow_pointer_mismatch: bool = False,
    use_highest_version: bool = False,
) -> bytes:
    """Joins modules into one binary, in which each import is replaced by the export of its name."""
    if isinstance(modules, str | bytes):
        raise TypeError("link() takes a list of modules")
    inputs = [_input(module, f"modules[{index}]") for index, module in enumerate(modules)]
    return _native.link(
        inputs, target_env, create_library, allow_partial_linkage, allow_pointer_mismatch, use_highest_version
    )


def diff(old: Source, new: Source, *, ignore_debug: bool = False, context: int = 3) -> str:
    """Gives a unified diff, which is empty if the modules differ only in their ids and the order of declarations."""
    return _native.diff(_input(old, "old"), _input(new, "new"), ignore_debug, context)


def show(module: Source) -> str:
    """Gives the module as pseudo-code."""
    return _native.show(_input(module))


def info(module: Source) -> Info:
    """Gives the entry points, resources, layouts and instruction counts."""
    return cast(Info, json.loads(_native.info(_input(module))))


def equiv(
    old: Source,
    new: Source,
    *,
    prove: bool = False,
    buffers: Mapping[tuple[int, int], Sequence[int]] | None = None,
    push_constants: Sequence[int] | None = None,
    spec_constants: Mapping[int, int] | None = None,
) -> Equivalence:
    """Proves or tests that `new` computes what `old` does. With `prove`, only a proof counts.

    Every input is free, but for the words of the `buffers` (by set and binding) and of the `push_constants`, and the
    bits of the `spec_constants` (by id).
    """
    verdict, summary, remarks, inputs = _native.equiv(
        _input(old, "old"), _input(new, "new"), prove, dict(buffers or {}), push_constants, dict(spec_constants or {})
    )
    return Equivalence(verdict, summary, tuple(Message(**remark) for remark in remarks), tuple(inputs))
