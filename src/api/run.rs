//! Running a compute shader without a GPU.

use super::{CheckOptions, Error, ErrorKind, Message, Module};
use crate::exec::{self, Buffer, Launch, Literal, Resource};
use crate::{check, ir};

/// The settings and the buffers of one [run](Module::run). The default is one workgroup of the first compute entry
/// point, without buffers.
#[derive(Debug, Default)]
#[must_use]
pub struct Dispatch<'a> {
    launch: Launch,
    /// Each with the words that get its contents in the end.
    buffers: Vec<(Resource, &'a mut [u32])>,
    push_constants: Option<Vec<u32>>,
}

impl<'a> Dispatch<'a> {
    /// Runs the entry point of this name.
    pub fn entry(mut self, name: &str) -> Self {
        self.launch.entry = Some(name.to_owned());
        self
    }

    /// Runs this many workgroups along x, y and z.
    pub fn groups(mut self, groups: [u32; 3]) -> Self {
        self.launch.groups = groups;
        self
    }

    /// Binds a uniform or storage buffer. What the shader writes is in `words` after a successful run.
    pub fn buffer(mut self, set: u32, binding: u32, words: &'a mut [u32]) -> Self {
        self.buffers.push((Resource::Descriptor { set, binding }, words));
        self
    }

    /// Sets the push constants.
    pub fn push_constants(mut self, words: &[u32]) -> Self {
        self.push_constants = Some(words.to_vec());
        self
    }

    /// Gives the specialization constant with this `SpecId` a value, as its bits.
    pub fn specialize(mut self, id: u32, bits: u64) -> Self {
        self.launch.specialization.push((id, Literal::Bits(bits)));
        self
    }
}

impl Module {
    /// Interprets a compute shader, and returns the warnings, such as of a word that it left undefined.
    ///
    /// An access out of bounds, or a shader that does not end, is an error that leaves the buffers as they were.
    ///
    /// ```
    /// use spvasm_opt::{Dispatch, Module};
    ///
    /// let module = Module::from_text(
    ///     r#"OpCapability Shader
    ///        OpMemoryModel Logical GLSL450
    ///        OpEntryPoint GLCompute %main "main" %counter
    ///        OpExecutionMode %main LocalSize 1 1 1
    ///        OpDecorate %Counter Block
    ///        OpMemberDecorate %Counter 0 Offset 0
    ///        OpDecorate %counter DescriptorSet 0
    ///        OpDecorate %counter Binding 0
    ///        %void = OpTypeVoid  %main_type = OpTypeFunction %void
    ///        %uint = OpTypeInt 32 0  %zero = OpConstant %uint 0  %device = OpConstant %uint 1
    ///        %Counter = OpTypeStruct %uint
    ///        %to_Counter = OpTypePointer StorageBuffer %Counter
    ///        %to_uint = OpTypePointer StorageBuffer %uint
    ///        %counter = OpVariable %to_Counter StorageBuffer
    ///        %main = OpFunction %void None %main_type
    ///        %entry = OpLabel
    ///        %count = OpAccessChain %to_uint %counter %zero
    ///        %old = OpAtomicIIncrement %uint %count %device %zero
    ///        OpReturn
    ///        OpFunctionEnd"#,
    /// )?;
    /// let mut counter = [10];
    /// module.run(Dispatch::default().groups([3, 2, 1]).buffer(0, 0, &mut counter))?;
    /// assert_eq!(counter, [16]);
    /// # Ok::<(), spvasm_opt::Error>(())
    /// ```
    pub fn run(&self, dispatch: Dispatch<'_>) -> Result<Vec<Message>, Error> {
        let fail = |errors| self.origin.error(ErrorKind::Run, errors);
        let module = ir::Module::lower(self.listing.clone()).map_err(fail)?;
        check::safety_net(&module, &CheckOptions::default()).map_err(fail)?;

        let bound = dispatch.buffers.iter().map(|(resource, words)| (*resource, words.to_vec()));
        let contents = bound.chain(dispatch.push_constants.map(|words| (Resource::PushConstants, words)));
        let mut buffers: Vec<_> = contents.map(|(resource, words)| Buffer { resource, element: 0, words }).collect();
        let warnings = exec::run(&module, &dispatch.launch, &mut buffers).map_err(|error| fail(vec![error]))?;
        for ((_, words), buffer) in dispatch.buffers.into_iter().zip(buffers) {
            words.copy_from_slice(&buffer.words);
        }
        Ok(self.origin.messages(warnings))
    }
}
