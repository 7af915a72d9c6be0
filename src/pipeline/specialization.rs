//! Holding a module to the values, and above all the array lengths, that specialization gives it.
//!
//! While a length is open, any index into the array and any layout around it is valid. Once a pass fixes it they may
//! not be, and then the value is at fault, not the pass.

use rustc_hash::FxHashSet;

use crate::base::{Diagnostic, Id};
use crate::ir::{Module, Type};
use crate::meaning::layout::{Layouts, Member, Rules, array_stride, members};
use crate::spec::Op;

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

/// Blames a broken rule on the values.
pub(super) fn misfit(broken: Diagnostic) -> Diagnostic {
    Diagnostic { message: format!("a specialized value does not fit: {}", broken.message), ..broken }
}

/// The arrays and structs in which a part runs into the next one.
fn overlapping_types(module: &Module) -> impl Iterator<Item = Id> {
    let mut layouts = Layouts::new(module, Rules::SCALAR);
    module.globals().iter().copied().filter(move |&ty| {
        let mut size = |member| layouts.extent(member)?.size;
        match module.decode_type(ty) {
            Type::Array { element, .. } | Type::RuntimeArray { element } => {
                array_stride(module, ty).zip(size(Member::of_type(element))).is_some_and(|(stride, size)| size > stride)
            }
            _ => {
                let mut placed: Vec<_> =
                    members(module, ty).into_iter().filter_map(|member| Some((member.offset?, size(member)))).collect();
                placed.sort_unstable();
                placed.array_windows().any(|&[(offset, size), (next, _)]| size > Some(next - offset))
            }
        }
    })
}
