//! `check`, and the safety net that guards the optimizer.

mod cases;
mod reference;

use std::process::Command;

use clap::Parser;
use spvasm_opt::cli::RuleFlags;
use spvasm_opt::{CheckOptions, Error, Module, Position};

use crate::support::{BINARY, Folder, Outcome};
use cases::{Case, shader};

const VULKAN: &str = "vulkan1.3";

fn for_vulkan() -> CheckOptions {
    let mut options = CheckOptions::default();
    options.target_env = Some(VULKAN.parse().unwrap());
    options
}

fn check(text: &str, options: &CheckOptions) -> Result<(), Error> {
    Module::from_text(text)?.check(options)
}

fn pass_the_net(text: &str) -> Result<(), Error> {
    Module::from_text(text)?.optimize(&"-O0".parse()?).map(drop)
}

#[derive(Parser)]
struct Flags {
    #[command(flatten)]
    rules: RuleFlags,
}

/// What is wrong with the way that `case` is checked and optimized.
fn mismatch(case: &Case, is_safety: bool) -> Option<String> {
    let flags = Flags::parse_from(["check"].into_iter().chain(case.flags.iter().map(String::as_str)));
    let options = flags.rules.options(Some(case.env.parse().unwrap()));
    let outcome = check(&case.text, &options);
    let messages = outcome.as_ref().err().map_or(&[][..], Error::messages);
    let is_expected = |message: &spvasm_opt::Message| {
        let line = match message.location().map(|location| location.position) {
            Some(Position::Text { line, .. }) => Some(line),
            _ => None,
        };
        message.text().contains(&case.message) && case.marked_line().is_none_or(|marked| line == Some(marked))
    };
    let fits = match &case.rule {
        None => outcome.is_ok(),
        Some(rule) => messages.iter().all(|found| found.rule() == Some(rule)) && messages.iter().any(is_expected),
    };
    if !fits {
        return Some(format!(
            "== {}\n{}",
            case.heading,
            outcome.map_or_else(|error| error.to_string(), |()| "valid".into())
        ));
    }
    let optimized = pass_the_net(&case.text);
    (case.flags.is_empty() && optimized.is_err() != is_safety)
        .then(|| format!("== {}\n-O0: {optimized:?}", case.heading))
}

#[test]
fn each_case_breaks_its_rule_and_no_other() {
    let rules = cases::rules();
    let is_safety = |case: &Case| case.rule.as_ref().and_then(|id| rules.get(id)).is_some_and(|rule| rule.is_safety);
    let faults: Vec<_> = cases::all().iter().filter_map(|case| mismatch(case, is_safety(case))).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn each_rule_has_a_case() {
    /// The command line has that limit while it reads, so a test below goes through the library.
    const UNREADABLE: &str = "limit.id-bound";
    let cases = cases::all();
    let is_tested = |id: &str| id == UNREADABLE || cases.iter().any(|case| case.rule.as_deref() == Some(id));
    let untested: Vec<_> = cases::rules().into_keys().filter(|id| !is_tested(id)).collect();
    assert!(untested.is_empty(), "{untested:?}");
}

#[test]
fn the_library_takes_a_limit_on_the_id_bound() {
    let mut options = CheckOptions::default();
    options.limits.max_id_bound = 100;
    check(&shader("%99 = OpTypeBool"), &options).unwrap();
    assert_eq!(check(&shader("%100 = OpTypeBool"), &options).unwrap_err().rule(), Some("limit.id-bound"));
}

#[test]
fn one_run_reports_every_violation_and_no_echo() {
    let text = shader(
        "%list = OpTypeStruct %list\n%to_list = OpTypePointer Function %list\n%v = OpVariable %to_list Function
         %a = OpFAdd %float %one %one\n%b = OpFAdd %float %a %a\n%c = OpLoad %uint %shared Aligned 3\nOpStore %shared %b",
    );
    let error = check(&text, &CheckOptions::default()).unwrap_err();
    let rules: Vec<_> = error.messages().iter().filter_map(|message| message.rule()).collect();
    assert_eq!(rules, ["type.declaration", "operands.types", "memory.operands", "memory.store"]);
}

/// A store of the wrong type, from line 7 of a source file.
fn bad_store() -> String {
    shader("%file = OpString \"a,b.comp\"\nOpName %shared \"total\"\nOpLine %file 7 0\nOpStore %shared %half")
}

#[test]
fn messages_show_definitions_and_in_a_binary_names_and_source_lines() {
    let folder = Folder::new();
    folder.write("a.spvasm", bad_store()).write("a.spv", Module::from_text(&bad_store()).unwrap().to_bytes().unwrap());
    let report = |format: &str| {
        let outcome = folder.run(["check", "--format", format, "a.spvasm", "a.spv"]);
        assert_eq!(outcome.status, 1);
        format!("--format {format}\n{}{}", outcome.stdout, outcome.stderr)
    };
    insta::assert_snapshot!(["text", "json", "github"].map(report).join("\n"));
}

#[test]
fn standard_input_is_checked_when_no_file_is_named() {
    let folder = Folder::new();
    folder.write("bad.spvasm", bad_store()).write("good.spvasm", shader(""));
    for (name, status, count) in [("bad.spvasm", 1, 1), ("good.spvasm", 0, 0)] {
        let input = std::fs::File::open(folder.path(name)).unwrap();
        let outcome = Outcome::of(Command::new(BINARY).args(["check", "--format", "json"]).stdin(input));
        assert_eq!((outcome.status, outcome.stdout.matches("memory.store").count()), (status, count));
    }
}

#[test]
fn sections_keep_their_order_only_for_check() {
    let text = shader("").replace("%fn =", "OpName %main \"main\"\n%fn =");
    assert!(
        check(&text, &CheckOptions::default()).unwrap_err().to_string().contains("OpName must come before the types")
    );
    pass_the_net(&text).unwrap();
}

#[test]
fn a_fragment_shader_needs_an_origin_and_distinct_locations() {
    let fragment = |second: u32| {
        shader(&format!(
            "OpDecorate %listed Location 0\nOpDecorate %other Location {second}\n%output = OpTypePointer Output %vec2
             %listed = OpVariable %output Output\n%other = OpVariable %output Output"
        ))
        .replace("GLCompute %main \"main\"", "Fragment %main \"main\" %other")
    };
    let with_origin = |text: String| text.replace("LocalSize 1 1 1", "OriginUpperLeft");
    let error = |text: &str| check(text, &for_vulkan()).unwrap_err().to_string();
    assert!(error(&fragment(1)).contains("needs one of the execution modes [OriginUpperLeft, OriginLowerLeft]"));
    assert!(error(&with_origin(fragment(0))).contains("location 0 is taken"));
    check(&with_origin(fragment(1)), &for_vulkan()).unwrap();
}

#[test]
fn layout_flags_choose_the_rules_for_blocks() {
    let folder = Folder::new();
    let status = |stride: u32, offset: u32, flags: &[&str]| {
        let block = format!(
            "OpDecorate %listed DescriptorSet 0\nOpDecorate %listed Binding 0
             OpDecorate %Data Block\nOpDecorate %array ArrayStride {stride}
             OpMemberDecorate %Data 0 Offset 0\nOpMemberDecorate %Data 1 Offset {offset}
             %array = OpTypeArray %float %one\n%Data = OpTypeStruct %array %vec2
             %to_data = OpTypePointer Uniform %Data\n%listed = OpVariable %to_data Uniform"
        );
        folder
            .write("a.spvasm", shader(&block))
            .run([&["check", "--target-env", VULKAN, "a.spvasm"], flags].concat())
            .status
    };
    assert_eq!(status(4, 12, &[]), 1, "the array's stride is not 16");
    assert_eq!(status(4, 12, &["--scalar-block-layout"]), 0);
    assert_eq!(status(4, 12, &["--uniform-buffer-standard-layout"]), 1, "the vector straddles 16 bytes");
    assert_eq!(status(4, 4, &["--uniform-buffer-standard-layout"]), 0);
    assert_eq!(status(4, 4, &["--relax-block-layout"]), 1, "the array's stride is not 16");
    assert_eq!(status(4, 4, &["--relax-block-layout", "--scalar-block-layout"]), 0);
    assert_eq!(status(16, 16, &["--relax-block-layout"]), 0);
    assert_eq!(status(4, 1, &["--skip-block-layout"]), 0);
}

#[test]
fn relaxing_flags_allow_what_hlsl_compilers_emit() {
    let pointer = shader("%to_pointer = OpTypePointer Function %local\n%v = OpVariable %to_pointer Function");
    let store = shader(
        "%a = OpTypeStruct %uint\n%b = OpTypeStruct %uint\n%to_a = OpTypePointer Function %a
         %value = OpConstantNull %b\n%v = OpVariable %to_a Function\nOpStore %v %value",
    );
    let call = shader(
        "%takes = OpTypeFunction %void %local\n%call = OpFunctionCall %void %f %shared\nOpReturn\nOpFunctionEnd
         %f = OpFunction %void None %takes\n%p = OpFunctionParameter %local\n%start = OpLabel",
    );
    let folder = Folder::new();
    for (text, flag) in
        [(pointer, "--relax-logical-pointer"), (store, "--relax-struct-store"), (call, "--before-hlsl-legalization")]
    {
        folder.write("a.spvasm", text);
        assert_eq!(folder.run(["check", "a.spvasm"]).status, 1, "without {flag}");
        folder.run(["check", flag, "a.spvasm"]).success();
    }
}

#[test]
fn legalizing_gives_a_legal_module_or_fails() {
    let choice = shader(
        "%listed = OpVariable %to_shared Workgroup\n%same = OpPtrEqual %bool %shared %listed
         %x = OpSelect %uint %same %one %two\n%old = OpAtomicIAdd %uint %shared %two %zero %x",
    );
    let optimize = |flags: &str| Module::from_text(&choice).unwrap().optimize(&flags.parse().unwrap());
    optimize("-O").unwrap();
    assert!(optimize("--legalize-hlsl").unwrap_err().to_string().contains("cannot legalize: OpPtrEqual"));
}

#[test]
fn nesting_is_allowed_up_to_its_limits() {
    let ifs = |depth: usize| {
        let down = (0..depth)
            .map(|n| format!("OpSelectionMerge %m{n} None\nOpBranchConditional %true %t{n} %m{n}\n%t{n} = OpLabel\n"));
        let up = (0..depth).rev().map(|n| format!("OpBranch %m{n}\n%m{n} = OpLabel\n"));
        shader(&down.chain(up).collect::<String>())
    };
    let structs = |depth: usize| {
        let nested: String = (1..depth).map(|n| format!("%s{n} = OpTypeStruct %s{0} %s{0}\n", n - 1)).collect();
        shader(&format!("%s0 = OpTypeStruct %uint\n{nested}%deep = OpTypePointer Function %s{}", depth - 1))
    };
    for (within, beyond, limit) in
        [(ifs(1023), ifs(1024), "limit of 1023"), (structs(255), structs(256), "limit of 255")]
    {
        check(&within, &for_vulkan()).unwrap();
        assert!(pass_the_net(&beyond).unwrap_err().to_string().contains(limit));
    }
}

#[test]
fn every_file_is_checked_and_each_failure_named() {
    let folder = Folder::new();
    let bad = shader("%a = OpLoad %uint %one");
    folder.write("good.spvasm", shader("")).write("more/bad.spvasm", &bad);
    folder.write("bad.spv", Module::from_text(&bad).unwrap().to_bytes().unwrap());
    let quiet = folder.run(["check", "good.spvasm"]);
    assert_eq!((quiet.status, quiet.stdout + &quiet.stderr), (0, String::new()));

    let outcome = folder.run(["check", "missing.spv", "more", "good.spvasm", "bad.spv"]);
    assert_eq!(outcome.status, 1);
    for part in ["cannot read missing.spv", "bad.spvasm:13:1", "%a = OpLoad %uint %one", "bad.spv: word "] {
        assert!(outcome.stderr.contains(part), "no `{part}` in {}", outcome.stderr);
    }
    assert!(!outcome.stderr.contains("good.spvasm"));
}

#[test]
fn a_module_with_an_unknown_instruction_has_not_passed() {
    let folder = Folder::new();
    folder.write("a.spvasm", shader("").replace("OpReturn", "OpUnknown(60000, 1)\nOpReturn"));
    let outcome = folder.run(["check", "a.spvasm"]);
    assert_eq!(outcome.status, 1);
    assert!(outcome.stderr.contains("the grammar does not describe"));
}

#[test]
fn a_non_semantic_instruction_follows_what_it_mentions() {
    let with_notes = |first: &str, second: &str| {
        let notes = format!("%{first} = OpExtInst %void %notes 1\n%{second} = OpExtInst %void %notes 2 %a\n%fn =");
        shader("%notes = OpExtInstImport \"NonSemantic.Notes\"").replace("%fn =", &notes)
    };
    check(&with_notes("a", "b"), &CheckOptions::default()).unwrap();
    let error = check(&with_notes("b", "a"), &CheckOptions::default()).unwrap_err();
    assert!(error.to_string().contains("%a must be defined before it"));
}
