//! Which operand comes next: the one walk over the grammar, which both readers and the printer follow.

use smallvec::SmallVec;

use super::{Inst, Listing, Operand, Operands};
use crate::base::{Handle, Id, Table};
use crate::spec::{EnumInfo, FPEncoding, Import, Op, OperandKind, OperandSpec, Quantity};
use crate::syntax::{FloatFormat, Microscaling, NumberType};

/// What an operand must be.
#[derive(Clone, Copy, Debug)]
pub enum Slot {
    Id,
    Number(NumberType),
    String,
    /// One word that [`Shape::choose`] must be told, since it decides what follows.
    Choice(Choice),
    /// What it is cannot be told, as no fitting definition of this id came before.
    Unclear(Id),
}

#[derive(Clone, Copy, Debug)]
pub enum Choice {
    Enumerant(&'static EnumInfo),
    ExtInst(Import),
    /// The operation of an `OpSpecConstantOp`.
    Opcode,
}

#[derive(Clone, Copy, Debug)]
pub struct Expected {
    pub slot: Slot,
    pub kind: OperandKind,
    /// If an operand that is not required is missing, the instruction is complete.
    pub is_required: bool,
}

/// What the definition of an id means for the literals of later instructions.
#[derive(Clone, Copy, Debug)]
enum Fact {
    None,
    Type(NumberType),
    Value(NumberType),
    Import(Import),
}

#[derive(Debug, Default)]
pub struct Shape {
    facts: Table<Id, Fact>,
    /// The operands that the current instruction expects next.
    current: &'static [OperandSpec],
    /// The lists that parameters have interrupted, innermost last.
    suspended: SmallVec<[&'static [OperandSpec]; 4]>,
    ty: Option<Id>,
}

const fn one(kind: OperandKind) -> OperandSpec {
    OperandSpec { kind, quantity: Quantity::One }
}

impl Shape {
    /// One that has learnt all of a listing's instructions.
    pub fn of(listing: &Listing) -> Self {
        let mut shape = Self::default();
        listing.insts.iter().for_each(|inst| shape.learn(inst, listing.operands(inst)));
        shape
    }

    /// Starts on the operands that follow an instruction's type and result.
    #[inline]
    pub fn begin(&mut self, op: Op, ty: Option<Id>) {
        self.current = own_operands(op);
        self.suspended.clear();
        self.ty = ty;
    }

    /// The next operand, given those of the instruction so far.
    #[inline(always)]
    pub fn next(&mut self, so_far: &[Operand]) -> Option<Expected> {
        while self.current.is_empty() {
            self.current = self.suspended.pop()?;
        }
        let OperandSpec { kind, quantity } = self.current[0];
        if quantity != Quantity::Any {
            self.current = &self.current[1..];
        }
        let slot = match kind {
            OperandKind::IdResultType | OperandKind::IdResult | OperandKind::IdRef => Slot::Id,
            OperandKind::IdMemorySemantics | OperandKind::IdScope | OperandKind::PairIdRefIdRef => Slot::Id,
            _ => self.literal_slot(kind, so_far.first().and_then(|first| first.id())),
        };
        Some(Expected { slot, kind, is_required: quantity == Quantity::One })
    }

    /// `first` is the first operand, which is the selector of a switch and the set of an extended instruction.
    #[inline(never)]
    fn literal_slot(&mut self, kind: OperandKind, first: Option<Id>) -> Slot {
        let unclear = |id: Option<Id>| id.map_or(Slot::Number(NumberType::U32), Slot::Unclear);
        match kind {
            OperandKind::LiteralString => Slot::String,
            OperandKind::LiteralFloat => Slot::Number(NumberType::F32),
            OperandKind::Enum(kind) => Slot::Choice(Choice::Enumerant(kind.info())),
            OperandKind::LiteralSpecConstantOpInteger => Slot::Choice(Choice::Opcode),
            OperandKind::LiteralContextDependentNumber => {
                self.number_type(self.ty).map_or(unclear(self.ty), Slot::Number)
            }
            OperandKind::LiteralExtInstInteger => {
                self.import(first).map_or(unclear(first), |set| Slot::Choice(Choice::ExtInst(set)))
            }
            OperandKind::PairLiteralIntegerIdRef => {
                self.insert(const { &[one(OperandKind::IdRef)] });
                match self.fact(first) {
                    Fact::Value(ty @ NumberType::Int { .. }) => Slot::Number(ty),
                    _ => unclear(first),
                }
            }
            OperandKind::PairIdRefLiteralInteger => {
                self.insert(const { &[one(OperandKind::LiteralInteger)] });
                Slot::Id
            }
            _ => Slot::Number(NumberType::U32),
        }
    }

    /// Expects the operands that `word` brings with it. Returns whether the grammar has it.
    pub fn choose(&mut self, choice: Choice, word: u32) -> bool {
        match choice {
            // The parameters of the lowest bit come first, so they are inserted last.
            Choice::Enumerant(kind) if kind.is_mask => bits_of(word)
                .rev()
                .all(|bit| kind.enumerants.by_number(bit).map(|entry| self.insert(entry.operands())).is_some()),
            Choice::Enumerant(kind) => {
                kind.enumerants.by_number(word).map(|entry| self.insert(entry.operands())).is_some()
            }
            Choice::ExtInst(import) => {
                // A non-semantic instruction may have any ids beyond those that its set asks for.
                if !import.is_non_semantic {
                    self.current = &[];
                }
                let entry = import.set.and_then(|set| set.info().by_number(word));
                entry.map(|entry| self.insert(entry.operands())).is_some() || import.is_non_semantic
            }
            Choice::Opcode => {
                let op = Op::from_word(word).filter(|&op| op.has_type() && !op.is_constant() && !op.is_ext_inst());
                op.map(|op| self.insert(own_operands(op))).is_some()
            }
        }
    }

    fn insert(&mut self, operands: &'static [OperandSpec]) {
        if !operands.is_empty() {
            self.suspended.push(std::mem::replace(&mut self.current, operands));
        }
    }

    /// Takes note of what a complete instruction defines. The first definition of an id counts.
    #[inline]
    pub fn learn(&mut self, inst: &Inst, operands: &[Operand]) {
        let Some(result) = inst.result else { return };
        let fact = match (inst.op, operands) {
            (Op::TypeInt, &[Operand::Word(width), Operand::Word(sign)]) => {
                Fact::Type(NumberType::Int { width, is_signed: sign != 0 })
            }
            (Op::TypeFloat, [Operand::Word(width), encoding @ ..]) => {
                Fact::Type(float_type(*width, encoding.words().next()))
            }
            (Op::ExtInstImport, _) => Fact::Import(Import::named(&operands.split_string().0)),
            _ => match self.number_type(inst.ty) {
                Some(ty) => Fact::Value(ty),
                None => return,
            },
        };
        if result.index() >= self.facts.len() {
            self.facts.resize(result.index() + 256, Fact::None);
        }
        if let Fact::None = self.facts[result] {
            self.facts[result] = fact;
        }
    }

    #[inline]
    fn fact(&self, id: Option<Id>) -> Fact {
        id.and_then(|id| self.facts.get(id)).copied().unwrap_or(Fact::None)
    }

    /// The type that `id` declares, if it is a scalar number.
    #[inline]
    pub fn number_type(&self, id: Option<Id>) -> Option<NumberType> {
        if let Fact::Type(ty) = self.fact(id) { Some(ty) } else { None }
    }

    /// The set that `id` imports.
    pub fn import(&self, id: Option<Id>) -> Option<Import> {
        if let Fact::Import(import) = self.fact(id) { Some(import) } else { None }
    }
}

impl Slot {
    /// How many words the operand takes, if it starts `words`.
    #[inline]
    pub fn words(self, words: &[u32]) -> usize {
        match self {
            Self::Number(ty) => ty.words(),
            Self::String => 1 + words.iter().take_while(|word| !word.to_le_bytes().contains(&0)).count(),
            Self::Id | Self::Choice(_) | Self::Unclear(_) => 1,
        }
    }

    /// How a message names the operand.
    pub fn describe(self) -> String {
        match self {
            Self::Id => "an id".into(),
            Self::Number(ty) => ty.to_string(),
            Self::String => "a string".into(),
            Self::Choice(Choice::Enumerant(kind)) => format!("a name of the kind {}", kind.name),
            Self::Choice(Choice::ExtInst(_)) => "an instruction of the set".into(),
            Self::Choice(Choice::Opcode) => "an opcode without its `Op`".into(),
            Self::Unclear(_) => "a literal".into(),
        }
    }

    /// Why the operand that depends on `id` is [`Slot::Unclear`] in an instruction of `op`.
    pub fn why_unclear(op: Op, id: &str) -> String {
        let wanted = match op {
            Op::Switch => "an integer value",
            _ if op.is_ext_inst() => "an imported instruction set",
            _ => "an integer or float type",
        };
        format!("{id} must be {wanted} that is defined before this {}", op.name())
    }
}

impl Import {
    /// Whether the operands of the set's instructions can be told apart.
    pub fn is_usable(self) -> bool {
        self.set.is_some() || self.is_non_semantic
    }
}

/// The set bits of a mask, lowest first.
pub fn bits_of(mask: u32) -> impl DoubleEndedIterator<Item = u32> {
    (0..u32::BITS - mask.leading_zeros()).map(|bit| 1 << bit).filter(move |bit| mask & bit != 0)
}

#[inline]
fn own_operands(op: Op) -> &'static [OperandSpec] {
    &op.info().operands()[usize::from(op.has_type()) + usize::from(op.has_result())..]
}

fn float_type(width: u32, encoding: Option<u32>) -> NumberType {
    match (width, encoding.map(FPEncoding::from_word)) {
        (16, None) => NumberType::Float(FloatFormat::HALF),
        (32, None) => NumberType::Float(FloatFormat::SINGLE),
        (64, None) => NumberType::Float(FloatFormat::DOUBLE),
        (_, Some(Some(encoding))) if encoded_type(encoding).width() == width => encoded_type(encoding),
        _ => NumberType::Opaque { width },
    }
}

fn encoded_type(encoding: FPEncoding) -> NumberType {
    match encoding {
        FPEncoding::BFloat16KHR => NumberType::Float(FloatFormat::BFLOAT16),
        FPEncoding::Float8E4M3EXT => NumberType::Float(FloatFormat::E4M3),
        FPEncoding::Float8E5M2EXT => NumberType::Float(FloatFormat::E5M2),
        FPEncoding::Float4E2M1EXT => NumberType::Microscaling(Microscaling::E2M1),
        FPEncoding::Float6E2M3EXT => NumberType::Microscaling(Microscaling::E2M3),
        FPEncoding::Float6E3M2EXT => NumberType::Microscaling(Microscaling::E3M2),
        FPEncoding::Float8UnsignedE8M0EXT => NumberType::Microscaling(Microscaling::E8M0),
        FPEncoding::MXInt8EXT => NumberType::Microscaling(Microscaling::Int8),
    }
}
