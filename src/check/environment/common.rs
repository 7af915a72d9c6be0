//! What several topics ask about variables, types and entry points.

use crate::analysis::CallGraph;
use crate::base::limits;
use crate::check::frame::*;
use crate::spec::{BuiltIn, ExecutionMode, Scope};

/// A VUID of the section "Standalone SPIR-V Validation", by its end.
macro_rules! standalone {
    ($end:literal) => {
        concat!("VUID-StandaloneSpirv-", $end)
    };
}
pub(super) use standalone;

/// A typed or an untyped variable.
#[derive(Clone, Copy)]
pub struct Variable {
    pub id: Id,
    pub class: StorageClass,
    /// The type that it holds, which an untyped variable may leave open.
    pub data: Option<Id>,
}

impl Variable {
    pub fn is_input_or_output(self) -> bool {
        matches!(self.class, StorageClass::Input | StorageClass::Output)
    }
}

/// The variable that `id` is, if it is a sound one.
pub fn variable(cx: &Context, id: Id) -> Option<Variable> {
    if !cx.op_of(id).is_variable() || cx.facts[id].role != Role::Value {
        return None;
    }
    Some(Variable { id, class: cx.module.storage_class(id)?, data: cx.module.data_type(id) })
}

/// The variables that `entry` lists.
pub fn listed(cx: &Context, entry: &EntryPoint) -> impl Iterator<Item = Variable> {
    entry.interface(cx.module).filter_map(|id| variable(cx, id))
}

/// The inputs and outputs among `variables`, for a rule that looks at each of their members. They end where they
/// have more members than any device has room for, so that many variables of one large block are not quadratic.
pub fn stage_data(cx: &Context, variables: impl Iterator<Item = Variable>) -> impl Iterator<Item = Variable> {
    const MOST_MEMBERS: usize = 1 << 17;
    let mut members = 0;
    variables.filter(|variable| variable.is_input_or_output()).take_while(move |variable| {
        members += variable.data.map_or(0, |data| cx.module.operands(cx.without_arrays(data)).len());
        members <= MOST_MEMBERS
    })
}

/// The pointer that `pointer` is computed from in one step.
pub fn base_of(cx: &Context, pointer: Id) -> Option<Id> {
    let position = match cx.op_of(pointer) {
        Op::AccessChain | Op::InBoundsAccessChain | Op::PtrAccessChain | Op::InBoundsPtrAccessChain => 0,
        Op::CopyObject => 0,
        Op::UntypedAccessChainKHR | Op::UntypedInBoundsAccessChainKHR => 1,
        Op::UntypedPtrAccessChainKHR | Op::UntypedInBoundsPtrAccessChainKHR => 1,
        _ => return None,
    };
    cx.module.operands(pointer).ids().nth(position)
}

/// The variable that `pointer` plainly points into. The search is short, so that a long chain of copies stays linear.
pub fn root_of(cx: &Context, pointer: Id) -> Option<Variable> {
    let path = std::iter::successors(Some(pointer), |&id| base_of(cx, id));
    variable(cx, path.take(limits::TYPE_DEPTH as usize).last()?)
}

/// The element type of `ty`, if that is an array.
pub fn element_of(cx: &Context, ty: Id) -> Option<Id> {
    match cx.module.decode_type(ty) {
        Type::Array { element, .. } | Type::RuntimeArray { element } => Some(element),
        _ => None,
    }
}

/// One of the resources that a variable of type `ty` holds, be it one or an array.
pub fn one_of(cx: &Context, ty: Id) -> Id {
    element_of(cx, ty).unwrap_or(ty)
}

/// The built-in that `id` itself is.
pub fn built_in_of(cx: &Context, id: Id) -> Option<BuiltIn> {
    BuiltIn::from_word(cx.module.decoration_word(id, Decoration::BuiltIn)?)
}

/// The operands of an execution mode of `entry`, and the instruction that sets it.
pub fn mode_operands<'m>(cx: &Context<'m>, entry: &EntryPoint, wanted: ExecutionMode) -> Option<(Id, &'m [Operand])> {
    let &(_, id) = entry.modes.iter().find(|&&(mode, _)| mode == wanted)?;
    Some((id, cx.module.operands(id).get(2..)?))
}

/// The scope that a constant names.
pub fn scope_of(cx: &Context, id: Id) -> Option<Scope> {
    Scope::from_word(cx.module.index_value(id)?)
}

/// No entry point may reach a cycle of calls.
pub fn no_recursion(cx: &Context, report: &mut Report) {
    let graph = CallGraph::new(cx.module);
    let (_, cycle) = graph.callees_first(cx.entry_points.iter().filter_map(|entry| graph.function(entry.function)));
    report.each(cycle, |_| fail!("the environment does not allow recursion"));
}
