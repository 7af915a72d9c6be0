from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypeAlias

__all__ = ["VERSION", "assemble", "check", "diff", "disassemble", "equiv", "info", "link", "main", "optimize", "show"]

_Input: TypeAlias = tuple[str, bytes]
_Fields: TypeAlias = dict[str, Any]

VERSION: str

def optimize(input: _Input, flags: Sequence[str], as_text: bool) -> tuple[bytes, list[_Fields]]: ...
def assemble(input: _Input, target_env: str | None) -> bytes: ...
def disassemble(input: _Input, as_spirv_dis: bool) -> bytes: ...
def check(input: _Input, target_env: str | None, options: Mapping[str, object]) -> None: ...
def link(
    inputs: Sequence[_Input],
    target_env: str | None,
    create_library: bool,
    allow_partial_linkage: bool,
    allow_pointer_mismatch: bool,
    use_highest_version: bool,
) -> bytes: ...
def diff(old: _Input, new: _Input, ignore_debug: bool, context: int) -> str: ...
def show(input: _Input) -> str: ...
def info(input: _Input) -> str: ...
def equiv(
    old: _Input,
    new: _Input,
    prove: bool,
    buffers: dict[tuple[int, int], Sequence[int]],
    push_constants: Sequence[int] | None,
    spec_constants: dict[int, int],
) -> tuple[Literal["proved", "tested", "different", "undecided"], str, list[_Fields], list[str]]: ...
def main(args: Sequence[str]) -> int: ...
