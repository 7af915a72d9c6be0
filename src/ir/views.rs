//! Typed views of instructions, in place of operands by position.
//!
//! `module.view::<Store>(id)` is `None` unless `id` is such an instruction and has the operands, so it is safe on a
//! module that has not been validated. A view holds the leading operands; [`Module::rest`] gives those after them.

mod synchronization;

use smallvec::SmallVec;
pub use synchronization::*;

use super::Module;
use crate::base::Id;
use crate::listing::{Operand, Operands};
use crate::spec::{
    AddressingModel, DebugOp, Decoration, Dim, ExecutionMode, ExecutionModel, FunctionControl, Glsl, LoopControl, Op,
    SelectionControl, StorageClass,
};

pub trait View: Copy {
    /// How many operands it holds.
    const LEN: usize;

    fn read(module: &Module, id: Id) -> Option<Self>;

    fn operands(self) -> SmallVec<[Operand; 6]>;
}

/// What one operand is read as.
pub trait Field: Sized {
    fn read(operand: Operand) -> Option<Self>;

    fn operand(self) -> Operand;
}

impl Field for Id {
    #[inline]
    fn read(operand: Operand) -> Option<Self> {
        operand.id()
    }

    fn operand(self) -> Operand {
        Operand::Id(self)
    }
}

macro_rules! literal_fields {
    ($($ty:ty: $from_word:expr,)+) => {$(
        impl Field for $ty {
            #[inline]
            fn read(operand: Operand) -> Option<Self> {
                operand.word().and_then($from_word)
            }

            fn operand(self) -> Operand {
                Operand::Word(self.into())
            }
        }
    )+};
}

literal_fields! {
    u32: Some,
    AddressingModel: AddressingModel::from_word,
    DebugOp: DebugOp::from_word,
    Decoration: Decoration::from_word,
    Dim: Dim::from_word,
    ExecutionMode: ExecutionMode::from_word,
    ExecutionModel: ExecutionModel::from_word,
    Op: Op::from_word,
    StorageClass: StorageClass::from_word,
    FunctionControl: |word| Some(FunctionControl(word)),
    LoopControl: |word| Some(LoopControl(word)),
    SelectionControl: |word| Some(SelectionControl(word)),
}

/// Declares views, each with the opcodes that it applies to and its leading operands in order.
macro_rules! views {
    ($($(#[$doc:meta])* $name:ident: $($op:ident)|+ $(if $test:path)? { $($field:ident: $ty:ty),+ })+) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub struct $name {
            $(pub $field: $ty,)+
        }

        impl $crate::ir::views::View for $name {
            const LEN: usize = [$(stringify!($field)),+].len();

            #[inline]
            fn read(module: &$crate::ir::Module, id: $crate::base::Id) -> Option<Self> {
                if !(matches!(module.op(id), $($crate::spec::Op::$op)|+) $(&& $test(module, id))?) {
                    return None;
                }
                let &[$($field,)+ ..] = module.operands(id) else { return None };
                Some(Self { $($field: $crate::ir::views::Field::read($field)?,)+ })
            }

            fn operands(self) -> smallvec::SmallVec<[$crate::listing::Operand; 6]> {
                smallvec::smallvec![$($crate::ir::views::Field::operand(self.$field)),+]
            }
        }
    )+};
}

pub(crate) use views;

views! {
    MemoryModel: MemoryModel { addressing: AddressingModel }
    /// The rest is its name and its interface.
    EntryPoint: EntryPoint { model: ExecutionModel, function: Id }
    /// The rest is the mode's operands.
    Mode: ExecutionMode | ExecutionModeId { function: Id, mode: ExecutionMode }
    /// The rest is the text.
    Name: Name { target: Id }
    /// The rest is the text.
    MemberName: MemberName { target: Id, member: u32 }
    /// The rest is the decoration's operands.
    Decorate: Decorate | DecorateId | DecorateString { target: Id, kind: Decoration }
    /// The rest is the decoration's operands.
    MemberDecorate: MemberDecorate | MemberDecorateIdEXT | MemberDecorateString {
        target: Id, member: u32, kind: Decoration
    }
    ImageType: TypeImage { texel: Id, dim: Dim, depth: u32, arrayed: u32, multisampled: u32, sampled: u32 }
    ForwardPointer: TypeForwardPointer { pointer: Id, class: StorageClass }
    /// The rest is the operands of `op`.
    SpecConstantOp: SpecConstantOp { op: Op }
    FunctionHeader: Function { control: FunctionControl, signature: Id }

    /// See also [`Module::initializer`].
    Variable: Variable | UntypedVariableKHR { class: StorageClass }
    /// The rest is the memory operands.
    Load: Load { pointer: Id }
    /// The rest is the memory operands.
    Store: Store { pointer: Id, value: Id }
    /// The rest is the memory operands.
    CopyMemory: CopyMemory { target: Id, source: Id }
    /// The rest is the indexes.
    AccessChain: AccessChain | InBoundsAccessChain { base: Id }
    /// The rest is the indexes after `element`, which steps over whole pointees.
    PtrAccessChain: PtrAccessChain | InBoundsPtrAccessChain { base: Id, element: Id }

    /// `image` is a pointer. The rest is the coordinate and the sample.
    TexelPointer: ImageTexelPointer { image: Id }

    CopyObject: CopyObject { value: Id }
    /// The rest is the path.
    Extract: CompositeExtract { composite: Id }
    /// The rest is the path.
    Insert: CompositeInsert { object: Id, composite: Id }
    /// The rest is the components, numbered through `first` and then `second`.
    Shuffle: VectorShuffle { first: Id, second: Id }
    Select: Select { condition: Id, yes: Id, no: Id }
    /// The rest is the arguments.
    Call: FunctionCall { callee: Id }
    /// The rest is the instruction's own operands.
    ExtInst: ExtInst | ExtInstWithForwardRefsKHR { set: Id, number: u32 }
    Interpolate: ExtInst if is_interpolation { set: Id, number: u32, interpolant: Id }

    Branch: Branch { target: Id }
    /// The rest is the weights.
    BranchConditional: BranchConditional { condition: Id, yes: Id, no: Id }
    /// See also [`Module::cases`].
    Switch: Switch { selector: Id, default: Id }
    ReturnValue: ReturnValue { value: Id }
    SelectionMerge: SelectionMerge { merge: Id, control: SelectionControl }
    /// The rest is the parameters of `control`.
    LoopMerge: LoopMerge { merge: Id, continue_target: Id, control: LoopControl }

    Line: Line { file: Id, line: u32 }
    DebugLine: ExtInst if is_debug_line { set: Id, op: DebugOp, source: Id, line: Id }
    /// A `DebugDeclare`, whose `value` is a pointer, or a `DebugValue`. The rest is an expression and indexes.
    DebugVariable: ExtInst if is_debug_variable { set: Id, op: DebugOp, variable: Id, value: Id }
}

fn is_interpolation(module: &Module, id: Id) -> bool {
    matches!(
        module.glsl_op(id),
        Some(Glsl::InterpolateAtCentroid | Glsl::InterpolateAtSample | Glsl::InterpolateAtOffset)
    )
}

fn is_debug_line(module: &Module, id: Id) -> bool {
    module.debug_op(id) == Some(DebugOp::DebugLine)
}

fn is_debug_variable(module: &Module, id: Id) -> bool {
    matches!(module.debug_op(id), Some(DebugOp::DebugDeclare | DebugOp::DebugValue))
}

impl Module {
    #[inline]
    pub fn view<V: View>(&self, id: Id) -> Option<V> {
        V::read(self, id)
    }

    /// The operands of `id` after those of the view `V`, which it must have.
    #[inline]
    pub fn rest<V: View>(&self, id: Id) -> &[Operand] {
        &self.operands(id)[V::LEN..]
    }

    pub fn set_rest<V: View>(&mut self, id: Id, rest: &[Operand]) {
        let operands: SmallVec<[Operand; 8]> = self.operands(id)[..V::LEN].iter().chain(rest).copied().collect();
        self.set_operands(id, &operands);
    }

    /// Lets `change` set the fields of `id`, if it has that view.
    pub fn update<V: View>(&mut self, id: Id, change: impl FnOnce(&mut V)) {
        if let Some(mut view) = self.view::<V>(id) {
            change(&mut view);
            self.operands_mut(id)[..V::LEN].copy_from_slice(&view.operands());
        }
    }

    /// The first `N` operands of `id`, if they are ids: those of an arithmetic instruction, for one.
    #[inline]
    pub fn args<const N: usize>(&self, id: Id) -> Option<[Id; N]> {
        let operands = self.operands(id).first_chunk::<N>()?;
        let mut args = [id; N];
        for (arg, operand) in args.iter_mut().zip(operands) {
            *arg = operand.id()?;
        }
        Some(args)
    }

    pub fn initializer(&self, variable: Id) -> Option<Id> {
        self.view::<Variable>(variable)?;
        // An untyped variable first names the type of its data.
        let skipped = usize::from(self.op(variable) == Op::UntypedVariableKHR);
        self.rest::<Variable>(variable).ids().nth(skipped)
    }

    /// The type that a variable holds.
    pub fn data_type(&self, variable: Id) -> Option<Id> {
        match self.op(variable) {
            Op::UntypedVariableKHR => self.operands(variable).ids().next(),
            _ => self.pointee(variable),
        }
    }

    /// What a name or an annotation is about.
    pub fn target_of(&self, annotation: Id) -> Option<Id> {
        self.operands(annotation).first()?.id()
    }
}
