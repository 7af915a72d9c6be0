//! The small modules in `tests/check/*.cases`.
//!
//! A case starts with `== VERDICT: TEXT`. The text is part of the error, or says why a valid case is there. The lines
//! below are put into a compute shader, each in the section that it belongs to, and `;!` marks the one at fault. A
//! variable named `%listed` joins the entry point's interface.

use std::fs;

use crate::support::project_path;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Valid,
    /// Valid, but not in a Vulkan environment.
    NotForVulkan,
    /// Refused by `check`, and still optimized.
    Invalid,
    /// Refused by the optimizer too.
    Unsafe,
}

pub struct Case {
    pub verdict: Verdict,
    pub title: String,
    pub text: String,
}

impl Case {
    /// The number of the line at fault.
    pub fn marked_line(&self) -> Option<usize> {
        self.text.lines().position(|line| line.ends_with(";!")).map(|index| index + 1)
    }
}

pub fn of_family(family: &str) -> Vec<Case> {
    let file = fs::read_to_string(project_path(&format!("tests/check/{family}.cases"))).unwrap();
    let parse = |case: &str| {
        let (heading, lines) = case.split_once('\n').unwrap();
        let (verdict, title) = heading.split_once(": ").unwrap();
        let verdict = match verdict {
            "valid" => Verdict::Valid,
            "not for Vulkan" => Verdict::NotForVulkan,
            "invalid" => Verdict::Invalid,
            "unsafe" => Verdict::Unsafe,
            _ => panic!("unknown verdict {verdict}"),
        };
        Case { verdict, title: title.to_owned(), text: shader(lines) }
    };
    file.split("== ").skip(1).map(parse).collect()
}

pub fn shader(lines: &str) -> String {
    let [mut capabilities, mut annotations, mut globals, mut code] = [const { String::new() }; 4];
    for line in lines.lines() {
        let opcode = line.split_whitespace().find(|word| word.starts_with("Op")).unwrap_or_default();
        let section = match opcode {
            "OpCapability" => &mut capabilities,
            "OpExecutionMode" | "OpDecorate" | "OpMemberDecorate" => &mut annotations,
            "OpVariable" if !line.contains(" Function") => &mut globals,
            _ if opcode.starts_with("OpType") || opcode.contains("Constant") => &mut globals,
            _ => &mut code,
        };
        section.extend([line, "\n"]);
    }
    let listed = if lines.contains("%listed =") { "%listed" } else { "" };
    format!(
        r#"OpCapability Shader
{capabilities}%glsl = OpExtInstImport "GLSL.std.450"
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" %shared {listed}
OpExecutionMode %main LocalSize 1 1 1
{annotations}%void = OpTypeVoid
%fn = OpTypeFunction %void
%bool = OpTypeBool
%uint = OpTypeInt 32 0
%float = OpTypeFloat 32
%vec2 = OpTypeVector %float 2
%local = OpTypePointer Function %uint
%to_shared = OpTypePointer Workgroup %uint
%true = OpConstantTrue %bool
%zero = OpConstant %uint 0
%one = OpConstant %uint 1
%half = OpConstant %float 0.5
%pair = OpConstantComposite %vec2 %half %half
%shared = OpVariable %to_shared Workgroup
{globals}%main = OpFunction %void None %fn
%entry = OpLabel
{code}OpReturn
OpFunctionEnd
"#
    )
}
