//! Capabilities, extensions and versions: what a module has, and what the grammar says that its words need.

use rustc_hash::FxHashSet;

use crate::base::Diagnostic;
use crate::listing::{Listing, Operand, Operands};
use crate::spec::{BuiltIn, Capability, Entry, EnumKind, Op, OperandKind, OperandSpec, Quantity, Version};

/// What a module declares.
pub struct Features {
    pub version: Version,
    /// With those that they imply.
    capabilities: FxHashSet<Capability>,
    extensions: FxHashSet<Vec<u8>>,
}

impl Features {
    pub fn of(listing: &Listing) -> Self {
        let declared = |op| listing.insts.iter().filter(move |inst| inst.op == op).map(|inst| listing.operands(inst));
        let mut pending: Vec<_> = declared(Op::Capability).flat_map(|operands| operands.words()).collect();
        let mut capabilities = FxHashSet::default();
        while let Some(word) = pending.pop() {
            if Capability::from_word(word).is_some_and(|capability| capabilities.insert(capability)) {
                let entry = EnumKind::Capability.info().enumerants.by_number(word);
                pending.extend(entry.iter().flat_map(|entry| entry.capabilities).map(|implied| implied.word()));
            }
        }
        let extensions = declared(Op::Extension).map(|operands| operands.split_string().0).collect();
        Self { version: listing.header.version, capabilities, extensions }
    }

    pub fn has(&self, capability: Capability) -> bool {
        self.capabilities.contains(&capability)
    }

    pub fn has_any(&self, capabilities: &[Capability]) -> bool {
        capabilities.iter().any(|&capability| self.has(capability))
    }

    pub fn has_extension(&self, name: &str) -> bool {
        self.extensions.contains(name.as_bytes())
    }

    /// Checks that each opcode and enumerant of `listing` is available.
    pub fn check(&self, listing: &Listing) -> Result<(), Diagnostic> {
        listing.insts.iter().try_for_each(|inst| {
            let mut verdict = self.allows_opcode(inst.op).map_err(|need| format!("{} {need}", inst.op.name()));
            walk_operands(inst.op, listing.operands(inst), |kind, operand| {
                if let (OperandKind::Enum(kind), Operand::Word(word), Ok(())) = (kind, operand, &verdict) {
                    verdict = enumerants(kind, word).try_for_each(|entry| {
                        let allowed = self.allows_enumerant(kind, entry);
                        allowed.map_err(|need| format!("{} {} {need}", kind.info().name, entry.name))
                    });
                }
            });
            verdict.map_err(|message| Diagnostic::error(message).at(inst.place))
        })
    }

    fn allows_opcode(&self, op: Op) -> Result<(), String> {
        let entry = op.info();
        match op {
            Op::ImageSparseSampleProjImplicitLod
            | Op::ImageSparseSampleProjExplicitLod
            | Op::ImageSparseSampleProjDrefImplicitLod
            | Op::ImageSparseSampleProjDrefExplicitLod => Err("is reserved".into()),
            Op::TerminateInvocation => self.has_capability_for(entry).and_then(|()| self.has_version_for(entry)),
            // The capability brings the instruction, and is itself tied to a version or an extension.
            _ if !entry.capabilities.is_empty() && entry.until.is_none() => self.has_capability_for(entry),
            _ if entry.since.is_none() && entry.extensions.is_empty() => Ok(()),
            _ => self.has_capability_for(entry).and_then(|()| self.has_version_for(entry)),
        }
    }

    fn allows_enumerant(&self, kind: EnumKind, entry: &Entry) -> Result<(), String> {
        let is_always_declarable = |word| {
            matches!(BuiltIn::from_word(word), Some(BuiltIn::PointSize | BuiltIn::ClipDistance | BuiltIn::CullDistance))
        };
        match kind {
            // Compilers declare these with every `gl_PerVertex`; only their use needs the capability.
            EnumKind::BuiltIn if is_always_declarable(entry.number) => Ok(()),
            EnumKind::GroupOperation if self.has_extension("SPV_AMD_shader_ballot") => Ok(()),
            EnumKind::Capability => self.has_version_for(entry),
            _ => self.has_capability_for(entry).and_then(|()| self.has_version_for(entry)),
        }
    }

    fn has_capability_for(&self, entry: &Entry) -> Result<(), String> {
        if entry.capabilities.is_empty() || self.has_any(entry.capabilities) {
            return Ok(());
        }
        let names: Vec<_> = entry.capabilities.iter().map(|capability| format!("{capability:?}")).collect();
        Err(format!("needs the capability {}", names.join(" or ")))
    }

    fn has_version_for(&self, entry: &Entry) -> Result<(), String> {
        if let Some(last) = entry.until.filter(|&last| last < self.version) {
            return Err(format!("does not exist after SPIR-V {last}"));
        }
        let is_core = entry.since.map_or(entry.extensions.is_empty(), |since| since <= self.version);
        if is_core || entry.extensions.iter().any(|name| self.has_extension(name)) {
            return Ok(());
        }
        let version = entry.since.map(|since| format!("SPIR-V {since}"));
        let ways: Vec<_> =
            version.into_iter().chain(entry.extensions.iter().map(|name| format!("the extension {name}"))).collect();
        Err(format!("needs {}", ways.join(" or ")))
    }
}

/// The enumerant that `word` is, or those whose bits it has, from the lowest.
pub fn enumerants(kind: EnumKind, word: u32) -> impl DoubleEndedIterator<Item = &'static Entry> {
    let info = kind.info();
    let bits = (0..if info.is_mask { u32::BITS - word.leading_zeros() } else { 0 }).map(move |bit| word & 1 << bit);
    let values = bits.filter(|&bit| bit != 0).chain((!info.is_mask).then_some(word));
    values.filter_map(|value| info.enumerants.by_number(value))
}

/// Visits the operands with their kinds, up to the first whose size or meaning depends on other instructions.
pub fn walk_operands(op: Op, mut operands: &[Operand], mut visit: impl FnMut(OperandKind, Operand)) {
    let own = op.info().operands.iter().skip(usize::from(op.has_type()) + usize::from(op.has_result()));
    let mut expected: smallvec::SmallVec<[OperandSpec; 16]> = own.rev().copied().collect();
    while let (Some(spec), [operand, rest @ ..]) = (expected.pop(), operands) {
        visit(spec.kind, *operand);
        if spec.quantity == Quantity::Any {
            expected.push(spec);
        }
        operands = match (spec.kind, *operand) {
            (OperandKind::LiteralString, _) => operands.split_string().1,
            (OperandKind::Enum(kind), Operand::Word(word)) => {
                expected.extend(enumerants(kind, word).flat_map(|entry| entry.operands).rev().copied());
                rest
            }
            (OperandKind::IdRef | OperandKind::IdScope | OperandKind::IdMemorySemantics, _) => rest,
            (OperandKind::LiteralInteger | OperandKind::LiteralFloat, _) => rest,
            _ => return,
        };
    }
}
