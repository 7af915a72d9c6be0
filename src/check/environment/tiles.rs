//! The variables through which a shader sees the tile that is being rendered.

use super::common::{standalone, variable};
use super::vulkan::descriptors::is_bound;
use crate::check::frame::*;
use crate::spec::Dim;

pub const RULES: &[Rule] = &[Rule::each("tile.variable", Op::is_variable, tile)];

fn tile(inst: &Subject) -> Verdict {
    let Some((class, Some(data))) = variable(inst, inst.id).map(|found| (found.class, found.data)) else {
        return Ok(());
    };
    match class {
        StorageClass::TileImageEXT => require!(
            Image::of(inst, inst.without_arrays(data)).is_ok_and(|image| image.dim == Dim::TileImageDataEXT),
            vuid = standalone!("None-08724"),
            "a TileImageEXT variable holds images of the dimensionality TileImageDataEXT"
        ),
        StorageClass::TileAttachmentQCOM => {
            require!(
                inst.op_of(data) != Op::TypeImage || Image::of(inst, data)?.dim == Dim::Dim2D,
                vuid = standalone!("OpTypeImage-10693"),
                "a tile attachment must be a 2D image"
            );
            require!(
                inst.op_of(data) != Op::TypeImage || Image::of(inst, data)?.sampled != 0,
                vuid = standalone!("OpTypeImage-10694"),
                "a tile attachment must be a sampled or a storage image"
            );
            require!(
                is_bound(inst, inst.id),
                vuid = standalone!("TileAttachmentQCOM-10695"),
                "a tile attachment needs a DescriptorSet and a Binding"
            );
        }
        _ => {}
    }
    Ok(())
}
