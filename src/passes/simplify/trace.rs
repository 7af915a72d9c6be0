//! Where a part of a composite comes from.

use smallvec::SmallVec;

use super::{Rewrite, Simplifier};
use crate::base::Id;
use crate::ir::views::{Extract, Insert, Shuffle};
use crate::listing::{Operand, Operands};
use crate::spec::{Decoration, Op};

/// How many instructions a rule looks back through.
pub(super) const LOOK_BACK: usize = 64;

pub(super) type Path = SmallVec<[u32; 4]>;

pub(super) fn extraction(composite: Id, path: &[u32]) -> Rewrite {
    if path.is_empty() {
        return Rewrite::Value(composite);
    }
    Rewrite::Inst(
        Op::CompositeExtract,
        [composite.into()].into_iter().chain(path.iter().map(|&index| Operand::Word(index))).collect(),
    )
}

/// The composite and the path that `value` is extracted from.
pub(super) fn as_extract(cx: &Simplifier, value: Id) -> Option<(Id, Path)> {
    cx.made_as(value).map(|Extract { composite }| (composite, cx.module.rest::<Extract>(value).words().collect()))
}

pub(super) fn type_at(cx: &Simplifier, composite: Id, path: &[u32]) -> Option<Id> {
    path.iter().try_fold(cx.module.type_of(composite), |ty, &index| cx.module.part_type(ty, index))
}

/// Follows the part at `path` of `value` back through whatever only moved it.
pub(super) fn trace(cx: &Simplifier, mut value: Id, mut path: Path) -> (Id, Path) {
    let module = &*cx.module;
    for _ in 0..LOOK_BACK {
        let Some(&index) = path.first() else { break };
        value = cx.tables.inserts.skip(value, index);
        // That a constant is the size of the workgroup says nothing of its parts.
        if !module.is_transparent(value) && !module.has_decoration(value, Decoration::BuiltIn) {
            break;
        }
        let operands = module.operands(value);
        match module.op(value) {
            _ if let Some(Insert { object, composite }) = module.view(value) => {
                let inserted_at = module.rest::<Insert>(value);
                let shared = inserted_at.words().zip(&path).take_while(|(a, b)| a == *b).count();
                if shared == inserted_at.len() {
                    (value, path) = (object, path[shared..].into());
                } else if shared < path.len() {
                    value = composite;
                } else {
                    break;
                }
            }
            // A cooperative matrix is made from one value, and a continued composite from more than it lists.
            Op::CompositeConstruct | Op::ConstantComposite | Op::SpecConstantComposite => {
                match module.part_count(module.type_of(value)) {
                    Some(count) if count as usize == operands.len() && index < count => {
                        (value, path) = (module.arg(value, index as usize), path[1..].into())
                    }
                    Some(_) if module.op(module.type_of(value)) == Op::TypeVector => {
                        let Some(found) = lane_among(cx, operands.ids(), index) else { break };
                        (value, path) = found;
                    }
                    _ => break,
                }
            }
            Op::VectorShuffle => {
                let source = module.rest::<Shuffle>(value).words().nth(index as usize);
                let Some(found) = source.and_then(|source| lane_among(cx, operands.ids(), source)) else {
                    break;
                };
                (value, path) = found;
            }
            Op::CopyLogical
                if let Some([original]) = module.args(value)
                    && type_at(cx, original, &path) == type_at(cx, value, &path) =>
            {
                value = original;
            }
            _ => break,
        }
    }
    (value, path)
}

/// Lane `index` of `parts` laid end to end: the part that has it, and the path there.
fn lane_among(cx: &Simplifier, parts: impl Iterator<Item = Id>, mut index: u32) -> Option<(Id, Path)> {
    for part in parts {
        match cx.module.value_lanes(part)?.count {
            1 if index == 0 => return Some((part, Path::new())),
            len if index < len => return Some((part, Path::from_slice(&[index]))),
            len => index -= len,
        }
    }
    None
}
