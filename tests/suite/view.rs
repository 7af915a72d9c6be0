//! `show`, `info`, and the reviews of `diff`.

mod mutations;
mod review;

use std::fmt::Write;
use std::fs;

use serde_json::{Value, json};
use spvasm_opt::Module;

use crate::convert::assembled;
use crate::support::{Folder, project_path};

const SAMPLES: [&str; 6] = ["choices", "histogram", "kernel", "order", "phis", "surface"];

fn sample(name: &str) -> String {
    fs::read_to_string(project_path(&format!("tests/suite/view/modules/{name}.spvasm"))).unwrap()
}

fn show(text: &str) -> String {
    Module::from_text(text).unwrap().show().unwrap()
}

/// A compute shader whose `main` has `body`.
fn shader(declarations: &str, body: &str) -> String {
    format!(
        "OpCapability Shader OpMemoryModel Logical GLSL450 OpEntryPoint GLCompute %main \"main\" %sink
        OpExecutionMode %main LocalSize 1 1 1
        %void = OpTypeVoid %main_type = OpTypeFunction %void %bool = OpTypeBool %uint = OpTypeInt 32 0
        %flag = OpSpecConstantTrue %bool %v0 = OpConstant %uint 7
        %to_uint = OpTypePointer Workgroup %uint %sink = OpVariable %to_uint Workgroup {declarations}
        %main = OpFunction %void None %main_type %entry = OpLabel {body} OpReturn OpFunctionEnd"
    )
}

fn repeated(count: usize, line: impl Fn(usize, usize) -> String) -> String {
    (1..=count).map(|at| line(at, at - 1) + "\n").collect()
}

#[test]
fn code_reads_like_source() {
    for name in SAMPLES {
        insta::assert_snapshot!(name, show(&sample(name)));
    }
}

#[test]
fn the_numbers_of_ids_and_the_form_do_not_show() {
    for name in SAMPLES {
        let (text, mut ids) = (sample(name), Vec::new());
        let mut reversed = String::new();
        for word in text.split_inclusive(char::is_whitespace) {
            if word.starts_with('%') && !ids.contains(&word.trim()) {
                ids.push(word.trim());
            }
            match ids.iter().position(|id| *id == word.trim()) {
                Some(at) => writeln!(reversed, "%{}", 9000 - at).unwrap(),
                None => reversed += word,
            }
        }
        assert_eq!(show(&reversed), Module::read(name, assembled(&text)).unwrap().show().unwrap());
    }
}

/// The thread has a sixteenth of the stack that a main thread has.
#[test]
fn what_is_deep_or_wide_gives_short_lines_on_a_small_stack() {
    let ifs = repeated(1000, |at, _| {
        format!("OpSelectionMerge %m{at} None OpBranchConditional %flag %t{at} %m{at} %t{at} = OpLabel")
    }) + "OpStore %sink %v0 "
        + &repeated(1000, |at, _| format!("OpBranch %m{0} %m{0} = OpLabel", 1001 - at));
    let sum = repeated(5000, |at, last| format!("%v{at} = OpIAdd %uint %v{last} %v0")) + "OpStore %sink %v5000";
    let doubling = "%t0 = OpTypeStruct %uint %c0 = OpConstantComposite %t0 %v0".to_owned()
        + &repeated(60, |at, last| {
            format!(" %t{at} = OpTypeStruct %t{last} %t{last} %c{at} = OpConstantComposite %t{at} %c{last} %c{last}")
        });
    let arrays = "%t0 = OpTypeArray %uint %v0".to_owned()
        + &repeated(200, |at, last| format!(" %t{at} = OpTypeArray %t{last} %v0"));
    for text in [shader("", &ifs), shader("", &sum), shader(&doubling, ""), shader(&arrays, "")] {
        let size = text.len();
        let code =
            std::thread::Builder::new().stack_size(512 << 10).spawn(move || show(&text)).unwrap().join().unwrap();
        assert!(code.lines().all(|line| line.len() <= 121) && code.len() < 4 * size, "{code}");
        assert!(!code.contains("goto"));
    }
}

#[test]
fn a_declaration_without_a_result_is_a_call() {
    let model = "OpCapability BindlessTextureNV OpExtension \"SPV_NV_bindless_texture\"
        OpMemoryModel Logical GLSL450 OpSamplerImageAddressingModeNV 64";
    let code = show(&shader("", "").replace("OpMemoryModel Logical GLSL450", model));
    assert!(code.contains("\nsamplerImageAddressingModeNV(64);\n"), "{code}");
}

#[test]
fn a_broken_module_is_an_error_at_its_place() {
    let folder = Folder::new();
    folder.write("bad.spvasm", shader("", "OpStore %sink %flag")).write("good.spvasm", sample("phis"));
    let shown = folder.run(["show", "bad.spvasm"]);
    assert!(shown.status == 1 && shown.stdout.is_empty() && shown.stderr.contains("bad.spvasm:6"), "{shown:?}");
    let listed = folder.run(["info", "--json", "."]);
    assert_eq!(listed.status, 1);
    assert_eq!(serde_json::from_str::<Value>(&listed.stdout).unwrap().as_array().unwrap().len(), 1);
}

#[test]
fn info_lists_the_interface_and_the_costs() {
    let folder = Folder::new();
    let names = ["histogram", "kernel", "surface"];
    names.iter().for_each(|name| _ = folder.write(name, sample(name)));
    insta::assert_snapshot!(folder.run(["info"].iter().chain(&names)).success());

    let modules: Value =
        serde_json::from_str(&folder.run(["info", "--json", "histogram", "surface"]).success()).unwrap();
    let (histogram, surface) = (&modules[0], &modules[1]);
    assert_eq!(histogram["entry_points"][0]["workgroup_size"], json!([1, 2, 1]));
    assert_eq!(histogram["entry_points"][0]["workgroup_size_spec_ids"], json!([0, null, null]));
    assert_eq!(histogram["spec_constants"][1]["default_bits"], 16);
    assert_eq!(histogram["instructions_by_kind"]["atomic"], 1);
    assert_eq!(
        (&surface["bindings"][1]["kind"], &surface["bindings"][1]["count"]),
        (&json!("sampled image"), &Value::Null)
    );
    let scene = &surface["structs"][surface["bindings"][0]["struct"].as_u64().unwrap() as usize];
    assert_eq!(scene["size"], 100);
    let view = json!({
        "name": "view", "type": "mat3x4", "offset": 0, "size": 60, "array_stride": null, "matrix_stride": 16,
        "row_major": true, "storage": null, "qualifiers": [], "struct": null,
    });
    assert_eq!(scene["members"][0], view);
}

#[test]
fn text_from_a_module_stays_text() {
    let hostile = "a\u{1b}[2J\n```\n<b>\u{202e}\u{9b}\\\"*/";
    let module = |offset: u32| {
        let text = sample("surface").replace("Offset 96", &format!("Offset {offset}"));
        ["\"count\"", "\"scene\"", "\"main\""]
            .iter()
            .fold(text, |text, name| text.replace(name, &format!("\"{hostile}\"")))
    };
    let folder = Folder::new();
    folder.write("old", module(96)).write("`new`", module(100));
    let commands: [&[&str]; 4] = [
        &["show", "old"],
        &["info", "old"],
        &["diff", "--code", "old", "`new`"],
        &["diff", "--markdown", "old", "`new`"],
    ];
    let outputs = commands.map(|args| folder.run(args).stdout);
    for output in &outputs {
        assert!(
            output.contains("2J") && !output.contains(['\u{1b}', '\u{202e}']) && !output.contains("\n<b>"),
            "{output}"
        );
    }
    let markdown = &outputs[3];
    assert!(
        markdown.starts_with("### `` `new` ``\n") && markdown.contains("    - ```` a\\u{1b}[2J\\n```"),
        "{markdown}"
    );
    let json = folder.run(["info", "--json", "old"]).success();
    assert!(!json.contains(['\u{1b}', '\u{9b}']), "{json}");
    let json: Value = serde_json::from_str(&json).unwrap();
    assert_eq!(json[0]["entry_points"][0]["name"], hostile.replace("\\\"", "\""));
}
