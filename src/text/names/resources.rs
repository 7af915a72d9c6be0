//! Names for the resources that have none: where the application finds them, which outlasts a change of their contents.

use rustc_hash::{FxHashMap, FxHashSet};

use super::table::Names;
use crate::base::Id;
use crate::listing::{Listing, Operand, Operands};
use crate::spec::{Decoration, Op, StorageClass};

/// A name for each such variable that has no `given` one, and for its block.
pub fn names(listing: &Listing, given: &Names) -> FxHashMap<Id, String> {
    let mut names = FxHashMap::default();
    let mut numbers = FxHashMap::default();
    let mut blocks = FxHashSet::default();
    // The block that each type is, holds as an array, or points to.
    let mut block_of = FxHashMap::default();
    for inst in listing.insts.iter().take_while(|inst| inst.op != Op::Function) {
        match (inst.op, inst.result, listing.operands(inst)) {
            (Op::Decorate, _, &[Operand::Id(target), Operand::Word(decoration), ref rest @ ..]) => {
                match (Decoration::from_word(decoration), rest) {
                    (Some(Decoration::Block | Decoration::BufferBlock), _) => _ = blocks.insert(target),
                    (Some(decoration), &[Operand::Word(number)]) => _ = numbers.insert((target, decoration), number),
                    _ => {}
                }
            }
            (Op::TypeStruct, Some(id), _) if blocks.contains(&id) => _ = block_of.insert(id, id),
            (Op::TypeArray | Op::TypeRuntimeArray | Op::TypePointer, Some(id), operands) => {
                let block = operands.ids().next().and_then(|part| block_of.get(&part).copied());
                block_of.extend(block.map(|block| (id, block)));
            }
            (op, Some(id), &[Operand::Word(class), ..]) if op.is_variable() && !given.has(id) => {
                let number = |decoration| numbers.get(&(id, decoration)).copied();
                let Some(name) = StorageClass::from_word(class).and_then(|class| address(class, number)) else {
                    continue;
                };
                if let Some(&block) = inst.ty.and_then(|ty| block_of.get(&ty)) {
                    names.entry(block).or_insert_with(|| format!("_struct_{name}"));
                }
                names.insert(id, name);
            }
            _ => {}
        }
    }
    names
}

fn address(class: StorageClass, number: impl Fn(Decoration) -> Option<u32>) -> Option<String> {
    if let Some(binding) = number(Decoration::Binding) {
        return Some(format!("set{}_binding{binding}", number(Decoration::DescriptorSet).unwrap_or(0)));
    }
    let mut name = format!("{class:?}").to_ascii_lowercase();
    let Some(location) = number(Decoration::Location) else {
        // An entry point has one of each, so they need no address.
        return matches!(class, StorageClass::PushConstant | StorageClass::ShaderRecordBufferKHR).then_some(name);
    };
    name += &format!("_loc{location}");
    for (decoration, word) in [(Decoration::Component, "component"), (Decoration::Index, "index")] {
        name.extend(number(decoration).filter(|&number| number != 0).map(|number| format!("_{word}{number}")));
    }
    Some(name)
}
