"""What the functions take, give and raise."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypedDict


@dataclass(frozen=True)
class Message:
    """One error or warning. What does not apply is None."""

    text: str
    """What it says, without the place."""
    file: str | None
    line: int | None
    """In text, from 1."""
    column: int | None
    """In text, from 1."""
    word: int | None
    """In a binary, the index of the instruction's first word."""
    rule: str | None
    """The id of the validator's rule, such as `memory.load`."""
    vuid: str | None
    help: str | None
    rendered: str
    """As the command prints it, with the lines at fault."""

    def __str__(self) -> str:
        return self.rendered


class Error(Exception):
    """A module or a flag is wrong. `message`, `line` and `rule` are those of the first of the `messages`."""

    def __init__(self, kind: str, messages: Sequence[Message]) -> None:
        # With these as its arguments it can be pickled, and so leave a process pool.
        super().__init__(kind, messages)
        self.kind = kind
        """The step that failed: read, flags, check, optimize, link or write."""
        self.messages = tuple(messages)
        self.message = messages[0].text
        self.line = messages[0].line
        self.rule = messages[0].rule

    def __str__(self) -> str:
        return "\n\n".join(map(str, self.messages))


class OptimizerWarning(UserWarning):
    """The optimizer has left something undone. Its one argument is a `Message`."""


@dataclass(frozen=True)
class Equivalence:
    """The answer of `equiv`. It is true if the modules are proved or tested to compute the same."""

    verdict: Literal["proved", "tested", "different", "undecided"]
    summary: str
    """What differs, or why nothing could be told."""
    remarks: tuple[Message, ...]
    """The places that the summary is about."""
    inputs: tuple[str, ...]
    """The inputs on which the modules differ, a line each."""

    def __bool__(self) -> bool:
        return self.verdict in ("proved", "tested")


class CheckOptions(TypedDict, total=False):
    """The flags of `spvasm-opt check`. A layout is a size and an alignment."""

    pedantic: bool
    scalar_block_layout: bool
    relax_block_layout: bool
    uniform_buffer_standard_layout: bool
    workgroup_scalar_block_layout: bool
    skip_block_layout: bool
    relax_logical_pointer: bool
    relax_struct_store: bool
    before_hlsl_legalization: bool
    allow_localsizeid: bool
    allow_offset_texture_operand: bool
    allow_vulkan_32_bit_bitwise: bool
    buffer_descriptor_layout: tuple[int, int]
    image_descriptor_layout: tuple[int, int]
    sampler_descriptor_layout: tuple[int, int]
    tensor_descriptor_layout: tuple[int, int]
    max_struct_members: int
    max_struct_depth: int
    max_local_variables: int
    max_global_variables: int
    max_switch_branches: int
    max_function_args: int
    max_control_flow_nesting_depth: int
    max_access_chain_indexes: int
    max_id_bound: int
