"""The dictionaries that `info` gives, which are the objects of `spvasm-opt info --json`."""

from typing import TypedDict


class Declaration(TypedDict):
    """A variable, a parameter or a member."""

    name: str
    type: str
    storage: str | None
    qualifiers: list[str]
    struct: int | None
    """The struct that it is or holds, as an index into the module's `structs`."""


class StageVariable(Declaration):
    """An input or an output."""

    location: int | None
    component: int | None
    built_in: str | None


class Binding(Declaration):
    """A resource."""

    set: int
    binding: int
    kind: str
    count: int | None


class SpecConstant(Declaration):
    """A specialization constant."""

    id: int
    default: str
    default_bits: int


class Member(Declaration):
    """A member of a struct, with its layout in bytes."""

    offset: int | None
    size: int | None
    array_stride: int | None
    matrix_stride: int | None
    row_major: bool


class Struct(TypedDict):
    """A struct that the interface has in it."""

    name: str
    size: int | None
    members: list[Member]


class EntryPoint(TypedDict):
    """An entry point."""

    name: str
    stage: str
    workgroup_size: list[int | None] | None
    workgroup_size_spec_ids: list[int | None] | None
    modes: list[str]
    inputs: list[StageVariable]
    outputs: list[StageVariable]
    parameters: list[Declaration]


class Info(TypedDict):
    """The interface and the costs of a module."""

    file: str
    version: str
    capabilities: list[str]
    extensions: list[str]
    entry_points: list[EntryPoint]
    bindings: list[Binding]
    push_constants: list[Declaration]
    spec_constants: list[SpecConstant]
    others: list[Declaration]
    structs: list[Struct]
    functions: int
    loops: int
    instructions: int
    instructions_by_kind: dict[str, int]
