//! For each value that is a copy of memory that the shader is given, where that is. The types may differ in layout.

use rustc_hash::FxHashMap;

use super::locals::Path;
use crate::base::Id;
use crate::ir::Module;
use crate::ir::views::{Extract, Load};
use crate::listing::{Operand, Operands};
use crate::meaning::{Meaning, Motion};
use crate::spec::{Op, StorageClass};

#[derive(Clone)]
pub struct Original {
    pub path: Path,
    /// The load, if it read a buffer that can change.
    pub unstable_since: Option<Id>,
}

#[derive(Default)]
pub struct Originals(FxHashMap<Id, Original>);

impl Originals {
    pub fn of(&self, value: Id) -> Option<&Original> {
        self.0.get(&value)
    }

    pub fn note(&mut self, module: &Module, meaning: &Meaning, id: Id) {
        let first = || self.of(module.operands(id).ids().next()?);
        let with_path = |from: &Original, path| Some(Original { path, ..*from });
        let original = match module.op(id) {
            _ if !module.is_transparent(id) => None,
            Op::Load => loaded(module, meaning, id),
            Op::CopyObject | Op::CopyLogical => first().cloned(),
            Op::CompositeExtract => {
                first().and_then(|whole| with_path(whole, whole.path.join(module.rest::<Extract>(id))?))
            }
            Op::CompositeConstruct => first().and_then(|part| with_path(part, self.reassembled(module, id, part)?)),
            _ => None,
        };
        self.0.extend(original.map(|original| (id, original)));
    }

    /// The whole that `construct` puts together again, part for part.
    fn reassembled(&self, module: &Module, construct: Id, first: &Original) -> Option<Path> {
        let whole = Path { base: first.path.base, indexes: first.path.indexes.split_last()?.1.to_vec() };
        let (ty, original_type) = (module.type_of(construct), whole.pointee(module)?);
        let is_alike = module.op(ty) == module.op(original_type)
            && module.part_count(original_type) == Some(module.operands(construct).len() as u32);
        let is_in_place = |(part, index)| {
            let from_same_load = self.of(part).filter(|part| part.unstable_since == first.unstable_since);
            from_same_load.map(|part| &part.path) == whole.join(&[Operand::Word(index)]).as_ref()
        };
        (is_alike && module.operands(construct).ids().zip(0..).all(is_in_place)).then_some(whole)
    }
}

fn loaded(module: &Module, meaning: &Meaning, load: Id) -> Option<Original> {
    let Load { pointer } = module.view(load)?;
    let is_constant = meaning.reads_constant_memory(module, load);
    let is_buffer = matches!(module.storage_class(pointer)?, StorageClass::StorageBuffer | StorageClass::Uniform);
    ((is_constant || is_buffer) && meaning.may_move(module, load, Motion::Reindex))
        .then(|| Original { path: Path::to(pointer), unstable_since: (!is_constant).then_some(load) })
}
