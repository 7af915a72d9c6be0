//! Before/after snapshots of the passes: each module below `tests/passes` names its flags in a `; RUN:` line, and its
//! snapshot is the diff that they make.

use std::fs;
use std::path::Path;

use similar::TextDiff;

use crate::corpus::{run_on_each, skip_unless};
use crate::support::{Folder, modules_in, project_path};

struct Case {
    folder: Folder,
    /// Some flags are for modules that are not valid yet, and are given such a one.
    starts_valid: bool,
}

impl Case {
    /// Leaves `before.spvasm` and `after.spvasm` in the folder.
    fn run(path: &Path) -> Self {
        let text = fs::read_to_string(path).unwrap();
        let flags = text.lines().find_map(|line| line.strip_prefix("; RUN:")).expect("a case has a RUN line");
        let folder = Folder::new();
        folder.write("case.spvasm", &text);
        let env = flags.split(' ').filter(|flag| flag.starts_with("--target-env="));
        folder.run(["-O0", "--skip-validation", "case.spvasm", "-o", "before.spvasm"].into_iter().chain(env)).success();
        let files = ["--deny-warnings", "case.spvasm", "-o", "after.spvasm"].map(String::from);
        folder.run(shlex::split(flags).unwrap().into_iter().chain(files)).success();
        Self { starts_valid: folder.run(["check", "before.spvasm"]).status == 0, folder }
    }

    fn diff(&self) -> String {
        let [before, after] =
            ["before.spvasm", "after.spvasm"].map(|name| String::from_utf8(self.folder.read(name)).unwrap());
        if before == after {
            "unchanged".to_owned()
        } else {
            TextDiff::from_lines(&before, &after).unified_diff().context_radius(2).to_string()
        }
    }
}

#[test]
fn each_case_changes_as_its_snapshot_shows_and_stays_valid() {
    insta::glob!("../passes", "*/*.spvasm", |path| {
        let case = Case::run(path);
        if case.starts_valid {
            case.folder.run(["check", "after.spvasm"]).success();
        }
        let mut settings = insta::Settings::clone_current();
        settings.set_snapshot_path(path.parent().unwrap());
        settings.set_prepend_module_to_snapshot(false);
        settings.set_omit_expression(true);
        settings.remove_snapshot_suffix();
        settings.bind(|| insta::assert_snapshot!(path.file_stem().unwrap().to_str().unwrap(), case.diff()));
    });
}

#[test]
fn the_recipes_keep_the_meaning_of_each_case_and_leave_nothing_for_a_second_run() {
    run_on_each(modules_in(&project_path("tests/passes")), |path| {
        let folder = Folder::new();
        folder.write("in.spvasm", fs::read(path).unwrap());
        skip_unless(folder.run(["check", "in.spvasm"]).status == 0, "invalid")?;
        for recipe in ["-O", "-Os"] {
            let outcome = folder.run([recipe, "--verify", "in.spvasm", "-o", "once.spvasm"]);
            // It is 3 where no trial reaches some store.
            assert!([0, 3].contains(&outcome.status), "{recipe} {}: {}", path.display(), outcome.stderr);
            let twice = folder.run([recipe, "once.spvasm"]).success();
            assert_eq!(twice.as_bytes(), folder.read("once.spvasm"), "{recipe} {}", path.display());
        }
        Ok(())
    });
}

#[test]
fn nearly_all_cases_are_proved_and_none_differs() {
    let (mut judged, mut proved) = (0, 0);
    run_on_each(modules_in(&project_path("tests/passes")), |path| {
        let (folder, text) = (Folder::new(), fs::read_to_string(path).unwrap());
        folder.write("in.spvasm", &text);
        skip_unless(folder.run(["check", "in.spvasm"]).status == 0, "invalid")?;
        let flags = text.lines().find_map(|line| line.strip_prefix("; RUN:")).expect("a case has a RUN line");
        skip_unless(!flags.contains("--fast-math"), "with --fast-math")?;
        skip_unless(!flags.contains("--legalize-hlsl"), "that give a meaning to what had none")?;
        let files = ["--prove", "in.spvasm", "-o", "out.spv"].map(String::from);
        let outcome = folder.run(shlex::split(flags).unwrap().into_iter().chain(files));
        skip_unless(!outcome.stderr.contains("proofs do not cover"), "without a model")?;
        assert!(outcome.status == 0 || outcome.stderr.contains("is not proved"), "{}: {outcome:?}", path.display());
        judged += 1;
        proved += usize::from(outcome.status == 0);
        skip_unless(outcome.status == 0, "not proved")
    });
    assert!(10 * proved >= 9 * judged, "{proved} of {judged}");
}

/// Assembles `text` and has `spirv-val` judge it.
fn reference_verdict(folder: &Folder, text: &str) -> Result<(), String> {
    let assembled = folder.run_tool("spirv-as", [text, "-o", "judged.spv"]);
    let outcome = if assembled.status == 0 {
        folder.run_tool("spirv-val", ["--scalar-block-layout", "judged.spv"])
    } else {
        assembled
    };
    if outcome.status == 0 { Ok(()) } else { Err(outcome.stderr) }
}

#[test]
#[ignore = "needs SPIRV-Tools"]
fn spirv_val_accepts_the_result_of_each_valid_case() {
    run_on_each(modules_in(&project_path("tests/passes")), |path| {
        let case = Case::run(path);
        skip_unless(reference_verdict(&case.folder, "before.spvasm").is_ok(), "invalid")?;
        assert_eq!(reference_verdict(&case.folder, "after.spvasm"), Ok(()), "{}", path.display());
        Ok(())
    });
}

#[test]
fn legalizing_names_the_variable_that_stays_and_why() {
    for (case, [from, to], reason) in [
        (
            "varying-branch-keeps-elements-apart",
            ["ExplicitLod %v4float %both %at Lod %f0", "ImplicitLod %v4float %both %at"],
            "%chosen still holds an opaque type: what it holds depends on a branch",
        ),
        (
            "branch-chooses-between-two-textures",
            ["OpStore %chosen", "; "],
            "%chosen still holds an opaque type: it is read but never set",
        ),
        (
            "row-of-an-array-of-arrays",
            ["%u3 = OpConstant", "%u3 = OpSpecConstant"],
            "%tiles cannot be flattened: its length is not known",
        ),
    ] {
        let text = fs::read_to_string(project_path(&format!("tests/passes/legalize-hlsl/{case}.spvasm"))).unwrap();
        let folder = Folder::new();
        folder.write("in.spvasm", text.replace(from, to));
        let outcome = folder.run(["--legalize-hlsl", "in.spvasm", "-o", "out.spv"]);
        assert_eq!(outcome.status, 1, "{case}");
        assert!(outcome.stderr.contains(reason), "{outcome:?}");
        assert!(!folder.path("out.spv").exists());
    }
}

#[test]
fn a_loop_too_long_to_unroll_stays_with_a_warning() {
    let text = fs::read_to_string(project_path("tests/passes/loop-unroll/counted.spvasm")).unwrap();
    let outcome = Folder::new()
        .write("in.spvasm", text.replace("OpConstant %uint 2", "OpConstant %uint 1000000000"))
        .run(["--loop-unroll", "in.spvasm"]);
    assert!(outcome.stderr.contains("unrolling would grow the module past its budget"), "{outcome:?}");
    assert!(outcome.success().contains("OpLoopMerge"));
}

#[test]
fn a_name_that_no_specialization_constant_has_is_an_error() {
    let folder = Folder::new();
    folder.write("in.spvasm", fs::read(project_path("tests/passes/specialize/by-name.spvasm")).unwrap());
    for (values, message) in [("TIEL=2", "has the name `TIEL`"), ("TILE=2,0=3", "are of one specialization constant")] {
        let outcome = folder.run(["--specialize", values, "in.spvasm"]);
        assert!(outcome.status == 1 && outcome.stderr.contains(message), "{outcome:?}");
    }
}

/// The start of a function of a number `%k` and a pointer `%out`.
const FUNCTION_OF_K: &str = "OpCapability Shader\nOpCapability Linkage\nOpMemoryModel Logical GLSL450\n\
    %void = OpTypeVoid\n%bool = OpTypeBool\n%uint = OpTypeInt 32 0\n%local = OpTypePointer Function %uint\n\
    %fn = OpTypeFunction %void %uint %local\n%f = OpFunction %void None %fn\n\
    %k = OpFunctionParameter %uint\n%out = OpFunctionParameter %local\n%entry = OpLabel\n";

fn promoted(text: &str) -> String {
    Folder::new().write("in.spvasm", text).run(["--ssa-rewrite", "in.spvasm"]).success()
}

#[test]
fn variables_stay_in_memory_only_where_their_phis_would_be_quadratic() {
    let variables_left = |count: u32, is_read: bool| {
        let each = |line: &dyn Fn(u32) -> String| (0..count).map(line).collect::<String>();
        let read = |n| format!("%x{n} = OpLoad %uint %v{n}\nOpStore %out %x{n}\n");
        let text = format!(
            "{FUNCTION_OF_K}{}{}OpSelectionMerge %end None\nOpSwitch %k %end {}\n{}%end = OpLabel\n{}OpReturn\nOpFunctionEnd\n",
            each(&|n| format!("%v{n} = OpVariable %local Function\n")),
            each(&|n| format!("%first{n} = OpLoad %uint %v{n}\n")),
            each(&|n| format!("{n} %case{n} ")),
            each(&|n| format!("%case{n} = OpLabel\nOpStore %v{n} %k\nOpBranch %end\n")),
            if is_read { each(&read) } else { String::new() },
        );
        promoted(&text).matches("OpVariable").count()
    };
    assert_eq!([variables_left(20, true), variables_left(100, false), variables_left(100, true)], [0, 0, 100]);
}

#[test]
fn variables_stay_in_memory_where_each_would_need_a_phi_at_each_level_of_a_nest() {
    let variables_left = |depth: u32| {
        let each = |line: &dyn Fn(u32) -> String| (0..depth).map(line).collect::<String>();
        let text = format!(
            "{FUNCTION_OF_K}{}%c = OpIEqual %bool %k %k\n{}{}{}OpReturn\nOpFunctionEnd\n",
            each(&|n| format!("%v{n} = OpVariable %local Function\n")),
            each(&|n| format!(
                "OpStore %v{n} %k\nOpSelectionMerge %join{n} None\n\
                 OpBranchConditional %c %then{n} %join{n}\n%then{n} = OpLabel\n"
            )),
            each(&|n| format!("OpBranch %join{0}\n%join{0} = OpLabel\n", depth - 1 - n)),
            each(&|n| format!("%x{n} = OpLoad %uint %v{n}\nOpStore %out %x{n}\n")),
        );
        promoted(&text).matches("OpVariable").count()
    };
    assert_eq!(variables_left(40), 0);
    assert!(variables_left(300) > 200);
}

#[test]
fn a_recipe_that_runs_out_of_rounds_says_so() {
    // Each variable is dead only once the copy to the next has gone.
    let warnings = |length: u32| {
        let each = |line: &dyn Fn(u32) -> String| (0..length).map(line).collect::<String>();
        let text = format!(
            "OpCapability Shader\nOpMemoryModel Logical GLSL450\nOpEntryPoint GLCompute %main \"main\"\n\
             OpExecutionMode %main LocalSize 2 1 1\n%void = OpTypeVoid\n%uint = OpTypeInt 32 0\n\
             %shared = OpTypePointer Workgroup %uint\n%fn = OpTypeFunction %void\n\
             %zero = OpConstant %uint 0\n%two = OpConstant %uint 2\n{}%v{length} = OpVariable %shared Workgroup\n\
             %main = OpFunction %void None %fn\n%entry = OpLabel\n{}OpReturn\nOpFunctionEnd\n",
            each(&|n| format!("%v{n} = OpVariable %shared Workgroup\n")),
            each(&|n| format!(
                "OpControlBarrier %two %two %zero\n%x{n} = OpLoad %uint %v{n}\nOpStore %v{} %x{n}\n",
                n + 1
            )),
        );
        let outcome = Folder::new().write("in.spvasm", text).run(["--target-env=vulkan1.1", "in.spvasm"]);
        assert_eq!(outcome.status, 0, "{outcome:?}");
        outcome.stderr
    };
    assert_eq!(warnings(3), "");
    assert!(warnings(200).contains("still finding work after their last round"));
}

#[test]
fn a_kernel_has_no_relaxed_precision() {
    let run = |code: &str| {
        let text = format!(
            "OpCapability Kernel\nOpCapability Addresses\nOpMemoryModel Physical32 OpenCL\n\
             OpEntryPoint Kernel %main \"main\"\n%void = OpTypeVoid\n%float = OpTypeFloat 32\n\
             %fn = OpTypeFunction %void %float\n%main = OpFunction %void None %fn\n\
             %x = OpFunctionParameter %float\n%entry = OpLabel\n{code}\nOpReturn\nOpFunctionEnd\n"
        );
        Folder::new().write("in.spvasm", text).run(["--relax-float-ops", "in.spvasm"])
    };
    run("").success();
    let refused = run("%twice = OpFAdd %float %x %x");
    assert!(refused.status == 1 && refused.stderr.contains("this OpFAdd cannot be relaxed"), "{refused:?}");
}
