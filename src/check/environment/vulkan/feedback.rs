//! Where transform feedback puts the outputs that it captures.

use rustc_hash::FxHashMap;

use crate::check::environment::common::{listed, stage_data, standalone};
use crate::check::frame::*;

pub const RULES: &[Rule] = &[
    Rule::entry_point("feedback.capture", |cx, reach, report| {
        captures(cx, reach.entry).iter().for_each(|capture| report.at(capture.variable, capture.check()));
    })
    .vulkan(standalone!("Offset-04716"))
    .when(|cx| cx.has(Capability::TransformFeedback))
    .pedantic(),
    Rule::entry_point("feedback.buffer", buffers)
        .vulkan(standalone!("XfbBuffer-04696"))
        .when(|cx| cx.has(Capability::TransformFeedback))
        .pedantic(),
];

/// What the decorations of an output, or of a member of one, say.
#[derive(Clone, Copy, Default)]
struct Settings {
    offset: Option<u32>,
    buffer: Option<u32>,
    stride: Option<u32>,
    stream: Option<u32>,
}

impl Settings {
    fn set(&mut self, kind: Decoration, word: Option<u32>) {
        match kind {
            Decoration::Offset => self.offset = word,
            Decoration::XfbBuffer => self.buffer = word,
            Decoration::XfbStride => self.stride = word,
            Decoration::Stream => self.stream = word,
            _ => {}
        }
    }
}

/// The scalars of a type, packed.
#[derive(Clone, Copy, Default)]
struct Packed {
    bytes: u64,
    has_doubles: bool,
    has_narrow: bool,
}

/// Recurses on parts, as deep as types may nest.
fn packed(cx: &Context, ty: Id, known: &mut FxHashMap<Id, Packed>) -> Packed {
    if let Some(&found) = known.get(&ty) {
        return found;
    }
    let found = match cx.module.decode_type(ty) {
        Type::Struct { members } => members.ids().fold(Packed::default(), |all, member| {
            let part = packed(cx, member, known);
            Packed {
                bytes: all.bytes.saturating_add(part.bytes),
                has_doubles: all.has_doubles || part.has_doubles,
                has_narrow: all.has_narrow || part.has_narrow,
            }
        }),
        Type::Vector { element, .. } | Type::Array { element, .. } | Type::Matrix { column: element, .. } => {
            let part = packed(cx, element, known);
            Packed { bytes: part.bytes.saturating_mul(cx.module.part_count(ty).unwrap_or(1).into()), ..part }
        }
        _ => {
            let width = cx.shape(ty).width;
            Packed { bytes: u64::from(width / 8), has_doubles: width == 64, has_narrow: width < 32 }
        }
    };
    known.insert(ty, found);
    found
}

/// An output, or a member of one, that has an `Offset`.
struct Capture {
    variable: Id,
    offset: u32,
    settings: Settings,
    /// The buffer of the block that it is in.
    block_buffer: Option<u32>,
    data: Packed,
}

fn captures(cx: &Context, entry: &EntryPoint) -> Vec<Capture> {
    let (mut captures, mut known) = (Vec::new(), FxHashMap::default());
    for variable in stage_data(cx, listed(cx, entry)).filter(|variable| variable.class == StorageClass::Output) {
        let Some(data) = variable.data else { continue };
        let mut own = Settings::default();
        cx.module.decorations(variable.id).for_each(|found| own.set(found.kind, found.operands.words().next()));
        let mut parts = vec![(own, data)];
        let block = cx.without_arrays(data);
        if let (Type::Struct { members }, None) = (cx.module.decode_type(block), own.offset) {
            parts = members.ids().map(|member| (own, member)).collect();
            for found in cx.module.decorations(block) {
                if let Some((settings, _)) = found.member.and_then(|index| parts.get_mut(index as usize)) {
                    settings.set(found.kind, found.operands.words().next());
                }
            }
        }
        let block_buffer = own.buffer.or_else(|| parts.iter().find_map(|(settings, _)| settings.buffer));
        for (settings, ty) in parts {
            let Some(offset) = settings.offset else { continue };
            captures.push(Capture {
                variable: variable.id,
                offset,
                settings,
                block_buffer,
                data: packed(cx, ty, &mut known),
            });
        }
    }
    captures
}

impl Capture {
    fn check(&self) -> Verdict {
        let Self { offset, settings, data, .. } = self;
        require!(
            settings.buffer.is_some() && settings.stride.is_some(),
            "an output with an Offset needs an XfbBuffer and an XfbStride"
        );
        require!(
            settings.buffer == self.block_buffer,
            vuid = standalone!("XfbBuffer-04697"),
            "the members of a block must all have the same XfbBuffer"
        );
        require!(!data.has_narrow, vuid = standalone!("Offset-04692"), "only 32- and 64-bit numbers can be captured");
        require!(
            !data.has_doubles || offset.is_multiple_of(8),
            vuid = standalone!("Offset-04687"),
            "the Offset {offset} of 64-bit numbers is not a multiple of 8"
        );
        require!(
            offset.is_multiple_of(4),
            vuid = standalone!("Offset-04691"),
            "the Offset {offset} is not a multiple of 4"
        );
        Ok(())
    }

    fn follows(&self, cx: &Context, before: &Self) -> Verdict {
        let name = || cx.name(before.variable);
        require!(
            self.settings.stride == before.settings.stride,
            vuid = standalone!("XfbBuffer-04693"),
            "it has the XfbBuffer of {}, but another XfbStride",
            name()
        );
        require!(
            self.settings.stream.unwrap_or(0) == before.settings.stream.unwrap_or(0),
            vuid = standalone!("Stream-04694"),
            "it has the XfbBuffer of {}, but another Stream",
            name()
        );
        require!(
            u64::from(self.offset - before.offset) >= before.data.bytes,
            "at the Offset {} it overlaps {}",
            self.offset,
            name()
        );
        Ok(())
    }
}

fn buffers(cx: &Context, reach: &Reach, report: &mut Report) {
    let mut captures = captures(cx, reach.entry);
    captures.retain(|capture| capture.settings.buffer.is_some());
    captures.sort_by_key(|capture| (capture.settings.buffer, capture.offset));
    for (before, after) in captures.iter().zip(captures.iter().skip(1)) {
        if before.settings.buffer == after.settings.buffer {
            report.at(after.variable, after.follows(cx, before));
        }
    }
}
