//! The families that opcodes fall into.

use super::{CORE, Op, OpClass, OperandKind};

/// The parts of a module before its functions, in the order that the specification demands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Section {
    Capabilities,
    Extensions,
    Imports,
    MemoryModel,
    EntryPoints,
    ExecutionModes,
    Sources,
    Names,
    Processes,
    Annotations,
    /// Types, constants, global variables and non-semantic instructions.
    Globals,
}

impl Section {
    pub const ALL: [Self; 11] = [
        Self::Capabilities,
        Self::Extensions,
        Self::Imports,
        Self::MemoryModel,
        Self::EntryPoints,
        Self::ExecutionModes,
        Self::Sources,
        Self::Names,
        Self::Processes,
        Self::Annotations,
        Self::Globals,
    ];
}

impl Op {
    /// The opcode's name in assembly, such as `OpIAdd`.
    pub fn name(self) -> &'static str {
        self.info().name()
    }

    pub(crate) fn from_name(name: &[u8]) -> Option<Self> {
        Self::from_word(CORE.by_name(name)?.number)
    }

    #[inline]
    pub(crate) fn class(self) -> OpClass {
        self.traits().class
    }

    #[inline]
    pub(crate) fn has_type(self) -> bool {
        self.traits().has_type
    }

    #[inline]
    pub(crate) fn has_result(self) -> bool {
        self.traits().has_result
    }

    #[inline]
    pub(crate) fn takes_image_operands(self) -> bool {
        self.traits().takes_image_operands
    }

    /// The kinds of the operands after the type and the result.
    pub(crate) fn operand_kinds(self) -> impl Iterator<Item = OperandKind> {
        let leading = usize::from(self.has_type()) + usize::from(self.has_result());
        self.info().operands()[leading..].iter().map(|operand| operand.kind)
    }

    /// Whether the instruction is complete with so many words after its type and result, and they are all ids.
    #[inline]
    pub(crate) fn takes_only_ids(self, words: usize) -> bool {
        let [least, most] = self.traits().only_ids;
        (least.into()..=most.into()).contains(&words)
    }

    /// The section that holds the instruction when it stands outside a function.
    #[inline]
    pub(crate) fn section(self) -> Section {
        match self {
            Op::Capability | Op::ConditionalCapabilityINTEL => Section::Capabilities,
            Op::Extension | Op::ConditionalExtensionINTEL => Section::Extensions,
            Op::ExtInstImport => Section::Imports,
            Op::MemoryModel | Op::SamplerImageAddressingModeNV => Section::MemoryModel,
            Op::EntryPoint | Op::ConditionalEntryPointINTEL => Section::EntryPoints,
            Op::ExecutionMode | Op::ExecutionModeId => Section::ExecutionModes,
            Op::String | Op::Source | Op::SourceContinued | Op::SourceExtension => Section::Sources,
            Op::Name | Op::MemberName => Section::Names,
            Op::ModuleProcessed => Section::Processes,
            _ if self.class() == OpClass::Annotation => Section::Annotations,
            _ => Section::Globals,
        }
    }

    /// Whether it declares an alias domain or scope. Those stand among the decorations, or first among the globals.
    pub(crate) fn declares_aliasing(self) -> bool {
        matches!(self, Op::AliasDomainDeclINTEL | Op::AliasScopeDeclINTEL | Op::AliasScopeListDeclINTEL)
    }

    /// Whether it declares a type, as `OpTypeForwardPointer` does not.
    #[inline]
    pub(crate) fn is_type(self) -> bool {
        self.traits().is_type
    }

    /// Whether it declares a constant or a specialization constant.
    #[inline]
    pub(crate) fn is_constant(self) -> bool {
        self.traits().is_constant
    }

    #[inline]
    pub(crate) fn is_spec_constant(self) -> bool {
        self.traits().is_spec_constant
    }

    #[inline]
    pub(crate) fn is_variable(self) -> bool {
        matches!(self, Op::Variable | Op::UntypedVariableKHR)
    }

    /// Whether it is an access chain whose base is followed by indexes alone.
    #[inline]
    pub(crate) fn is_access_chain(self) -> bool {
        matches!(self, Op::AccessChain | Op::InBoundsAccessChain)
    }

    /// Whether it holds further operands of the instruction before it.
    #[inline]
    pub(crate) fn is_continuation(self) -> bool {
        matches!(
            self,
            Op::TypeStructContinuedINTEL
                | Op::ConstantCompositeContinuedINTEL
                | Op::SpecConstantCompositeContinuedINTEL
        )
    }

    #[inline]
    pub(crate) fn is_ext_inst(self) -> bool {
        matches!(self, Op::ExtInst | Op::ExtInstWithForwardRefsKHR)
    }

    /// Whether it belongs to the graphs that follow the functions.
    #[inline]
    pub(crate) fn is_graph_part(self) -> bool {
        self.class() == OpClass::Graph && self != Op::GraphConstantARM
    }

    #[inline]
    pub(crate) fn is_merge(self) -> bool {
        matches!(self, Op::SelectionMerge | Op::LoopMerge)
    }

    #[inline]
    pub(crate) fn is_branch(self) -> bool {
        matches!(self, Op::Branch | Op::BranchConditional | Op::Switch)
    }

    #[inline]
    pub(crate) fn is_return(self) -> bool {
        matches!(self, Op::Return | Op::ReturnValue)
    }

    /// Whether it ends a block and the invocation with it.
    #[inline]
    pub(crate) fn is_abort(self) -> bool {
        matches!(
            self,
            Op::Kill
                | Op::TerminateInvocation
                | Op::TerminateRayKHR
                | Op::IgnoreIntersectionKHR
                | Op::EmitMeshTasksEXT
                | Op::AbortKHR
        )
    }

    #[inline]
    pub(crate) fn is_terminator(self) -> bool {
        self.is_branch() || self.is_return() || self.is_abort() || self == Op::Unreachable
    }
}
