//! Memory with an explicit layout. It is addressed by resource and byte offset, whatever types a module declares.

use std::fmt;

use rustc_hash::FxHashMap;

use super::cell::Cell;
use super::inputs::{Inputs, Key};
use super::provenance::Provenance;
use super::resource::Resource;
use super::stop::{Result, Stop};
use super::types::Leaf;
use crate::base::Id;
use crate::eval::{Indefinite, Scalar};

/// How far apart, in bytes, the buffers of an array of descriptors lie.
pub const DESCRIPTOR_STRIDE: u64 = 1 << 40;
/// The most words that are tracked one by one.
const WORD_BUDGET: usize = 1 << 22;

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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Word {
    pub bits: u32,
    /// A mask of the bits that are undefined or poison.
    pub indefinite: u32,
    /// Those of them that are poison.
    pub poison: u32,
    pub provenance: Provenance,
    /// What it was last accessed as.
    pub leaf: Leaf,
    pub store: Option<Id>,
}

impl Word {
    fn initial(bits: u32, leaf: Leaf) -> Self {
        Self { bits, indefinite: 0, poison: 0, provenance: Provenance::NONE, leaf, store: None }
    }

    /// The word of `inputs` at `address`, made to suit the type that it is first read as.
    pub fn drawn(inputs: &dyn Inputs, address: Address, leaf: Leaf) -> Self {
        let (element, index) = address.split();
        if let Some(bits) = inputs.given_word(address.resource, element, index) {
            return Self::initial(bits, leaf);
        }
        let size = leaf.bytes();
        let first = if size == 8 { address.byte & !7 } else { address.byte };
        let key = |offset| Key::of(Address { byte: first + offset, ..address });
        let draw = |offset| inputs.value(Some(address.resource), key(offset), leaf);
        let bits = match size {
            1 | 2 => (0..4).step_by(size as usize).fold(0, |word, offset| word | draw(offset) << (8 * offset)),
            _ => draw(0) >> (8 * (address.byte - first)),
        };
        Self { provenance: key(0).provenance(), ..Self::initial(bits as u32, leaf) }
    }
}

pub type Words = FxHashMap<Address, Word>;

/// Where the words come from that the shader has not written.
pub enum Backing<'a> {
    Given(&'a mut [Buffer]),
    /// Buffers have no end. What is `known` goes before the inputs.
    Drawn {
        inputs: &'a dyn Inputs,
        known: Option<&'a Words>,
    },
}

pub struct Buffers<'a> {
    backing: Backing<'a>,
    /// The words drawn so far that are not `known`.
    pub drawn: Words,
    /// Given buffers are written in place, and have only their indefinite words here.
    pub written: Words,
    workgroup: Words,
    /// How many writes have changed a word.
    pub changes: u64,
}

impl<'a> Buffers<'a> {
    pub fn new(backing: Backing<'a>) -> Self {
        Self { backing, drawn: Words::default(), written: Words::default(), workgroup: Words::default(), changes: 0 }
    }

    pub fn start_workgroup(&mut self) {
        self.workgroup.clear();
    }

    /// How many bytes the buffer has that holds `address`. One without an end claims a size that is drawn too.
    pub fn size(&mut self, address: Address) -> Result<u64> {
        Ok(match &mut self.backing {
            Backing::Given(buffers) => 4 * given(buffers, address)?.len() as u64,
            Backing::Drawn { inputs, .. } => {
                let key = Key::of((address.resource, address.split().0, "size"));
                256 + 64 * (inputs.value(None, key, Leaf::Number(Scalar::INT)) % 16)
            }
        })
    }

    pub fn read(&mut self, resource: Resource, offset: u64, leaf: Leaf) -> Result<Cell> {
        let (mut bits, mut provenance, mask) = (0, Provenance::NONE, byte_mask(offset, leaf));
        for (shift, address) in spanned(resource, offset, leaf) {
            let (word, wanted) = (self.word(address, leaf)?, (mask >> shift) as u32);
            if word.indefinite & wanted != 0 {
                let kind = if word.poison & wanted != 0 { Indefinite::Poison } else { Indefinite::Undefined };
                return Ok(Cell::Indefinite { kind, source: word.store });
            }
            bits |= u128::from(word.bits) << shift;
            provenance = provenance.or(word.provenance);
        }
        let bits = ((bits & mask) >> (offset % 4 * 8)) as u64;
        let bits = if leaf == Leaf::Number(Scalar::Bool) { (bits != 0).into() } else { bits & leaf.scalar().mask() };
        Ok(Cell::derived(bits, provenance))
    }

    pub fn write(&mut self, resource: Resource, offset: u64, leaf: Leaf, cell: Cell, store: Id) -> Result {
        let bits = u128::from(cell.bits().unwrap_or(0)) << (offset % 4 * 8);
        for (shift, address) in spanned(resource, offset, leaf) {
            let mask = (byte_mask(offset, leaf) >> shift) as u32;
            let old = if mask == u32::MAX { Word::initial(0, leaf) } else { self.word(address, leaf)? };
            let flagged = |old: u32, is_set: bool| if is_set { old | mask } else { old & !mask };
            let new = Word {
                bits: old.bits & !mask | (bits >> shift) as u32 & mask,
                indefinite: flagged(old.indefinite, cell.bits().is_none()),
                poison: flagged(old.poison, cell.number() == Err(Indefinite::Poison)),
                provenance: cell.provenance().or(old.provenance),
                leaf,
                store: Some(store),
            };
            self.set_word(address, new)?;
        }
        Ok(())
    }

    fn word(&mut self, address: Address, leaf: Leaf) -> Result<Word> {
        if address.resource == Resource::Workgroup {
            let unwritten = Word { indefinite: u32::MAX, ..Word::initial(0, leaf) };
            return Ok(self.workgroup.get(&address).copied().unwrap_or(unwritten));
        }
        if let Some(&word) = self.written.get(&address) {
            return Ok(word);
        }
        self.check_budget()?;
        Ok(match &mut self.backing {
            Backing::Given(buffers) => Word::initial(*given_word(buffers, address)?, leaf),
            Backing::Drawn { inputs, known } => match known.and_then(|known| known.get(&address)) {
                Some(&word) => word,
                None => *self.drawn.entry(address).or_insert_with(|| Word::drawn(*inputs, address, leaf)),
            },
        })
    }

    fn set_word(&mut self, address: Address, word: Word) -> Result {
        self.check_budget()?;
        let old = match &mut self.backing {
            _ if address.resource == Resource::Workgroup => self.workgroup.insert(address, word),
            Backing::Drawn { .. } => self.written.insert(address, word),
            Backing::Given(buffers) => {
                *given_word(buffers, address)? = word.bits;
                if word.indefinite == 0 { self.written.remove(&address) } else { self.written.insert(address, word) }
            }
        };
        self.changes += u64::from(old != Some(word));
        Ok(())
    }

    fn check_budget(&self) -> Result {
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

fn given(buffers: &mut [Buffer], address: Address) -> Result<&mut [u32]> {
    let wanted = (address.resource, address.split().0);
    let found = buffers.iter_mut().find(|buffer| (buffer.resource, buffer.element.into()) == wanted);
    found
        .map(|buffer| &mut buffer.words[..])
        .ok_or_else(|| Stop::fault(format!("{} is not given", address.buffer_name())))
}

fn given_word(buffers: &mut [Buffer], address: Address) -> Result<&mut u32> {
    let words = given(buffers, address)?;
    let len = words.len();
    let word = usize::try_from(address.split().1).ok().and_then(|index| words.get_mut(index));
    word.ok_or_else(|| Stop::fault(format!("out of bounds: {address}, whose length is {len}")))
}
