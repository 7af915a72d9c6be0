//! Proving or testing that two modules compute the same.

use super::{Error, ErrorKind, Message, Module};
use crate::base::Diagnostic;
use crate::equiv::{self, Evidence, Request, Side};
use crate::exec::{Buffer, Literal, Resource};

/// The settings of [`Module::equiv`]. By default every input is free, and trials count where there is no proof.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct EquivOptions(Request);

impl EquivOptions {
    /// Lets only a proof count, as `--prove` does.
    pub fn prove(mut self) -> Self {
        self.0.evidence = Evidence::Proof;
        self
    }

    /// Tries no proof, as `--trials-only` does.
    pub fn trials_only(mut self) -> Self {
        self.0.evidence = Evidence::Trials;
        self
    }

    /// Sets the budget of all trials together, as `--max-steps` does.
    pub fn max_steps(mut self, steps: u64) -> Self {
        self.0.effort.steps = steps;
        self
    }

    /// Fixes the first words of a uniform or storage buffer.
    pub fn buffer(self, set: u32, binding: u32, words: &[u32]) -> Self {
        self.with(Resource::Descriptor { set, binding }, words)
    }

    /// Fixes the first words of the push constants.
    pub fn push_constants(self, words: &[u32]) -> Self {
        self.with(Resource::PushConstants, words)
    }

    /// Fixes the specialization constant with this `SpecId`, as its bits.
    pub fn specialize(mut self, id: u32, bits: u64) -> Self {
        self.0.given.specialization.push((id, Literal::Bits(bits)));
        self
    }

    fn with(mut self, resource: Resource, words: &[u32]) -> Self {
        self.0.given.buffers.retain(|buffer| buffer.resource != resource);
        self.0.given.buffers.push(Buffer { resource, element: 0, words: words.to_vec() });
        self
    }
}

/// The four answers of [`Module::equiv`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// For every input, the second module does nothing that the first may not do.
    Proved,
    /// There is no proof, but trials reached every store and effect, and found no difference.
    Tested,
    /// They differ on some input, or in their interfaces.
    Different,
    /// Neither a proof nor trials could tell.
    Undecided,
}

/// The result of [`Module::equiv`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Equivalence {
    /// The answer.
    pub verdict: Verdict,
    /// What differs, or why nothing could be told. It is empty for the other verdicts.
    pub summary: String,
    /// The places in each module that the summary is about.
    pub remarks: [Vec<Message>; 2],
    /// The inputs on which the modules differ, a line each.
    pub inputs: Vec<String>,
}

impl Module {
    /// Whether `new` computes what this module does, as `spvasm-opt equiv` tells it.
    ///
    /// It is an error if a module is too broken to mean anything, or if neither has an input that `options` fix.
    ///
    /// ```
    /// use spvasm_opt::{EquivOptions, Module, Verdict};
    ///
    /// let shader = |code: &str| {
    ///     Module::from_text(&format!(
    ///         r#"OpCapability Shader
    ///            OpMemoryModel Logical GLSL450
    ///            OpEntryPoint Vertex %main "main" %in %out
    ///            OpDecorate %in Location 0  OpDecorate %out Location 0
    ///            %void = OpTypeVoid  %main_type = OpTypeFunction %void
    ///            %uint = OpTypeInt 32 0  %two = OpConstant %uint 2
    ///            %to_in = OpTypePointer Input %uint  %in = OpVariable %to_in Input
    ///            %to_out = OpTypePointer Output %uint  %out = OpVariable %to_out Output
    ///            %main = OpFunction %void None %main_type
    ///            %entry = OpLabel  %x = OpLoad %uint %in  %y = {code}  OpStore %out %y  OpReturn
    ///            OpFunctionEnd"#
    ///     ))
    /// };
    /// let (doubled, options) = (shader("OpIMul %uint %x %two")?, EquivOptions::default());
    /// assert_eq!(doubled.equiv(&shader("OpIAdd %uint %x %x")?, &options)?.verdict, Verdict::Proved);
    /// assert_eq!(doubled.equiv(&shader("OpIAdd %uint %x %two")?, &options)?.verdict, Verdict::Different);
    /// # Ok::<(), spvasm_opt::Error>(())
    /// ```
    pub fn equiv(&self, new: &Self, options: &EquivOptions) -> Result<Equivalence, Error> {
        let runnable = |module: &Self| {
            equiv::runnable(module.listing.clone()).map_err(|errors| module.origin.error(ErrorKind::Check, errors))
        };
        let (a, b, origins) = (runnable(self)?, runnable(new)?, [&self.origin, &new.origin]);
        let refuse = |reason| self.origin.error(ErrorKind::Flags, [Diagnostic::error(reason)]);
        options.0.given.check([&a, &b]).map_err(refuse)?;
        let plain =
            |verdict| Equivalence { verdict, summary: String::new(), remarks: Default::default(), inputs: Vec::new() };
        Ok(match equiv::compare(&a, &b, &options.0) {
            equiv::Verdict::Proved => plain(Verdict::Proved),
            equiv::Verdict::Tested { .. } => plain(Verdict::Tested),
            equiv::Verdict::Different(difference) => Equivalence {
                verdict: Verdict::Different,
                remarks: Side::BOTH.map(|side| origins[side].messages([difference.sides[side].clone()])),
                summary: difference.summary,
                inputs: difference.inputs,
            },
            equiv::Verdict::Undecided(doubt) => Equivalence {
                summary: doubt.summary([self.origin.name(), new.origin.name()]),
                remarks: Side::BOTH.map(|side| origins[side].messages(doubt.remarks(side).to_vec())),
                ..plain(Verdict::Undecided)
            },
        })
    }
}
