//! The program under the names of SPIRV-Tools' programs.
#![cfg(unix)]

use std::process::Command;

use crate::corpus::{run_on_each, skip_unless};
use crate::golden::guide::{follow, shell};
use crate::support::{Folder, Outcome, project_path, sample_modules};

const SHADER: &str = include_str!("tools/shader.spvasm");

/// A folder with the links in `tools`, and the shader as `in.spvasm` and `in.spv`.
fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("in.spvasm", SHADER).run(["install-links", "tools"]).success();
    call(&folder, "spirv-as in.spvasm -o in.spv").success();
    folder
}

fn call(folder: &Folder, line: &str) -> Outcome {
    shell(folder, &format!("PATH=$PWD/tools:$PATH; {line}"))
}

#[test]
fn the_guide_makes_the_links() {
    assert!(follow("docs/moving.md", "Making the links").path("out.spv").exists());
}

#[test]
fn links_replace_only_links_to_the_program() {
    let folder = Folder::new();
    folder.symlink("tools/spirv-as", "/moved/spvasm-opt").run(["install-links", "tools"]).success();
    call(&folder, "spirv-as --version").success();
    folder.run(["install-links", "tools"]).success();

    folder.write("file/spirv-val", "mine").symlink("link/spirv-val", "/opt/sdk/spirv-val");
    for taken in ["file", "link"] {
        let outcome = folder.run(["install-links", taken]);
        assert!(outcome.status == 1 && outcome.stderr.contains("spirv-val: it exists"), "{outcome:?}");
        assert_eq!(std::fs::read_dir(folder.path(taken)).unwrap().count(), 1);
    }
    assert_eq!(folder.read("file/spirv-val"), b"mine");
}

#[test]
fn each_tool_has_help_and_says_what_it_is() {
    let folder = folder();
    for tool in ["as", "cfg", "diff", "dis", "link", "opt", "reduce", "val"].map(|tool| format!("spirv-{tool}")) {
        assert!(call(&folder, &format!("{tool} --version")).success().starts_with("spvasm-opt 0."));
        assert!(call(&folder, &format!("{tool} --help")).success().contains(&format!("Usage: {tool}")));
        assert_eq!(call(&folder, &format!("{tool} --bogus")).status, 1);
    }
}

#[test]
fn statuses_are_those_of_the_tools() {
    let folder = folder();
    folder.write("cut.spv", &folder.read("in.spv")[..60]);
    for (line, status) in [
        ("spirv-val < in.spv", 0),
        ("spirv-val .", 1),
        ("spirv-val in.spvasm", 1),
        ("spirv-val --target-env vulkan1.0 in.spv", 1),
        ("spirv-as in.spv", 251),
        ("echo OpNonsense | spirv-as", 251),
        ("spirv-as missing.spvasm", 1),
        ("spirv-dis cut.spv", 252),
        ("spirv-cfg cut.spv", 252),
        ("spirv-opt in.spv", 1),
        ("spirv-link --fnvar-capabilities in.spv", 1),
    ] {
        assert_eq!(call(&folder, line).status, status, "{line}");
    }
    assert!(!folder.path("out.spv").exists());
}

#[test]
fn spirv_as_renumbers_unless_told_not_to() {
    let folder = folder();
    let has_70 =
        |flag| call(&folder, &format!("spirv-as {flag} in.spvasm && spirv-dis out.spv")).success().contains("%70 =");
    assert_eq!([has_70(""), has_70("--preserve-numeric-ids")], [false, true]);
}

#[test]
fn spirv_opt_runs_only_what_is_named_and_writes_a_binary_under_any_name() {
    let folder = folder();
    call(&folder, "spirv-opt -o same.spvasm < in.spv && spirv-opt -O in.spv -o - > small && spirv-val small").success();
    assert_eq!(folder.read("same.spvasm"), folder.read("in.spv"));
    assert!(folder.read("small").len() < folder.read("in.spv").len());
}

#[test]
fn spirv_dis_nests_reorders_and_comments() {
    insta::assert_snapshot!(call(&folder(), "spirv-dis --nested-indent --reorder-blocks --comment in.spv").success());
}

#[test]
fn spirv_dis_colours_only_standard_output() {
    let folder = folder();
    let text =
        call(&folder, "spirv-dis --color --offsets --raw-id --no-indent in.spv -o out && spirv-dis --color in.spv");
    assert!(text.success().contains("\x1b[34m      %float\x1b[0m = OpTypeFloat \x1b[31m32\x1b[0m\x1b[0m\n"));
    assert!(!folder.read("out").contains(&0x1b));
}

#[test]
fn spirv_dis_prints_an_unknown_opcode_only_on_request() {
    let folder = folder();
    call(&folder, "echo 'OpCapability Shader OpUnknown(9999, 2) 7' | spirv-as").success();
    let refused = call(&folder, "spirv-dis out.spv");
    assert!(refused.status == 252 && refused.stdout.ends_with("OpCapability Shader\n"), "{refused:?}");
    assert!(call(&folder, "spirv-dis --handle-unknown-opcodes out.spv").success().contains("OpUnknown(9999, 2) 7"));
}

#[test]
fn spirv_dis_has_the_promoted_names() {
    let text = "OpCapability SplitBarrierINTEL OpControlBarrierWaitINTEL %1 %1 %1";
    let printed =
        call(&folder(), &format!("echo '{text}' | spirv-as -o - | spirv-dis --no-header --no-indent")).success();
    assert_eq!(printed, "OpCapability SplitBarrierEXT\nOpControlBarrierWaitEXT %1 %1 %1\n");
}

#[test]
fn spirv_cfg_draws_blocks_by_number() {
    insta::assert_snapshot!(call(&folder(), "spirv-cfg in.spv").success());
}

#[test]
fn spirv_diff_shows_everything_in_the_numbers_of_the_first() {
    let folder = folder();
    folder.write("new.spvasm", SHADER.replace("%void =", "%added = OpTypeSampler %void =").replace("Sin", "Cos"));
    let text = call(&folder, "spirv-as new.spvasm && spirv-diff --no-indent --with-id-map in.spv out.spv").success();
    insta::assert_snapshot!(text);
    let same = call(&folder, "spirv-diff --no-header --ignore-location in.spv in.spvasm").success();
    assert!(same.starts_with("                OpCapability") && same.lines().all(|line| line.starts_with(' ')));
}

#[test]
fn spirv_link_writes_out_spv() {
    call(&folder(), "spirv-link --verify-ids in.spv && spirv-val out.spv").success();
}

#[test]
fn spirv_reduce_adds_the_candidate_to_the_test() {
    let folder = folder();
    folder.write("test.sh", "spirv-dis \"$2\" | grep -q \"$1\"");
    let reduced = |flags| {
        call(&folder, &format!("spirv-reduce {flags} in.spv -o out.spv -- sh test.sh Sin && spirv-dis out.spv"))
            .success()
    };
    let smallest = reduced("");
    assert!(smallest.contains("Sin") && !smallest.contains("OpLoopMerge") && !smallest.contains("OpVariable"));
    let confined = reduced("--target-function=2");
    assert!(!confined.contains("OpLoopMerge") && confined.matches("OpVariable").count() == 2, "{confined}");
    assert!(reduced("--step-limit=3 --temp-file-prefix=try").len() > smallest.len());
    assert!(folder.path("try0003.spv").exists() && !folder.path("try0004.spv").exists());
    assert_eq!(call(&folder, "spirv-reduce --target-function=999 in.spv -o out.spv true").status, 1);
}

#[test]
#[ignore = "needs SPIRV-Tools"]
fn the_reference_prints_the_same() {
    let folder = folder();
    let calls = [
        "spirv-as in.spvasm -o -",
        "spirv-dis --comment --offsets --nested-indent --reorder-blocks --color in.spv",
        "spirv-dis --raw-id --no-header --no-indent --nested-indent in.spv",
        "spirv-cfg in.spv",
    ];
    run_on_each(sample_modules().into_iter().chain([project_path("tests/suite/tools/shader.spvasm")]), |path| {
        folder.write("in.spvasm", std::fs::read(path).unwrap());
        skip_unless(folder.run_tool("spirv-as", ["in.spvasm", "-o", "in.spv"]).status == 0, "not text")?;
        skip_unless(folder.run_tool("spirv-val", ["in.spv"]).status == 0, "invalid")?;
        for line in calls {
            // The reference draws no node for a block that ends in one of these.
            let has = |name: &&str| String::from_utf8_lossy(&folder.read("in.spvasm")).contains(name);
            let newer = ["OpTerminate", "OpIgnoreIntersectionKHR", "OpEmitMeshTasksEXT", "OpAbortKHR"];
            skip_unless(!line.starts_with("spirv-cfg") || !newer.iter().any(has), "compared without spirv-cfg")?;
            let (tool, args) = line.split_once(' ').unwrap();
            let [theirs, ours] = [tool.into(), folder.path("tools").join(tool)].map(|program| {
                Command::new(program).args(args.split(' ')).current_dir(folder.path("")).output().unwrap()
            });
            assert!(theirs.stdout == ours.stdout, "{line} on {}", path.display());
        }
        Ok(())
    });
}

#[test]
#[ignore = "needs glslang, Make and CMake"]
fn a_cmake_project_finds_the_tools_by_name() {
    let folder = folder();
    folder.write("a.frag", "#version 450\nvoid main() { float unused = 1.0; }").write(
        "CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.20)
        project(shaders NONE)
        find_program(OPT spirv-opt REQUIRED)
        add_custom_target(shaders ALL
          COMMAND glslang -V --quiet ${CMAKE_SOURCE_DIR}/a.frag -o a.raw
          COMMAND ${OPT} -O --target-env=vulkan1.1 a.raw -o a.spv
          COMMAND spirv-val --target-env vulkan1.1 a.spv
          COMMAND spirv-dis a.spv -o a.txt
          COMMAND ${OPT} --version)",
    );
    assert!(call(&folder, "cmake -B build && cmake --build build").success().contains("as spirv-opt"));
    let text = String::from_utf8(folder.read("build/a.txt")).unwrap();
    assert!(text.contains("OpEntryPoint Fragment") && !text.contains("OpStore"), "{text}");
}
