//! Calling a function through an import whose pointer parameters point to other types.
//!
//! LLVM's pointers have no pointee, so a translator has to guess it for a declaration.

use rustc_hash::FxHashMap;

use crate::base::Id;
use crate::edit::rewrite_bodies;
use crate::ir::views::Call;
use crate::ir::{Module, Type};
use crate::listing::Operands;
use crate::spec::Op;

/// Whether two function types differ only in what their parameters point to.
pub fn differ_in_pointees(module: &Module, one: Id, another: Id) -> bool {
    let (Type::Function { result, params }, Type::Function { result: other_result, params: others }) =
        (module.decode_type(one), module.decode_type(another))
    else {
        return false;
    };
    let class = |ty| match module.decode_type(ty) {
        Type::Pointer { class, .. } => Some(class),
        _ => None,
    };
    let fits = |(param, other)| param == other || class(param).is_some() && class(param) == class(other);
    result == other_result && params.len() == others.len() && params.ids().zip(others.ids()).all(fits)
}

/// `signatures` has the function type that the calls of each callee must now suit.
pub fn cast_arguments(module: &mut Module, signatures: &FxHashMap<Id, Id>) {
    module.edit_functions(|module, function| {
        rewrite_bodies(module, function, |module, id, before| {
            if let Some(&signature) = module.view(id).and_then(|Call { callee }| signatures.get(&callee)) {
                before.extend(casts_for(module, id, signature));
            }
        });
        true
    });
}

/// Makes `call` take the casts that it returns.
fn casts_for(module: &mut Module, call: Id, signature: Id) -> Vec<Id> {
    let Type::Function { params, .. } = module.decode_type(signature) else { return Vec::new() };
    let arguments = module.operands(call).ids().zip(0..).skip(1);
    let misfits: Vec<_> =
        arguments.zip(params.ids()).filter(|&((id, _), ty)| module.result_type(id) != Some(ty)).collect();
    let cast = |((argument, index), ty): ((Id, usize), Id)| {
        let cast = module.add(Op::Bitcast, Some(ty), &[argument.into()], module.origin(call));
        module.set_arg(call, index, cast);
        cast
    };
    misfits.into_iter().map(cast).collect()
}
