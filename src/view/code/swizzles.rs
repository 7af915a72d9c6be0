//! Shuffles as swizzles.

use crate::base::Id;
use crate::ir::Module;
use crate::ir::views::Shuffle;
use crate::listing::Operands;

/// Components in a row that come from one vector.
pub struct Run {
    /// An undefined component has none.
    pub vector: Option<Id>,
    /// Such as `.xzy`.
    pub swizzle: String,
    /// Whether it is all of its vector, in order.
    pub is_whole: bool,
}

/// The runs of `id`, if it is a shuffle of vectors whose components have names.
pub fn runs(module: &Module, id: Id) -> Option<Vec<Run>> {
    let Shuffle { first, second } = module.view(id)?;
    let lengths = [module.value_lanes(first)?.count, module.value_lanes(second)?.count];
    let source = |component: u32| match component.checked_sub(lengths[0]) {
        _ if component == u32::MAX => (None, 0, 0),
        Some(lane) => (Some(second), lengths[1], lane),
        None => (Some(first), lengths[0], component),
    };
    let components: Vec<_> = module.rest::<Shuffle>(id).words().map(source).collect();
    let run = |run: &[(Option<Id>, u32, u32)]| match run[0] {
        (None, ..) => Some(Run { vector: None, swizzle: String::new(), is_whole: false }),
        (vector, length, _) => {
            let lanes = run.iter().map(|component| component.2);
            Some(Run { vector, is_whole: lanes.clone().eq(0..length), swizzle: swizzle(length, lanes)? })
        }
    };
    components.chunk_by(|left, right| left.0.is_some() && left.0 == right.0).map(run).collect()
}

/// `.xz`, or for a longer vector `.s0f` as in OpenCL C.
pub fn swizzle(length: u32, lanes: impl IntoIterator<Item = u32>) -> Option<String> {
    let (start, letters): (_, &[u8]) = if length <= 4 { (".", b"xyzw") } else { (".s", b"0123456789abcdef") };
    let letter = |lane| letters.get(lane as usize).filter(|_| lane < length).copied().map(char::from);
    Some(start.to_owned() + &lanes.into_iter().map(letter).collect::<Option<String>>()?)
}
