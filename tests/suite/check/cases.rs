//! The small modules in `tests/check/*.cases`.
//!
//! A case starts with `== RULE [SETTING...]: TEXT`. It must break that rule and no other, with the text in the
//! message, at the line that `;!` marks if one does. `valid` in place of a rule breaks none, and its text says why it
//! is there. A setting is an environment, an execution model, or a flag of `check`. By default a case is a
//! `GLCompute` shader, in the newest environment of the first kind that its rule holds in. A pedantic
//! rule implies `--pedantic`, and that flag implies that `spirv-val` accepts the case.
//!
//! The lines below the heading are put into a small module, each in the section that it belongs to:
//! - `+Name` lines are capabilities and extensions, as in `+Int64 RayQueryKHR SPV_KHR_ray_query`;
//! - an `OpMemoryModel`, an `OpEntryPoint` or any `OpExecutionMode` replaces the module's own;
//! - `| ` puts a line among the globals, and `> ` after the function;
//! - a global variable whose name starts with `%listed` joins the entry point's interface;
//! - of the [`DECLARATIONS`], those that the case mentions and does not define are there.
//!
//! With the setting `whole`, the lines are the module.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use crate::support::{Folder, project_path};

const DECLARATIONS: &str = "\
%void = OpTypeVoid
%fn = OpTypeFunction %void
%bool = OpTypeBool
%uint = OpTypeInt 32 0
%int = OpTypeInt 32 1
%uchar = OpTypeInt 8 0
%ushort = OpTypeInt 16 0
%ulong = OpTypeInt 64 0
%float = OpTypeFloat 32
%f16 = OpTypeFloat 16
%double = OpTypeFloat 64
%vec2 = OpTypeVector %float 2
%vec3 = OpTypeVector %float 3
%vec4 = OpTypeVector %float 4
%uvec2 = OpTypeVector %uint 2
%uvec3 = OpTypeVector %uint 3
%uvec4 = OpTypeVector %uint 4
%sampler = OpTypeSampler
%local = OpTypePointer Function %uint
%to_shared = OpTypePointer Workgroup %uint
%true = OpConstantTrue %bool
%zero = OpConstant %uint 0
%one = OpConstant %uint 1
%two = OpConstant %uint 2
%three = OpConstant %uint 3
%four = OpConstant %uint 4
%half = OpConstant %float 0.5
%pair = OpConstantComposite %vec2 %half %half
%xy = OpConstantComposite %uvec2 %one %one
%shared = OpVariable %to_shared Workgroup";

/// A line of `check --list-rules`.
pub struct Rule {
    pub is_safety: bool,
    pub is_pedantic: bool,
    /// The kinds of environment, such as `vulkan`; or `all`.
    pub environments: String,
}

pub fn rules() -> BTreeMap<String, Rule> {
    let mut rules = BTreeMap::new();
    for line in Folder::new().run(["check", "--list-rules"]).success().lines() {
        let [id, level, environments, ..] = line.split_whitespace().collect::<Vec<_>>()[..] else { panic!("{line}") };
        let rule = Rule {
            is_safety: level == "safety",
            is_pedantic: level == "pedantic",
            environments: environments.to_owned(),
        };
        assert!(rules.insert(id.to_owned(), rule).is_none(), "two rules are called {id}");
    }
    rules
}

pub struct Case {
    pub heading: String,
    /// A valid case has none.
    pub rule: Option<String>,
    pub message: String,
    pub env: String,
    pub flags: Vec<String>,
    /// The setting `unlike-spirv-val` says that the reference is known to give the other verdict.
    pub is_disputed: bool,
    pub text: String,
}

impl Case {
    /// The number of the line at fault.
    pub fn marked_line(&self) -> Option<usize> {
        self.text.lines().position(|line| line.ends_with(";!")).map(|index| index + 1)
    }

    fn parse(case: &str, rules: &BTreeMap<String, Rule>) -> Self {
        let (heading, lines) = case.split_once('\n').unwrap();
        let (settings, message) = heading.split_once(": ").unwrap();
        let mut settings = settings.split(' ');
        let rule = settings.next().filter(|&id| id != "valid").map(str::to_owned);
        let kinds = rule.as_ref().and_then(|id| rules.get(id)).map_or("all", |rule| &rule.environments);
        let mut env = match kinds.split(',').next().unwrap() {
            "vulkan" => "vulkan1.3",
            "opencl" => "opencl2.2",
            "opengl" => "opengl4.5",
            _ => "spv1.6",
        };
        let (mut model, mut flags, mut is_disputed) = ("GLCompute", Vec::new(), false);
        for setting in settings {
            match setting {
                "unlike-spirv-val" => is_disputed = true,
                _ if setting.starts_with("--") => flags.extend(setting.split('=').map(str::to_owned)),
                _ if setting.contains('.') => env = setting,
                _ => model = setting,
            }
        }
        if rule.as_ref().and_then(|id| rules.get(id)).is_some_and(|rule| rule.is_pedantic) {
            flags.push("--pedantic".into());
        }
        is_disputed |= rule.is_some() && flags.iter().any(|flag| flag == "--pedantic");
        let text = module(model, minor_version(env), lines);
        Self { heading: heading.into(), rule, message: message.into(), env: env.into(), flags, is_disputed, text }
    }
}

pub fn all() -> Vec<Case> {
    let (rules, mut cases) = (rules(), Vec::new());
    for entry in walkdir::WalkDir::new(project_path("tests/check")).sort_by_file_name() {
        let path = entry.unwrap().into_path();
        if path.extension().is_some_and(|suffix| suffix == "cases") {
            let file = format!("\n{}\n", fs::read_to_string(path).unwrap());
            cases.extend(file.split("\n== ").skip(1).map(|case| Case::parse(&format!("{case}\n"), &rules)));
        }
    }
    cases
}

/// The newest version of SPIR-V that `env` runs is 1.this.
fn minor_version(env: &str) -> u8 {
    match env {
        "opencl2.2" | "opencl2.2embedded" => 2,
        "vulkan1.1" => 3,
        "vulkan1.2" => 5,
        "vulkan1.3" | "vulkan1.4" => 6,
        _ => env.split_once("spv1.").map_or(0, |(_, minor)| minor.parse().unwrap()),
    }
}

/// The capabilities and extensions of an execution model, and execution modes that suffice for it.
fn needs(model: &str) -> (&'static str, &'static [&'static str]) {
    match model {
        "GLCompute" => ("Shader", &["LocalSize 1 1 1"]),
        "Vertex" => ("Shader", &[]),
        "Fragment" => ("Shader", &["OriginUpperLeft"]),
        "Geometry" => ("Geometry", &["InputPoints", "OutputPoints", "OutputVertices 1"]),
        "TessellationControl" | "TessellationEvaluation" => ("Tessellation", &[]),
        "TaskEXT" => ("MeshShadingEXT SPV_EXT_mesh_shader", &["LocalSize 1 1 1"]),
        "MeshEXT" => (
            "MeshShadingEXT SPV_EXT_mesh_shader",
            &["LocalSize 1 1 1", "OutputVertices 3", "OutputPrimitivesEXT 1", "OutputTrianglesEXT"],
        ),
        "TaskNV" | "MeshNV" => ("MeshShadingNV SPV_NV_mesh_shader", &["LocalSize 1 1 1"]),
        "Kernel" => ("Kernel Addresses", &[]),
        _ if model.ends_with("KHR") => ("RayTracingKHR SPV_KHR_ray_tracing", &[]),
        _ => panic!("unknown setting {model}"),
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Part {
    Capabilities,
    Extensions,
    Imports,
    Models,
    EntryPoints,
    Modes,
    Debug,
    Annotations,
    Globals,
    Code,
    After,
}

/// Where `line` goes, and what of it.
fn place(line: &str) -> (Part, &str) {
    let opcode = line.split_whitespace().find(|word| word.starts_with("Op")).unwrap_or_default();
    let part = match opcode {
        _ if line.starts_with("| ") => return (Part::Globals, &line[2..]),
        _ if line.starts_with("> ") => return (Part::After, &line[2..]),
        "OpCapability" => Part::Capabilities,
        "OpExtension" => Part::Extensions,
        "OpExtInstImport" => Part::Imports,
        "OpMemoryModel" | "OpSamplerImageAddressingModeNV" => Part::Models,
        "OpEntryPoint" => Part::EntryPoints,
        "OpExecutionMode" | "OpExecutionModeId" => Part::Modes,
        "OpString" | "OpSource" | "OpName" | "OpMemberName" => Part::Debug,
        "OpVariable" | "OpUntypedVariableKHR" if !line.contains(" Function") => Part::Globals,
        _ if opcode.contains("Decorat") => Part::Annotations,
        _ if opcode.starts_with("OpType") || opcode.contains("Constant") => Part::Globals,
        _ => Part::Code,
    };
    (part, line)
}

fn result_of(line: &str) -> Option<&str> {
    line.split_once(" = ").map(|(result, _)| result.trim_start_matches(['|', '>', ' ']))
}

/// The [`DECLARATIONS`] that `lines` need.
fn declarations(lines: &str) -> Vec<&'static str> {
    let mut mentioned: BTreeSet<_> = lines.split_whitespace().chain(["%fn", "%void"]).collect();
    let defined: BTreeSet<_> = lines.lines().filter_map(result_of).collect();
    let mut needed = Vec::new();
    for line in DECLARATIONS.lines().rev() {
        if result_of(line).is_some_and(|id| mentioned.contains(id) && !defined.contains(id)) {
            mentioned.extend(line.split_whitespace());
            needed.insert(0, line);
        }
    }
    needed
}

/// A compute shader of the newest version around `lines`.
pub fn shader(lines: &str) -> String {
    module("GLCompute", 6, lines)
}

fn module(model: &str, minor_version: u8, lines: &str) -> String {
    let header = format!("; SPIR-V\n; Version: 1.{minor_version}\n");
    if model == "whole" {
        return header + lines;
    }
    let (features, modes) = needs(model);
    let mut parts = BTreeMap::<Part, Vec<String>>::new();
    let (features, declarations) = (format!("+{features}"), declarations(lines));
    for line in [&features[..]].into_iter().chain(declarations).chain(lines.lines().map(str::trim)) {
        if let Some(names) = line.strip_prefix('+') {
            for name in names.split(' ') {
                match name.starts_with("SPV_") {
                    true => parts.entry(Part::Extensions).or_default().push(format!("OpExtension \"{name}\"")),
                    false => parts.entry(Part::Capabilities).or_default().push(format!("OpCapability {name}")),
                }
            }
        } else if !line.is_empty() {
            let (part, line) = place(line);
            parts.entry(part).or_default().push(line.to_owned());
        }
    }
    if lines.contains("%glsl ") && !lines.contains("%glsl =") {
        parts.entry(Part::Imports).or_default().push("%glsl = OpExtInstImport \"GLSL.std.450\"".into());
    }
    let is_listed = |id: &&str| id.starts_with("%listed") || *id == "%shared" && minor_version >= 4;
    let interface: Vec<_> = parts[&Part::Globals].iter().filter_map(|line| result_of(line)).filter(is_listed).collect();
    let entry_point = format!("OpEntryPoint {model} %main \"main\" {}", interface.join(" "));
    let models = if model == "Kernel" { "Physical64 OpenCL" } else { "Logical GLSL450" };
    parts.entry(Part::Models).or_insert_with(|| vec![format!("OpMemoryModel {models}")]);
    parts.entry(Part::EntryPoints).or_insert_with(|| vec![entry_point]);
    parts
        .entry(Part::Modes)
        .or_insert_with(|| modes.iter().map(|mode| format!("OpExecutionMode %main {mode}")).collect());
    let code = parts.entry(Part::Code).or_default();
    code.insert(0, "%main = OpFunction %void None %fn\n%entry = OpLabel".into());
    code.push("OpReturn\nOpFunctionEnd".into());
    parts.into_values().flatten().fold(header, |text, line| text + &line + "\n")
}
