//! Tells a debugger that inlined code runs on behalf of a call.

use rustc_hash::FxHashMap;

use crate::base::Id;
use crate::ir::views::{DebugLine, ExtInst, Line};
use crate::ir::{Location, Module, Origin};
use crate::listing::Operand::{self, Word};
use crate::spec::{DebugOp, Op};

/// The positions of the optional `DebugInlinedAt` among the operands of a `DebugScope`, and of a `DebugInlinedAt`.
const IN_SCOPE: usize = 3;
const IN_INLINED_AT: usize = 4;

/// The scopes of a callee, as they are at one call.
pub(super) struct InlinedScopes {
    /// The call's `DebugInlinedAt`. A call in no scope has none, and neither then has its callee's code.
    call: Option<Id>,
    locations: FxHashMap<Location, Location>,
    /// The callee's `DebugScope`s and `DebugInlinedAt`s, each with the call added.
    extended: FxHashMap<Id, Id>,
}

impl InlinedScopes {
    pub fn new(module: &mut Module, call: Id) -> Option<Self> {
        let location = module.origin(call).location.filter(|_| module.has_debug_info())?;
        let call = module.scope_at(location).map(|scope| inlined_at(module, scope, location));
        Some(Self { call, locations: FxHashMap::default(), extended: FxHashMap::default() })
    }

    pub fn adopt(&mut self, module: &mut Module, id: Id) {
        let origin = module.origin(id);
        let Some(old) = origin.location else { return };
        let new = self.locations.get(&old).copied().unwrap_or_else(|| {
            let scope = module.scope_at(old).zip(self.call).map(|(scope, call)| self.extend(module, scope, call));
            module.with_scope(old, scope)
        });
        self.locations.insert(old, new);
        module.set_origin(id, Origin { location: Some(new), ..origin });
    }

    /// `scope` may be inlined already; `call` goes at the far end of its chain of calls.
    fn extend(&mut self, module: &mut Module, scope: Id, call: Id) -> Id {
        let link_at = |id| if id == scope { IN_SCOPE } else { IN_INLINED_AT };
        let (mut chain, mut next, mut outer) = (Vec::new(), Some(scope), call);
        while let Some(id) = next.filter(|_| chain.len() < module.id_count()) {
            if let Some(&known) = self.extended.get(&id) {
                outer = known;
                break;
            }
            chain.push(id);
            next = module.operands(id).get(link_at(id)).and_then(|link| link.id());
            next = next.filter(|&link| module.debug_op(link) == Some(DebugOp::DebugInlinedAt));
        }
        for id in chain.into_iter().rev() {
            let operands = [&module.operands(id)[..link_at(id)], &[outer.into()]].concat();
            outer = module.add(Op::ExtInst, module.result_type(id), &operands, Origin::default());
            if id != scope {
                module.append(outer);
            }
            self.extended.insert(id, outer);
        }
        outer
    }
}

fn inlined_at(module: &mut Module, scope: Id, location: Location) -> Id {
    let line = module.line_at(location).and_then(|marker| match module.view(marker) {
        Some(Line { line, .. }) => Some(line),
        None => module.index_value(module.view::<DebugLine>(marker)?.line),
    });
    let takes_ids = module.is_non_semantic(scope);
    let line = if takes_ids { Operand::Id(module.uint_constant(line.unwrap_or(0))) } else { Word(line.unwrap_or(0)) };
    let (set, place) = (module.operands(scope)[0], module.rest::<ExtInst>(scope));
    let operands = [&[set, Word(DebugOp::DebugInlinedAt.word()), line], place].concat();
    module.declare(Op::ExtInst, module.result_type(scope), &operands)
}
