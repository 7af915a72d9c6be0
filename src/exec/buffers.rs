//! Memory with an explicit layout. It is addressed by resource and byte offset, whatever types a module declares.

use std::fmt;

use rustc_hash::FxHashMap;

use super::cell::Cell;
use super::seed::Seed;
use super::stop::{Flow, Stop};
use super::types::Leaf;
use crate::base::Id;
use crate::eval::Scalar;

/// How far apart, in bytes, the buffers of an array of descriptors lie.
pub const DESCRIPTOR_STRIDE: u64 = 1 << 40;
/// The most words that are tracked one by one.
const WORD_BUDGET: usize = 1 << 22;

/// A range of bytes, named as the host names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Resource {
    Descriptor {
        set: u32,
        binding: u32,
    },
    PushConstants,
    ShaderRecord,
    /// One of OpenGL's plain uniforms.
    Location(u32),
    /// All those that no decoration identifies.
    Unbound,
    Physical,
    /// What atomics on images work on.
    Texels,
    /// The blocks in workgroup memory, which overlap.
    Workgroup,
}

impl fmt::Display for Resource {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Descriptor { set, binding } => write!(f, "buffer {set}:{binding}"),
            Self::PushConstants => f.write_str("the push constant block"),
            Self::ShaderRecord => f.write_str("the shader record"),
            Self::Location(location) => write!(f, "the uniform at location {location}"),
            Self::Unbound => f.write_str("a buffer without a binding"),
            Self::Physical => f.write_str("physical memory"),
            Self::Texels => f.write_str("image memory"),
            Self::Workgroup => f.write_str("workgroup memory"),
        }
    }
}

/// A buffer that the user gave.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Buffer {
    pub resource: Resource,
    /// Its index in an array of descriptors.
    pub element: u32,
    pub words: Vec<u32>,
}

/// Where a word lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Address {
    pub resource: Resource,
    /// A multiple of 4.
    pub byte: u64,
}

impl Address {
    /// The index in the array of descriptors, and the index of the word in that buffer.
    pub fn split(self) -> (u64, u64) {
        match self.resource {
            Resource::Physical | Resource::Texels => (0, self.byte / 4),
            _ => (self.byte / DESCRIPTOR_STRIDE, self.byte % DESCRIPTOR_STRIDE / 4),
        }
    }

    fn buffer_name(self) -> String {
        match self.split().0 {
            0 => self.resource.to_string(),
            element => format!("{}[{element}]", self.resource),
        }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "word {} of {}", self.split().1, self.buffer_name())
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Word {
    pub bits: u32,
    /// A mask of the bits that are undefined.
    pub undefined: u32,
    /// What it was last accessed as.
    pub leaf: Leaf,
    pub store: Option<Id>,
}

impl Word {
    fn initial(bits: u32, leaf: Leaf) -> Self {
        Self { bits, undefined: 0, leaf, store: None }
    }

    /// The word of a test's input at `address`, made to suit the type that it is first read as.
    pub fn drawn(seed: Seed, address: Address, leaf: Leaf) -> Self {
        let (size, draw) = (leaf.bytes(), |byte| seed.of(Address { byte, ..address }).draw(leaf));
        let bits = match size {
            1 | 2 => (0..4).step_by(size as usize).fold(0, |word, at| word | draw(address.byte + at) << (8 * at)),
            8 => draw(address.byte & !7) >> (8 * (address.byte & 4)),
            _ => draw(address.byte),
        };
        Self::initial(bits as u32, leaf)
    }
}

pub type Words = FxHashMap<Address, Word>;

/// Where the words come from that the shader has not written.
pub enum Backing<'a> {
    Given(&'a mut [Buffer]),
    /// Buffers have no end. `known` is what the baseline drew, so that two modules see the same bytes even if they
    /// read them as different types.
    Seeded {
        seed: Seed,
        known: Option<&'a Words>,
    },
}

pub struct Buffers<'a> {
    backing: Backing<'a>,
    /// The words drawn so far that are not `known`.
    pub drawn: Words,
    /// Given buffers are written in place, and have only their undefined words here.
    pub written: Words,
    workgroup: Words,
}

impl<'a> Buffers<'a> {
    pub fn new(backing: Backing<'a>) -> Self {
        Self { backing, drawn: Words::default(), written: Words::default(), workgroup: Words::default() }
    }

    pub fn start_workgroup(&mut self) {
        self.workgroup.clear();
    }

    /// How many bytes the buffer has that holds `address`. A test's buffers claim a seeded size.
    pub fn size(&mut self, address: Address) -> Flow<u64> {
        Ok(match &mut self.backing {
            Backing::Given(buffers) => 4 * given(buffers, address)?.len() as u64,
            Backing::Seeded { seed, .. } => 256 + 64 * seed.of((address.resource, address.split().0)).below(16),
        })
    }

    pub fn read(&mut self, resource: Resource, offset: u64, leaf: Leaf) -> Flow<Cell> {
        let (mut bits, mask) = (0, byte_mask(offset, leaf));
        for (shift, address) in spanned(resource, offset, leaf) {
            let word = self.word(address, leaf)?;
            if word.undefined & (mask >> shift) as u32 != 0 {
                return Ok(Cell::Undefined(word.store));
            }
            bits |= u128::from(word.bits) << shift;
        }
        let bits = ((bits & mask) >> (offset % 4 * 8)) as u64;
        Ok(Cell::of(if leaf == Leaf::Number(Scalar::Bool) { (bits != 0).into() } else { bits & leaf.scalar().mask() }))
    }

    pub fn write(&mut self, resource: Resource, offset: u64, leaf: Leaf, value: Option<u64>, store: Id) -> Flow {
        let bits = u128::from(value.unwrap_or(0)) << (offset % 4 * 8);
        for (shift, address) in spanned(resource, offset, leaf) {
            let mask = (byte_mask(offset, leaf) >> shift) as u32;
            let old = if mask == u32::MAX { Word::initial(0, leaf) } else { self.word(address, leaf)? };
            let undefined = if value.is_some() { old.undefined & !mask } else { old.undefined | mask };
            let bits = old.bits & !mask | (bits >> shift) as u32 & mask;
            self.set_word(address, Word { bits, undefined, leaf, store: Some(store) })?;
        }
        Ok(())
    }

    fn word(&mut self, address: Address, leaf: Leaf) -> Flow<Word> {
        if address.resource == Resource::Workgroup {
            let unwritten = Word { undefined: u32::MAX, ..Word::initial(0, leaf) };
            return Ok(self.workgroup.get(&address).copied().unwrap_or(unwritten));
        }
        if let Some(&word) = self.written.get(&address) {
            return Ok(word);
        }
        self.check_budget()?;
        Ok(match &mut self.backing {
            Backing::Given(buffers) => Word::initial(*given_word(buffers, address)?, leaf),
            Backing::Seeded { seed, known } => match known.and_then(|known| known.get(&address)) {
                Some(&word) => word,
                None => *self.drawn.entry(address).or_insert_with(|| Word::drawn(*seed, address, leaf)),
            },
        })
    }

    fn set_word(&mut self, address: Address, word: Word) -> Flow {
        self.check_budget()?;
        match &mut self.backing {
            _ if address.resource == Resource::Workgroup => _ = self.workgroup.insert(address, word),
            Backing::Seeded { .. } => _ = self.written.insert(address, word),
            Backing::Given(buffers) => {
                *given_word(buffers, address)? = word.bits;
                if word.undefined == 0 {
                    self.written.remove(&address)
                } else {
                    self.written.insert(address, word)
                };
            }
        }
        Ok(())
    }

    fn check_budget(&self) -> Flow {
        let words = self.drawn.len() + self.written.len() + self.workgroup.len();
        if words < WORD_BUDGET { Ok(()) } else { Err(Stop::out_of_memory()) }
    }
}

/// The words that a leaf at `offset` lies in, each with its shift within them all.
fn spanned(resource: Resource, offset: u64, leaf: Leaf) -> impl Iterator<Item = (u64, Address)> {
    let count = (offset % 4 + leaf.bytes()).div_ceil(4);
    (0..count).map(move |index| (32 * index, Address { resource, byte: (offset & !3).wrapping_add(4 * index) }))
}

/// The bits of those words that the leaf takes.
fn byte_mask(offset: u64, leaf: Leaf) -> u128 {
    ((1 << (8 * leaf.bytes())) - 1) << (offset % 4 * 8)
}

fn given(buffers: &mut [Buffer], address: Address) -> Flow<&mut [u32]> {
    let wanted = (address.resource, address.split().0);
    let found = buffers.iter_mut().find(|buffer| (buffer.resource, buffer.element.into()) == wanted);
    found
        .map(|buffer| &mut buffer.words[..])
        .ok_or_else(|| Stop::fault(format!("{} is not given", address.buffer_name())))
}

fn given_word(buffers: &mut [Buffer], address: Address) -> Flow<&mut u32> {
    let words = given(buffers, address)?;
    let len = words.len();
    let word = usize::try_from(address.split().1).ok().and_then(|index| words.get_mut(index));
    word.ok_or_else(|| Stop::fault(format!("out of bounds: {address}, whose length is {len}")))
}
