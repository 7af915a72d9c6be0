//! Capabilities, extensions and versions: what a module has, and what the grammar says that its words need.

use rustc_hash::FxHashSet;

use crate::base::Diagnostic;
use crate::check::{Verdict, require};
use crate::listing::{Choice, Inst, Listing, Operand, Operands, Shape, Slot, bits_of};
use crate::spec::{Capability, Entry, EnumInfo, EnumKind, Op, Version};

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
                pending.extend(entry.iter().flat_map(|entry| entry.capabilities()).map(|implied| implied.word()));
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
        let mut shape = Shape::of(listing);
        listing.insts.iter().try_for_each(|inst| {
            let verdict = self.allows(inst, listing.operands(inst), &mut shape);
            verdict.map_err(|need| Diagnostic::error(need).at(inst.place))
        })
    }

    fn allows(&self, inst: &Inst, operands: &[Operand], shape: &mut Shape) -> Verdict {
        self.allows_opcode(inst.op).map_err(|need| format!("{} {need}", inst.op.name()))?;
        if inst.op == Op::Extension {
            return self.allows_extension(&operands.split_string().0);
        }
        shape.begin(inst.op, inst.ty);
        let mut rest = operands;
        while let (Some(expected), Some(&operand)) = (shape.next(operands), rest.first()) {
            rest = match (expected.slot, operand) {
                (Slot::String, _) => rest.split_string().1,
                (Slot::Choice(choice), Operand::Word(word)) => {
                    if let Choice::Enumerant(kind) = choice {
                        self.allows_word(kind, word)?;
                    }
                    shape.choose(choice, word);
                    &rest[1..]
                }
                // No enumerant follows a number of several words, so it does not matter that it counts as one here.
                _ => &rest[1..],
            };
        }
        Ok(())
    }

    fn allows_extension(&self, name: &[u8]) -> Verdict {
        let since = match name {
            b"SPV_KHR_vulkan_memory_model" => Version::V1_3,
            b"SPV_KHR_workgroup_memory_explicit_layout" | b"SPV_EXT_mesh_shader" => Version::V1_4,
            b"SPV_NV_shader_invocation_reorder" => Version::V1_4,
            _ => Version::V1_0,
        };
        require!(since <= self.version, "the extension needs SPIR-V {since}");
        Ok(())
    }

    fn allows_word(&self, kind: &EnumInfo, word: u32) -> Verdict {
        let values = bits_of(if kind.is_mask { word } else { 0 }).chain((!kind.is_mask).then_some(word));
        values.filter_map(|value| kind.enumerants.by_number(value)).try_for_each(|entry| {
            self.allows_enumerant(kind, entry).map_err(|need| format!("{} {} {need}", kind.name, entry.name()))
        })
    }

    fn allows_opcode(&self, op: Op) -> Verdict {
        let entry = op.info();
        match op {
            Op::ImageSparseSampleProjImplicitLod
            | Op::ImageSparseSampleProjExplicitLod
            | Op::ImageSparseSampleProjDrefImplicitLod
            | Op::ImageSparseSampleProjDrefExplicitLod => Err("is reserved".into()),
            Op::TerminateInvocation => self.has_capability_for(entry).and_then(|()| self.has_version_for(entry)),
            // The capability brings the instruction, and is itself tied to a version or an extension.
            _ if !entry.capabilities().is_empty() && entry.until.is_none() => self.has_capability_for(entry),
            _ if entry.since.is_none() && entry.extensions().len() == 0 => Ok(()),
            _ => self.has_capability_for(entry).and_then(|()| self.has_version_for(entry)),
        }
    }

    fn allows_enumerant(&self, kind: &EnumInfo, entry: &Entry) -> Verdict {
        match (kind.name, entry.name()) {
            // Compilers declare these with every `gl_PerVertex`; only their use needs the capability.
            ("BuiltIn", "PointSize" | "ClipDistance" | "CullDistance") => Ok(()),
            ("GroupOperation", _) if self.has_extension("SPV_AMD_shader_ballot") => Ok(()),
            ("Capability", _) => self.has_version_for(entry),
            _ => self.has_capability_for(entry).and_then(|()| self.has_version_for(entry)),
        }
    }

    fn has_capability_for(&self, entry: &Entry) -> Verdict {
        if entry.capabilities().is_empty() || self.has_any(entry.capabilities()) {
            return Ok(());
        }
        let names: Vec<_> = entry.capabilities().iter().map(|capability| format!("{capability:?}")).collect();
        Err(format!("needs the capability {}", names.join(" or ")))
    }

    fn has_version_for(&self, entry: &Entry) -> Verdict {
        if let Some(last) = entry.until.filter(|&last| last < self.version) {
            return Err(format!("does not exist after SPIR-V {last}"));
        }
        let is_core = entry.since.map_or(entry.extensions().len() == 0, |since| since <= self.version);
        if is_core || entry.extensions().any(|name| self.has_extension(name)) {
            return Ok(());
        }
        let version = entry.since.map(|since| format!("SPIR-V {since}"));
        let ways: Vec<_> =
            version.into_iter().chain(entry.extensions().map(|name| format!("the extension {name}"))).collect();
        Err(format!("needs {}", ways.join(" or ")))
    }
}
