//! The commands `run` and `equiv`.

mod equiv;
mod run;

/// Declarations that the tests' modules share. The buffer at 0:0 is an array of words, with pointers `%w0` to `%w3`.
const PRELUDE: &str = "
    %void = OpTypeVoid
    %fn = OpTypeFunction %void
    %bool = OpTypeBool
    %uint = OpTypeInt 32 0
    %float = OpTypeFloat 32
    %vec2 = OpTypeVector %float 2
    %vec4 = OpTypeVector %float 4
    %u0 = OpConstant %uint 0
    %u1 = OpConstant %uint 1
    %u2 = OpConstant %uint 2
    %u3 = OpConstant %uint 3
    %f0 = OpConstant %float 0
    %f1 = OpConstant %float 1
    %undef = OpUndef %uint
    %words = OpTypeRuntimeArray %uint
    %Block = OpTypeStruct %words
    %block = OpTypePointer StorageBuffer %Block
    %word = OpTypePointer StorageBuffer %uint
    %local = OpTypePointer Function %uint
    %input = OpTypePointer Input %uint
    %buffer = OpVariable %block StorageBuffer";

/// The parts of a module that differ from test to test.
#[derive(Clone, Copy)]
pub struct Shader<'a> {
    pub capabilities: &'a str,
    /// The entry point `%main`, its modes, and decorations.
    pub head: &'a str,
    pub globals: &'a str,
    pub body: &'a str,
}

const ONE_INVOCATION: &str = "OpEntryPoint GLCompute %main \"main\"\nOpExecutionMode %main LocalSize 1 1 1";

impl<'a> Shader<'a> {
    pub const fn compute(body: &'a str) -> Self {
        Self { capabilities: "", head: ONE_INVOCATION, globals: "", body }
    }

    pub fn text(self) -> String {
        let Self { capabilities, head, globals, body } = self;
        let capabilities: String =
            capabilities.split_whitespace().map(|name| format!("OpCapability {name}\n")).collect();
        let words: String =
            (0..4).map(|index| format!("%w{index} = OpAccessChain %word %buffer %u0 %u{index}\n")).collect();
        let text = format!(
            "; Version: 1.3
            OpCapability Shader
            {capabilities}%glsl = OpExtInstImport \"GLSL.std.450\"
            OpMemoryModel Logical GLSL450
            {head}
            OpDecorate %words ArrayStride 4
            OpDecorate %Block Block
            OpMemberDecorate %Block 0 Offset 0
            OpDecorate %buffer DescriptorSet 0
            OpDecorate %buffer Binding 0{PRELUDE}
            {globals}
            %main = OpFunction %void None %fn
            %entry = OpLabel
            %variable = OpVariable %local Function
            {words}{body}
            OpReturn
            OpFunctionEnd"
        );
        text.lines().map(|line| line.trim_start().to_owned() + "\n").collect()
    }
}
