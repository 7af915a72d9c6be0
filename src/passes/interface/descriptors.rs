//! Splitting arrays and structs of descriptors into one variable for each part.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::base::{Diagnostic, Id, Scratch, limits};
use crate::edit::{descriptions, flatten_decorations};
use crate::ir::views::{AccessChain, Load, MemberName, Name};
use crate::ir::{Module, Type};
use crate::listing::{Operand, Operands};
use crate::meaning::Meaning;
use crate::passes::memory::narrow_loads;
use crate::spec::{Decoration, OnSplit, Op, Section, StorageClass};

/// Which aggregates of descriptors are split.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aggregates {
    Arrays,
    Structs,
    Both,
}

/// Each round takes one level off every variable. Only the parts that are accessed get a variable.
pub fn split_descriptors(module: &mut Module, aggregates: Aggregates, meaning: &Meaning) -> Result<bool, Diagnostic> {
    let mut changed = false;
    for _ in 0..limits::TYPE_DEPTH {
        let wholes = module.globals().iter().copied().filter(|&id| aggregates.picks(module, id));
        let mut round = Round { parts: wholes.map(|id| (id, BTreeMap::new())).collect() };
        if round.parts.is_empty() {
            break;
        }
        round.run(module, meaning)?;
        module.tidy();
        changed = true;
    }
    Ok(changed)
}

impl Aggregates {
    fn picks(self, module: &Module, id: Id) -> bool {
        let is_bound = module.op(id) == Op::Variable
            && module.has_decoration(id, Decoration::DescriptorSet)
            && module.has_decoration(id, Decoration::Binding);
        let Some(ty) = module.pointee(id).filter(|&ty| is_bound && module.part_count(ty).is_some()) else {
            return false;
        };
        match module.op(ty) {
            // The structs in an array get variables only if the array is split too.
            Op::TypeArray => self != Self::Structs || holds_descriptors(module, module.innermost_element(ty)),
            Op::TypeStruct => self != Self::Arrays && holds_descriptors(module, ty),
            _ => false,
        }
    }
}

/// Whether a struct holds the data of one descriptor, and is not a set of descriptors. Only data has offsets.
fn is_buffer(module: &Module, ty: Id) -> bool {
    module.decorations(ty).any(|found| found.kind == Decoration::Offset)
}

fn holds_descriptors(module: &Module, ty: Id) -> bool {
    module.op(ty) == Op::TypeStruct && !is_buffer(module, ty)
}

struct Round {
    /// For each variable that is split, the variables of its parts by index.
    parts: FxHashMap<Id, BTreeMap<u32, Id>>,
}

impl Round {
    fn run(&mut self, module: &mut Module, meaning: &Meaning) -> Result<(), Diagnostic> {
        flatten_decorations(module);
        narrow_loads(module, meaning, |module, load, _| {
            module.view(load).is_some_and(|Load { pointer }| self.parts.contains_key(&pointer))
        });
        descriptions::forget(module, |id| self.parts.contains_key(&id));
        for (chain, index) in self.chains(module)? {
            self.redirect(module, chain, index);
        }
        module.edit_functions(|module, function| {
            module.resolve_function(function);
            true
        });
        let wholes: Vec<Id> = module.globals().iter().copied().filter(|id| self.parts.contains_key(id)).collect();
        let counts = BindingCounts::of(module);
        wholes.iter().try_for_each(|&whole| self.decorate_parts(module, whole, &counts))?;
        self.name_parts(module);
        self.list_parts(module);
        module.retain(Section::Globals, |_, id| !self.parts.contains_key(&id));
        Ok(())
    }

    /// Every use of the variables, each with the part that it selects.
    fn chains(&self, module: &Module) -> Result<Vec<(Id, u32)>, Diagnostic> {
        let mut uses = Vec::new();
        module.for_each_inst(|id| {
            let op = module.op(id);
            // The target of a decoration is no use, but an id among its operands is.
            let skipped = usize::from(op.section() == Section::Annotations);
            if !matches!(op.section(), Section::Names | Section::EntryPoints) {
                let wholes = module.operands(id).ids().skip(skipped).filter(|arg| self.parts.contains_key(arg));
                uses.extend(wholes.map(|whole| (id, whole)));
            }
        });
        let selected = |(id, whole)| {
            // Unrolling leaves indexes past the end where they never run. Any element will do for those.
            let last = module.pointee(whole).and_then(|ty| module.part_count(ty)?.checked_sub(1));
            let index = module.first_index(id).zip(last).map(|(index, last)| index.min(last));
            index.map(|index| (id, index)).ok_or_else(|| {
                let message = format!("the descriptors of {} cannot be split", module.describe(whole));
                let help = "each use must select one part by a constant index";
                Diagnostic::error(message).at(module.place(id)).with_help(help)
            })
        };
        uses.into_iter().map(selected).collect()
    }

    fn redirect(&mut self, module: &mut Module, chain: Id, index: u32) {
        let Some(AccessChain { base: whole }) = module.view(chain) else { return };
        let rest = module.rest::<AccessChain>(chain)[1..].to_vec();
        let part = *self.parts.entry(whole).or_default().entry(index).or_insert_with(|| {
            let class = module.storage_class(whole).unwrap_or(StorageClass::UniformConstant);
            let pointee = module.pointee(whole).and_then(|ty| module.part_type(ty, index)).filter(|_| !rest.is_empty());
            let ty = pointee.map_or(module.type_of(chain), |pointee| module.pointer_type(class, pointee));
            module.declare(Op::Variable, Some(ty), &[Operand::Word(class.word())])
        });
        if !(rest.is_empty() && module.type_of(chain) == module.type_of(part) && module.replace(chain, part)) {
            module.set_operands(chain, &[&[part.into()], &rest[..]].concat());
        }
    }

    fn decorate_parts(&self, module: &mut Module, whole: Id, counts: &BindingCounts) -> Result<(), Diagnostic> {
        let Some(ty) = module.pointee(whole) else { return Ok(()) };
        let refusal = |module: &Module, reason: &str| {
            let message = format!("the descriptors of {} {reason}", module.describe(whole));
            Diagnostic::error(message).at(module.place(whole))
        };
        let kinds: Vec<Decoration> = module.decorations(whole).map(|found| found.kind).collect();
        if let Some(kind) = kinds.iter().find(|kind| kind.row().on_split == OnSplit::Forbidden) {
            return Err(refusal(module, &format!("cannot be split, since no part can take over {kind:?}")));
        }
        for (&index, &part) in &self.parts[&whole] {
            for &kind in kinds.iter().filter(|kind| kind.row().on_split == OnSplit::CountsUp) {
                let first = module.decoration_word(whole, kind).unwrap_or_default();
                let number = u32::try_from(counts.before(module, ty, index).saturating_add(first.into()))
                    .map_err(|_| refusal(module, "need too many bindings"))?;
                module.decorate(part, kind, &[Operand::Word(number)]);
            }
            module.pass_decorations(whole, part, |kind| kind.row().on_split == OnSplit::Copied);
            let own = module.decorations(ty).filter(|found| found.member == Some(index));
            let own: Vec<_> = own.filter(|found| module.op(found.inst) == Op::MemberDecorate).collect();
            for (kind, operands) in own.iter().map(|found| (found.kind, found.operands.to_vec())).collect::<Vec<_>>() {
                module.decorate(part, kind, &operands);
            }
        }
        Ok(())
    }

    /// Names the parts as the source would: `lights[2]`, `material.albedo`.
    fn name_parts(&self, module: &mut Module) {
        let names = module.section(Section::Names).to_vec();
        let member_name = |&id: &Id| module.view(id).map(|MemberName { target, member }| ((target, member), id));
        let members: FxHashMap<_, _> = names.iter().filter_map(member_name).collect();
        for name in names {
            let Some(Name { target: whole }) = module.view(name) else { continue };
            let Some((parts, ty)) = self.parts.get(&whole).zip(module.pointee(whole)) else { continue };
            for (&index, &part) in parts {
                let suffix = match members.get(&(ty, index)) {
                    Some(&member) => [b".", &module.rest::<MemberName>(member).split_string().0[..]].concat(),
                    None if module.op(ty) == Op::TypeStruct => format!(".{index}").into(),
                    None => format!("[{index}]").into(),
                };
                let text = [module.rest::<Name>(name).split_string().0, suffix].concat();
                module.declare_name(part, &text);
            }
        }
    }

    fn list_parts(&self, module: &mut Module) {
        for entry in module.section(Section::EntryPoints).to_vec() {
            let parts = module.interface(entry).filter_map(|whole| self.parts.get(&whole)).flat_map(BTreeMap::values);
            let operands: Vec<_> = module.operands(entry).iter().copied().chain(parts.map(|&id| id.into())).collect();
            module.set_operands(entry, &operands);
        }
    }
}

/// How many bindings the types take once they are split to the end.
struct BindingCounts {
    totals: Scratch<u64>,
    /// For each member of a struct of descriptors, how many the members before it take.
    starts: FxHashMap<(Id, u32), u64>,
}

impl BindingCounts {
    fn of(module: &Module) -> Self {
        let mut counts = Self { totals: Scratch::default(), starts: FxHashMap::default() };
        for &ty in module.globals() {
            let total = match module.decode_type(ty) {
                Type::Array { .. } => counts.before(module, ty, module.part_count(ty).unwrap_or(1)),
                Type::Struct { members } if !is_buffer(module, ty) => {
                    members.ids().zip(0..).fold(0, |start, (member, index)| {
                        counts.starts.insert((ty, index), start);
                        start.saturating_add(counts.total(member))
                    })
                }
                _ => continue,
            };
            counts.totals.insert(ty, total);
        }
        counts
    }

    fn total(&self, ty: Id) -> u64 {
        self.totals.get(ty).unwrap_or(1)
    }

    /// How many the parts before part `index` of `ty` take.
    fn before(&self, module: &Module, ty: Id, index: u32) -> u64 {
        match module.decode_type(ty) {
            Type::Array { element, .. } => self.total(element).saturating_mul(index.into()),
            _ => self.starts.get(&(ty, index)).copied().unwrap_or_default(),
        }
    }
}
