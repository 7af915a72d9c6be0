//! Holding a module to the array lengths that specialization gives it.
//!
//! While a length is open, any index into the array and any layout around it is valid. Once a pass fixes it they may
//! not be, and then the value is at fault, not the pass.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::{Diagnostic, Id};
use crate::ir::{Module, Type};
use crate::listing::Operands;
use crate::spec::{Decoration, Op};

/// A module's arrays, before a pass that may fix their lengths.
pub(super) struct OpenLengths {
    arrays: Vec<Id>,
    overlapping: FxHashSet<Id>,
}

impl OpenLengths {
    /// There are none if every length is known.
    pub fn of(module: &Module) -> Option<Self> {
        let is_open = |&id: &Id| module.op(id) == Op::TypeArray && module.part_count(id).is_none();
        let arrays: Vec<Id> = module.globals().iter().copied().filter(is_open).collect();
        (!arrays.is_empty()).then(|| Self { arrays, overlapping: overlapping_types(module).collect() })
    }

    pub fn any_is_fixed(&self, module: &Module) -> bool {
        self.arrays.iter().any(|&array| module.part_count(array).is_some())
    }

    /// An error if an array now runs into what is laid out after it.
    pub fn new_overlap(&self, module: &Module) -> Option<Diagnostic> {
        let ty = overlapping_types(module).find(|ty| !self.overlapping.contains(ty))?;
        let message = format!("the parts of {} overlap", module.describe(ty));
        let help = "offsets and strides do not follow a length; only an array that ends its block can grow";
        Some(misfit(Diagnostic::error(message).at(module.place(ty)).with_help(help)))
    }
}

/// Blames a broken rule on the lengths.
pub(super) fn misfit(broken: Diagnostic) -> Diagnostic {
    Diagnostic { message: format!("a specialized array length does not fit: {}", broken.message), ..broken }
}

/// The arrays and structs in which a part holds an element that starts at or after the next part.
fn overlapping_types(module: &Module) -> impl Iterator<Item = Id> {
    // For each type, the offset of its last element or member, however deep.
    let mut last_starts = FxHashMap::<Id, u64>::default();
    module.globals().iter().copied().filter(move |&ty| {
        let within = |part: Id| last_starts.get(&part).copied().unwrap_or_default();
        let (last_start, overlaps) = match module.decode_type(ty) {
            Type::Array { element, .. } | Type::RuntimeArray { element } => {
                let Some(stride) = module.decoration_word(ty, Decoration::ArrayStride).map(u64::from) else {
                    return false;
                };
                let steps = u64::from(module.part_count(ty).unwrap_or(1).saturating_sub(1));
                (within(element).saturating_add(steps * stride), within(element) >= stride)
            }
            Type::Struct { .. } => {
                let spans = member_offsets(module, ty).map(|(at, member)| (at, at.saturating_add(within(member))));
                let mut spans: Vec<_> = spans.collect();
                spans.sort_unstable();
                (spans.last().map_or(0, |span| span.1), spans.array_windows().any(|[one, next]| one.1 >= next.0))
            }
            _ => return false,
        };
        last_starts.insert(ty, last_start);
        overlaps
    })
}

/// The offset and the type of each member that has an offset.
fn member_offsets(module: &Module, ty: Id) -> impl Iterator<Item = (u64, Id)> {
    module.decorations(ty).filter(|found| found.kind == Decoration::Offset).filter_map(move |found| {
        let (member, _, operands) = found.content();
        Some((operands.words().next()?.into(), module.part_type(ty, member?)?))
    })
}
