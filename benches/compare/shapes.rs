//! Large compute shaders, each of which repeats one piece of code. A piece updates the local `%state`, and `#` in it
//! stands for its number, `@` for that of the next, and `$` for how many there are.

pub struct Shape {
    pub name: &'static str,
    /// How many pieces the smaller module has.
    pub pieces: usize,
    /// Declarations of the whole module.
    globals: &'static str,
    /// Variables of the entry point, for each piece.
    locals: &'static str,
    /// Before the first piece.
    opening: &'static str,
    code: &'static str,
    /// After all `code`, for each piece from the last to the first.
    closing: &'static str,
    /// After that, for each piece.
    results: &'static str,
    /// Functions, for each piece.
    functions: &'static str,
}

const PLAIN: Shape = Shape {
    name: "",
    pieces: 0,
    globals: "",
    locals: "",
    opening: "",
    code: "",
    closing: "",
    results: "",
    functions: "",
};

pub const SHAPES: &[Shape] = &[
    Shape {
        name: "one block",
        pieces: 5000,
        code: "%old# = OpLoad %uint %state
            %high# = OpShiftRightLogical %uint %old# %five
            %again# = OpShiftRightLogical %uint %old# %five
            %same# = OpIMul %uint %again# %one
            %mixed# = OpBitwiseXor %uint %old# %high#
            %new# = OpIAdd %uint %mixed# %same#
            OpStore %state %new#",
        ..PLAIN
    },
    Shape {
        name: "branches",
        pieces: 1000,
        locals: "%picked# = OpVariable %local Function",
        code: "%old# = OpLoad %uint %state
            OpStore %picked# %old#
            %low# = OpBitwiseAnd %uint %old# %five
            %taken# = OpIEqual %bool %low# %one
            OpSelectionMerge %join# None
            OpBranchConditional %taken# %then# %join#
            %then# = OpLabel
            %ticket# = OpAtomicIAdd %uint %word %one %zero %number#
            OpStore %picked# %ticket#
            OpBranch %join#
            %join# = OpLabel
            %chosen# = OpLoad %uint %picked#
            %new# = OpIAdd %uint %chosen# %old#
            OpStore %state %new#",
        ..PLAIN
    },
    Shape {
        name: "calls",
        pieces: 1000,
        code: "%call# = OpFunctionCall %void %helper# %state",
        functions: "%helper# = OpFunction %void None %helper_type
            %argument# = OpFunctionParameter %local
            %start# = OpLabel
            %old# = OpLoad %uint %argument#
            %is_done# = OpIEqual %bool %old# %number#
            OpSelectionMerge %rest# None
            OpBranchConditional %is_done# %early# %rest#
            %early# = OpLabel
            OpReturn
            %rest# = OpLabel
            %word# = OpAccessChain %buffer %data %zero
            %new# = OpAtomicXor %uint %word# %one %zero %old#
            OpStore %argument# %new#
            OpReturn
            OpFunctionEnd",
        ..PLAIN
    },
    Shape {
        name: "unrolled loops",
        pieces: 300,
        locals: "%counter# = OpVariable %local Function",
        code: "OpStore %counter# %zero
            OpBranch %head#
            %head# = OpLabel
            %trip# = OpLoad %uint %counter#
            %more# = OpULessThan %bool %trip# %five
            OpLoopMerge %exit# %body# Unroll
            OpBranchConditional %more# %body# %exit#
            %body# = OpLabel
            %old# = OpLoad %uint %state
            %next# = OpIAdd %uint %trip# %one
            %high# = OpShiftRightLogical %uint %old# %next#
            %new# = OpBitwiseXor %uint %old# %high#
            OpStore %state %new#
            OpStore %counter# %next#
            OpBranch %head#
            %exit# = OpLabel",
        ..PLAIN
    },
    Shape {
        name: "private array",
        pieces: 2000,
        globals: "%length = OpConstant %uint $
            %Array = OpTypeArray %uint %length
            %private_Array = OpTypePointer Private %Array
            %private = OpTypePointer Private %uint
            %array = OpVariable %private_Array Private",
        code: "%old# = OpLoad %uint %state
            %element# = OpAccessChain %private %array %number#
            OpStore %element# %old#
            %high# = OpShiftRightLogical %uint %old# %five
            %kept# = OpLoad %uint %element#
            %new# = OpIAdd %uint %kept# %high#
            OpStore %state %new#",
        ..PLAIN
    },
    Shape {
        name: "inserts",
        pieces: 3000,
        globals: "%length = OpConstant %uint $
            %Array = OpTypeArray %uint %length
            %whole0 = OpUndef %Array",
        code: "%part# = OpAtomicIAdd %uint %word %one %zero %number#
            %whole@ = OpCompositeInsert %Array %part# %whole# #",
        results: "%read# = OpCompositeExtract %uint %whole$ #
            %used# = OpAtomicXor %uint %word %one %zero %read#",
        ..PLAIN
    },
    Shape {
        name: "breaks and variables",
        pieces: 800,
        locals: "%own# = OpVariable %local Function",
        opening: "OpSelectionMerge %test$ None
            OpSwitch %zero %test0
            %test0 = OpLabel",
        code: "%ticket# = OpAtomicIAdd %uint %word %one %zero %number#
            OpStore %own# %ticket#
            %is_done# = OpIEqual %bool %ticket# %five
            OpBranchConditional %is_done# %test$ %test@
            %test@ = OpLabel",
        results: "%read# = OpLoad %uint %own#
            %used# = OpAtomicXor %uint %word %one %zero %read#",
        ..PLAIN
    },
    Shape {
        name: "nest and variables",
        pieces: 100,
        locals: "%own# = OpVariable %local Function",
        code: "%ticket# = OpAtomicIAdd %uint %word %one %zero %number#
            OpStore %own# %ticket#
            %goes_on# = OpINotEqual %bool %ticket# %five
            OpSelectionMerge %join# None
            OpBranchConditional %goes_on# %then# %join#
            %then# = OpLabel",
        closing: "OpBranch %join#
            %join# = OpLabel",
        results: "%read# = OpLoad %uint %own#
            %used# = OpAtomicXor %uint %word %one %zero %read#",
        ..PLAIN
    },
];

impl Shape {
    pub fn assembly(&self, pieces: usize) -> String {
        let fill = |template: &str, piece: usize| {
            let numbers = [('#', piece), ('@', piece + 1), ('$', pieces)];
            numbers.into_iter().fold(format!("{template}\n"), |text, (mark, n)| text.replace(mark, &n.to_string()))
        };
        let repeat = |template: &str| (0..pieces).map(|piece| fill(template, piece)).collect::<String>();
        let [numbers, locals, code, results, functions] =
            ["%number# = OpConstant %uint #", self.locals, self.code, self.results, self.functions].map(repeat);
        let closing: String = (0..pieces).rev().map(|piece| fill(self.closing, piece)).collect();
        let [globals, opening] = [self.globals, self.opening].map(|template| fill(template, 0));
        format!(
            r#"; Version: 1.3
            OpCapability Shader
            OpMemoryModel Logical GLSL450
            OpEntryPoint GLCompute %main "main"
            OpExecutionMode %main LocalSize 1 1 1
            OpDecorate %Data Block
            OpMemberDecorate %Data 0 Offset 0
            OpDecorate %data DescriptorSet 0
            OpDecorate %data Binding 0
            %void = OpTypeVoid
            %bool = OpTypeBool
            %uint = OpTypeInt 32 0
            %Data = OpTypeStruct %uint
            %buffer_Data = OpTypePointer StorageBuffer %Data
            %buffer = OpTypePointer StorageBuffer %uint
            %local = OpTypePointer Function %uint
            %main_type = OpTypeFunction %void
            %helper_type = OpTypeFunction %void %local
            %zero = OpConstant %uint 0
            %one = OpConstant %uint 1
            %five = OpConstant %uint 5
            {numbers}{globals}
            %data = OpVariable %buffer_Data StorageBuffer
            %main = OpFunction %void None %main_type
            %entry = OpLabel
            %state = OpVariable %local Function
            {locals}
            %word = OpAccessChain %buffer %data %zero
            %first = OpLoad %uint %word
            OpStore %state %first
            {opening}{code}{closing}{results}
            %last = OpLoad %uint %state
            OpStore %word %last
            OpReturn
            OpFunctionEnd
            {functions}"#
        )
    }
}
