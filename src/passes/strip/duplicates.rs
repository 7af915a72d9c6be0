//! Merging declarations that say the same.

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::base::{Id, Scratch};
use crate::ir::views::{ForwardPointer, MemberName};
use crate::ir::{Module, Type};
use crate::listing::Operand;
use crate::spec::{Decoration, Op, Section, StorageClass};

/// Each round looks through one more pointer. Recursive types that have not settled after this many stay apart.
const MOST_ROUNDS: usize = 64;

/// Which globals are merged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Merged {
    Types,
    Constants,
    /// Constants, and the types that have no members to lose the names of.
    AllButStructs,
    /// Types, constants and built-in variables: all that two modules may both declare.
    All,
}

/// Merges the globals that `merged` picks, and drops the capabilities, imports, names and the like that repeat.
pub fn remove_duplicates(module: &mut Module, merged: Merged) -> bool {
    let mut changed = merge_globals(module, merged);
    for section in [Section::Capabilities, Section::Extensions, Section::Imports, Section::Annotations] {
        changed |= drop_repeats(module, section, |op| op != Op::DecorationGroup);
    }
    if merged == Merged::All {
        // Each name moves to the survivor, which may have none of its own.
        module.section(Section::Names).to_vec().into_iter().for_each(|name| module.resolve_args(name));
    }
    let mut named = FxHashSet::default();
    changed
        | module.retain(Section::Names, |module, id| {
            named.insert((module.target_of(id), module.view(id).map(|MemberName { member, .. }| member)))
        })
}

/// Keeps the first of the instructions of `section` that are the same word for word, among those that `may_go`.
pub fn drop_repeats(module: &mut Module, section: Section, may_go: impl Fn(Op) -> bool) -> bool {
    module.edit_section(section, |module, ids| {
        let (len, mut firsts) = (ids.len(), FxHashMap::default());
        ids.retain(|&id| {
            let words = Words::from_slice(module.operands(id));
            let first = if may_go(module.op(id)) { *firsts.entry((module.op(id), words)).or_insert(id) } else { id };
            if first != id {
                module.replace_global(id, first);
            }
            first == id
        });
        ids.len() < len
    })
}

/// Replaces each global that `merged` picks by the first one that equals it, decorations included.
pub fn merge_globals(module: &mut Module, merged: Merged) -> bool {
    let firsts = Classes::of(module, merged);
    let is_duplicate = |&(id, first): &(Id, Id)| id != first && merged.picks(module.op(id));
    let duplicates: Vec<_> = module.globals().iter().map(|&id| (id, firsts.first(id))).filter(is_duplicate).collect();
    if duplicates.is_empty() {
        return false;
    }
    duplicates.into_iter().for_each(|(id, first)| module.replace_global(id, first));
    let mut declared = Scratch::default();
    module.retain(Section::Globals, |module, id| match module.op(id) {
        _ if let Some(ForwardPointer { pointer, .. }) = module.view(id) => declared.mark(module.resolve(pointer)),
        Op::TypePointer if !module.is_replaced(id) => {
            declared.mark(id);
            true
        }
        _ => !module.is_replaced(id),
    });
    if merged != Merged::Constants {
        module.edit_functions(|module, function| {
            function.body().for_each(|id| turn_into_copy(module, id));
            true
        });
    }
    true
}

/// A conversion needs two different types.
fn turn_into_copy(module: &mut Module, id: Id) {
    if matches!(module.op(id), Op::CopyLogical | Op::Bitcast)
        && let Some([value]) = module.args(id)
    {
        let type_of = |id| module.result_type(id).map(|ty| module.resolve(ty));
        if module.result_type(id) != module.result_type(value) && type_of(id) == type_of(value) {
            module.rewrite(id, Op::CopyObject, &[value.into()]);
        }
    }
}

impl Merged {
    fn picks(self, op: Op) -> bool {
        let is_value = op.is_constant() || op == Op::Undef;
        match self {
            Self::Types => op.is_type(),
            // Only these types may be declared twice, and any other may become a duplicate through its constants.
            Self::Constants => {
                let may_repeat = matches!(op, Op::TypeStruct | Op::TypeArray | Op::TypeRuntimeArray | Op::TypePointer);
                is_value || op.is_type() && !may_repeat
            }
            Self::AllButStructs => is_value || op.is_type() && op != Op::TypeStruct,
            Self::All => is_value || op.is_type() || op == Op::Variable,
        }
    }

    /// Arrays are the same if their lengths are, so constants are compared even where they are not merged.
    fn compares(self, op: Op) -> bool {
        self.picks(op) || op.is_constant()
    }
}

type Words = SmallVec<[Operand; 4]>;

/// All that tells a global from the others.
#[derive(PartialEq, Eq, Hash)]
struct Signature {
    op: Op,
    ty: Option<Id>,
    operands: Words,
    decorations: Vec<(Option<u32>, Decoration, Words)>,
}

/// For each global, the first one that equals it.
///
/// Types can be recursive through pointers. Such pointers start out as all the same, and each round tells apart those
/// whose pointees differed in the round before, until a round finds no new difference.
#[derive(Default)]
struct Classes {
    firsts: Scratch<Id>,
    /// What the last round found for the pointers that may close a cycle.
    assumed: FxHashMap<Id, Id>,
}

impl Classes {
    fn of(module: &Module, merged: Merged) -> Self {
        let pointers = if merged.picks(Op::TypePointer) { recursive_pointers(module) } else { Vec::new() };
        let assumed = pointers.iter().map(|&pointer| (pointer, pointers[0])).collect();
        let mut classes = Self { assumed, ..Self::default() };
        for _ in 0..MOST_ROUNDS {
            classes.compare(module, merged);
            if pointers.iter().all(|&pointer| classes.assumed[&pointer] == classes.first(pointer)) {
                return classes;
            }
            classes.assumed = pointers.iter().map(|&pointer| (pointer, classes.first(pointer))).collect();
        }
        classes.assumed.clear();
        classes.compare(module, merged);
        classes
    }

    fn first(&self, id: Id) -> Id {
        self.firsts.get(id).unwrap_or(id)
    }

    fn compare(&mut self, module: &Module, merged: Merged) {
        self.firsts.clear();
        let globals = module.globals();
        let mut seen = FxHashMap::with_capacity_and_hasher(globals.len(), FxBuildHasher);
        for (at, &id) in globals.iter().enumerate() {
            let is_whole = globals.get(at + 1).is_none_or(|&next| !module.op(next).is_continuation());
            if merged.compares(module.op(id)) && is_whole && !has_identity(module, id) {
                let first = *seen.entry(self.signature(module, id)).or_insert(id);
                if first != id {
                    self.firsts.insert(id, first);
                }
            }
        }
    }

    fn signature(&self, module: &Module, id: Id) -> Signature {
        let class = |id| self.assumed.get(&id).copied().unwrap_or_else(|| self.first(id));
        let words =
            |operands: &[Operand]| operands.iter().map(|&word| word.id().map_or(word, |id| class(id).into())).collect();
        let mut decorations: Vec<_> =
            module.decorations(id).map(|found| (found.member, found.kind, words(found.operands))).collect();
        decorations.sort_unstable();
        decorations.dedup();
        let (op, ty) = (module.op(id), module.result_type(id).map(class));
        Signature { op, ty, operands: words(module.operands(id)), decorations }
    }
}

/// The pointer types of the storage classes in which some pointer is declared forward. One module may declare forward
/// what another does not need to.
fn recursive_pointers(module: &Module) -> Vec<Id> {
    let globals = || module.globals().iter().copied();
    let classes: FxHashSet<_> =
        globals().filter_map(|id| module.view(id)).map(|ForwardPointer { class, .. }| class).collect();
    let is_recursive = |&ty: &Id| matches!(module.decode_type(ty), Type::Pointer { class, pointee: Some(_) } if classes.contains(&class));
    globals().filter(is_recursive).collect()
}

/// Whether `id` differs even from a global with the same words and decorations.
fn has_identity(module: &Module, id: Id) -> bool {
    match module.op(id) {
        Op::SpecConstant | Op::SpecConstantTrue | Op::SpecConstantFalse => {
            !module.has_decoration(id, Decoration::SpecId)
        }
        Op::Variable => {
            module.storage_class(id) != Some(StorageClass::Input) || !module.has_decoration(id, Decoration::BuiltIn)
        }
        _ => false,
    }
}
