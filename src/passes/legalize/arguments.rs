//! Passing a variable to a function in place of an access chain, which logical addressing does not allow there.

use crate::base::Id;
use crate::ir::{Module, Origin};
use crate::spec::{Op, StorageClass};

/// The part is copied in before the call and out after it, as for an `inout` parameter in the source.
pub fn copy_chain_arguments(module: &mut Module) -> bool {
    module.edit_functions(|module, function| {
        let mut variables = Vec::new();
        for block in function.blocks.values_mut() {
            for id in std::mem::take(&mut block.body) {
                let (origin, pairs) = (module.origin(id).helper(), swap_arguments(module, id));
                block.body.extend(pairs.iter().flat_map(|&(chain, variable)| copy(module, chain, variable, origin)));
                block.body.push(id);
                block.body.extend(pairs.iter().flat_map(|&(chain, variable)| copy(module, variable, chain, origin)));
                variables.extend(pairs.iter().map(|pair| pair.1));
            }
        }
        function.declare_locals(module, variables.iter().copied());
        !variables.is_empty()
    })
}

/// If `id` is a call, has it pass a new variable for each chain into a local. Returns the chains with their variables.
fn swap_arguments(module: &mut Module, id: Id) -> Vec<(Id, Id)> {
    let mut pairs = Vec::new();
    let count = if module.op(id) == Op::FunctionCall { module.operands(id).len() } else { 0 };
    for at in 1..count {
        let chain = module.arg(id, at);
        let is_local =
            module.op(chain).is_access_chain() && module.storage_class(chain) == Some(StorageClass::Function);
        if let Some(ty) = module.pointee(chain).filter(|_| is_local) {
            let variable = module.new_local(ty, None);
            // Of several equal pointer types, the parameter takes only one.
            module.set_type(variable, module.type_of(chain));
            module.set_arg(id, at, variable);
            pairs.push((chain, variable));
        }
    }
    pairs
}

fn copy(module: &mut Module, from: Id, to: Id, origin: Origin) -> [Id; 2] {
    let value = module.add(Op::Load, module.pointee(from), &[from.into()], origin);
    [value, module.new_store(to, value, origin)]
}
