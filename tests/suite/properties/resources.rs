//! The resources of a program besides its buffer, and random accesses to them.

use spvasm_opt::spirv::{Capability, Decoration, Dim, ImageFormat, ImageOperands, MemoryAccess, Op, StorageClass};
use spvasm_opt::{Builder, Id, Version};

use super::generator::{Generator, Ty};

/// That of the array of buffers.
const ARRAY_BINDING: u32 = 4;
const ARRAY_LEN: u32 = 3;

#[derive(Clone, Copy)]
struct Image {
    variable: Id,
    ty: Id,
}

#[derive(Clone, Copy)]
pub struct Resources {
    /// Of words, like each of `buffers`.
    pub buffer: Id,
    /// Both are blocks of two words.
    uniforms: Id,
    push_constants: Id,
    texture: Image,
    storage_image: Image,
    buffers: Id,
}

impl Resources {
    pub fn declare(b: &mut Builder) -> Self {
        let uint = b.int_type(32, false);
        let words = b.runtime_array_type(uint, 4);
        let (block, two_words) = (b.block_type(&[(words, 0)]), b.block_type(&[(uint, 0), (uint, 4)]));
        let blocks = b.array_type(block, ARRAY_LEN);
        let mut image = |sampled: u32, format, binding| {
            let ty = b.declare(Op::TypeImage, (uint, Dim::Dim2D, [0, 0, 0, sampled], format));
            Image { variable: bind(b, StorageClass::UniformConstant, ty, binding), ty }
        };
        Self {
            texture: image(1, ImageFormat::Unknown, 2),
            storage_image: image(2, ImageFormat::Rgba32ui, 3),
            buffer: bind(b, StorageClass::StorageBuffer, block, 0),
            uniforms: bind(b, StorageClass::Uniform, two_words, 1),
            push_constants: b.variable(StorageClass::PushConstant, two_words),
            buffers: bind(b, StorageClass::StorageBuffer, blocks, ARRAY_BINDING),
        }
    }
}

fn bind(b: &mut Builder, class: StorageClass, ty: Id, binding: u32) -> Id {
    let variable = b.variable(class, ty);
    b.emit(Op::Decorate, (variable, Decoration::DescriptorSet, 0));
    b.emit(Op::Decorate, (variable, Decoration::Binding, binding));
    variable
}

impl Generator<'_> {
    /// A `Uint` from any of them.
    pub fn read_resource(&mut self) -> Id {
        let Resources { uniforms, push_constants, texture, storage_image, .. } = self.resources;
        let texel = match self.below(6) {
            0 => return self.read_member(StorageClass::Uniform, uniforms),
            1 => return self.read_member(StorageClass::PushConstant, push_constants),
            2 => {
                let word = self.any_word();
                return self.op(Op::Load, Ty::Uint, (word, MemoryAccess::VOLATILE));
            }
            3 => {
                let word = self.word_of_any_buffer();
                return self.op(Op::Load, Ty::Uint, word);
            }
            4 => {
                let operands = (self.texel_of(texture), ImageOperands::LOD, self.b.uint_constant(0));
                self.op(Op::ImageFetch, Ty::Quad, operands)
            }
            _ => {
                let operands = self.texel_of(storage_image);
                self.op(Op::ImageRead, Ty::Quad, operands)
            }
        };
        let lane = self.below(4) as u32;
        self.op(Op::CompositeExtract, Ty::Uint, (texel, lane))
    }

    pub fn write_resource(&mut self) {
        if self.one_in(2) {
            let (value, texel) = (self.expression(Ty::Quad, 1), self.texel_of(self.resources.storage_image));
            self.b.emit(Op::ImageWrite, (texel, value));
        } else {
            let (value, word) = (self.expression(Ty::Uint, 1), self.word_of_any_buffer());
            self.b.emit(Op::Store, [word, value]);
        }
    }

    fn read_member(&mut self, class: StorageClass, block: Id) -> Id {
        let (pointer, member) = (self.pointer_type(class, Ty::Uint), self.below(2) as u32);
        let member = self.b.uint_constant(member);
        let word = self.b.value(Op::AccessChain, pointer, [block, member]);
        self.op(Op::Load, Ty::Uint, word)
    }

    /// The image and a coordinate.
    fn texel_of(&mut self, image: Image) -> [Id; 2] {
        let coordinate = self.expression(Ty::Pair, 0);
        [self.b.value(Op::Load, image.ty, image.variable), coordinate]
    }

    /// A word of one of the array of buffers, which is chosen by a value where the version allows that.
    fn word_of_any_buffer(&mut self) -> Id {
        let (pointer, zero) = (self.pointer_type(StorageClass::StorageBuffer, Ty::Uint), self.b.uint_constant(0));
        if self.version < Version::V1_5 {
            return self.b.value(Op::AccessChain, pointer, [self.resources.buffers, zero, zero, zero]);
        }
        self.b.capability(Capability::ShaderNonUniform);
        self.b.capability(Capability::StorageBufferArrayNonUniformIndexing);
        let value = self.expression(Ty::Uint, 0);
        let index = self.with_constant(Op::UMod, Ty::Uint, value, ARRAY_LEN.into());
        let word = self.b.value(Op::AccessChain, pointer, [self.resources.buffers, index, zero, zero]);
        self.b.emit(Op::Decorate, (word, Decoration::NonUniform));
        word
    }
}

/// Requires `NonUniform` of each pointer that chooses among the array of buffers by a computed index. No trial can see
/// it go, since an interpreter needs no such notice.
pub fn keeps_non_uniform(text: &str) -> Result<(), String> {
    let lines: Vec<Vec<&str>> = text.lines().map(|line| line.split_whitespace().collect()).collect();
    let has = |start: &[&str]| lines.iter().any(|line| line.starts_with(start));
    for line in &lines {
        if let [pointer, "=", "OpAccessChain" | "OpInBoundsAccessChain", _, base, index, ..] = line[..]
            && has(&["OpDecorate", base, "Binding", &ARRAY_BINDING.to_string()])
            && !["OpConstant", "OpConstantNull"].into_iter().any(|op| has(&[index, "=", op]))
            && !has(&["OpDecorate", pointer, "NonUniform"])
        {
            return Err(format!("{pointer} is no longer NonUniform"));
        }
    }
    Ok(())
}
