use super::{ONE_INVOCATION, Shader};
use crate::corpus::{Skipped, run_on_each};
use crate::support::{Folder, Outcome, modules_in, project_path};

fn run(shader: Shader, options: &str) -> Outcome {
    Folder::new()
        .write("in.spvasm", shader.text())
        .run(["run", "in.spvasm"].into_iter().chain(options.split_whitespace()))
}

#[track_caller]
fn fails(outcome: Outcome, status: i32, parts: &[&str]) {
    assert_eq!((outcome.status, &*outcome.stdout), (status, ""), "{}", outcome.stderr);
    assert!(parts.iter().all(|part| outcome.stderr.contains(part)), "{}", outcome.stderr);
}

const FOUR_INVOCATIONS: &str = "OpEntryPoint GLCompute %main \"main\" %index
    OpExecutionMode %main LocalSize 2 2 1
    OpDecorate %index BuiltIn LocalInvocationIndex";

/// Four invocations, each with its index `%i`, its word `%own` and that word's value `%x`.
fn run_four(globals: &str, body: &str, options: &str) -> String {
    let globals = &format!("%index = OpVariable %input Input\n{globals}");
    let body =
        &format!("%i = OpLoad %uint %index\n%own = OpAccessChain %word %buffer %u0 %i\n%x = OpLoad %uint %own\n{body}");
    run(Shader { capabilities: "GroupNonUniformArithmetic", head: FOUR_INVOCATIONS, globals, body }, options).success()
}

#[test]
fn the_examples_print_what_their_comments_say() {
    run_on_each(modules_in(&project_path("spvasm-examples")), |path| {
        let text = std::fs::read_to_string(path).unwrap();
        let mut lines = text
            .lines()
            .map(|line| line.trim_start_matches([';', ' ']))
            .skip_while(|line| !line.starts_with("spvasm-opt run"));
        let (command, printed) = lines.next().zip(lines.next()).ok_or(Skipped("without a command"))?;
        let args: Vec<_> = command.split(' ').skip(1).collect();
        assert_eq!(Folder::new().write(args[1], &text).run(&args).success().trim_end(), printed);
        Ok(())
    });
}

#[test]
fn words_come_in_every_spelling_and_from_files() {
    let printed = run(Shader::compute(""), "--buffer 0:0=7,-1,0xff,2.5,1*3 --buffer 2:1[3]=").success();
    assert_eq!(printed, "0:0 = 7 4294967295 255 1075838976 1 1 1\n2:1[3] =\n");
    let folder = Folder::new();
    folder.write("in.spvasm", Shader::compute("").text()).write("whole", [1, 1, 0, 0]).write("cut", [1]);
    assert_eq!(folder.run(["run", "in.spvasm", "--buffer", "0:0=@whole"]).success(), "0:0 = 257\n");
    fails(folder.run(["run", "in.spvasm", "--buffer", "0:0=@cut"]), 1, &["cut", "multiple of 4"]);
}

#[test]
fn wrong_options_are_named() {
    for (options, part) in [
        ("--buffer 0=1", "SET:BINDING"),
        ("--buffer 0:0=one", "`one` is not a number"),
        ("--buffer 0:0=4294967296", "32 bits"),
        ("--buffer 0:0=1e39", "32 bits"),
        ("--buffer 0:0=0*4000000000", "at most"),
        ("--buffer 0:0=1 --buffer 0:0[0]=2", "twice"),
        ("--groups 1,0", "none of them 0"),
        ("--subgroup-size 3", "power of two"),
    ] {
        fails(run(Shader::compute(""), options), 2, &[part]);
    }
    fails(run(Shader::compute(""), "--entry other"), 1, &["\"other\"", "GLCompute \"main\""]);
}

#[test]
fn constants_are_specialized_and_pushed() {
    let head = &format!(
        "{ONE_INVOCATION}\nOpDecorate %n SpecId 4\nOpDecorate %s SpecId 5\nOpDecorate %Push Block\nOpMemberDecorate %Push 0 Offset 4"
    );
    let globals = "%n = OpSpecConstant %uint 2
        %s = OpSpecConstant %float 0
        %twice = OpSpecConstantOp %uint IMul %n %u2
        %Push = OpTypeStruct %uint
        %push_type = OpTypePointer PushConstant %Push
        %push = OpVariable %push_type PushConstant";
    let body = "OpStore %w0 %twice
        %whole = OpConvertFToU %uint %s
        OpStore %w1 %whole
        %all = OpLoad %Push %push
        %pushed = OpCompositeExtract %uint %all 0
        OpStore %w2 %pushed";
    let run =
        |options: &str| run(Shader { head, globals, ..Shader::compute(body) }, &format!("--buffer 0:0=9*3 {options}"));
    assert_eq!(run("--push -1,6").success(), "0:0 = 4 0 6\n");
    assert_eq!(run("--push 5,6 --spec 4=21 --spec 5=3").success(), "0:0 = 42 3 6\n");
    assert!(run("--push 5,6 --spec 6=1").stderr.contains("no constant has the SpecId 6"));
    fails(run("--spec 4=1.5"), 1, &["1.5", "%n = OpSpecConstant"]);
    fails(run(""), 1, &["push constant block is not given", "OpLoad %Push"]);
}

#[test]
fn a_row_major_column_is_scattered() {
    let head = &format!(
        "{ONE_INVOCATION}
        OpDecorate %Rows Block
        OpMemberDecorate %Rows 0 Offset 0
        OpMemberDecorate %Rows 0 RowMajor
        OpMemberDecorate %Rows 0 MatrixStride 16
        OpDecorate %rows DescriptorSet 0
        OpDecorate %rows Binding 1"
    );
    let globals = "%mat2 = OpTypeMatrix %vec2 2
        %Rows = OpTypeStruct %mat2
        %two = OpTypeArray %Rows %u2
        %rows_type = OpTypePointer StorageBuffer %two
        %column = OpTypePointer StorageBuffer %vec2
        %rows = OpVariable %rows_type StorageBuffer
        %zeros = OpConstantNull %vec2";
    let body = "%at = OpAccessChain %column %rows %u1 %u0 %u1\nOpStore %at %zeros\n%len = OpArrayLength %uint %buffer 0\nOpStore %w0 %len";
    let printed =
        run(Shader { head, globals, ..Shader::compute(body) }, "--buffer 0:0=0*5 --buffer 0:1[1]=1*6").success();
    assert_eq!(printed, "0:0 = 5 0 0 0 0\n0:1[1] = 1 0 1 1 1 0\n");
}

#[test]
fn subgroups_meet_again_after_a_loop() {
    let body = "OpBranch %head
        %head = OpLabel
        %trip = OpPhi %uint %u0 %entry %next %body
        %seen = OpPhi %uint %u0 %entry %sum %body
        %more = OpULessThan %bool %trip %x
        OpLoopMerge %exit %body None
        OpBranchConditional %more %body %exit
        %body = OpLabel
        %here = OpGroupNonUniformIAdd %uint %u3 Reduce %u1
        %sum = OpIAdd %uint %seen %here
        %next = OpIAdd %uint %trip %u1
        OpBranch %head
        %exit = OpLabel
        %scan = OpGroupNonUniformIAdd %uint %u3 InclusiveScan %seen
        OpStore %own %scan";
    // Three, two and one invocations take the three trips, so they have seen 6, 0, 3 and 5.
    assert_eq!(run_four("", body, "--buffer 0:0=3,0,1,2"), "0:0 = 6 6 9 14\n");
    assert_eq!(run_four("", body, "--buffer 0:0=3,0,1,2 --subgroup-size 2"), "0:0 = 3 3 2 5\n");
}

#[test]
fn an_invocation_may_wait_for_a_later_one() {
    let body = "%after = OpIAdd %uint %i %u1
        %flag = OpAccessChain %word %buffer %u0 %after
        OpBranch %wait
        %wait = OpLabel
        %seen = OpAtomicLoad %uint %flag %u1 %u0
        %is_unset = OpIEqual %bool %seen %u0
        OpLoopMerge %exit %wait None
        OpBranchConditional %is_unset %wait %exit
        %exit = OpLabel
        %more = OpIAdd %uint %seen %u1
        OpAtomicStore %own %u1 %u0 %more";
    assert_eq!(run_four("", body, "--buffer 0:0=0*4,1"), "0:0 = 5 4 3 2 1\n");
}

#[test]
fn every_workgroup_runs() {
    assert_eq!(
        run_four("", "%old = OpAtomicIIncrement %uint %w0 %u1 %u0", "--buffer 0:0=0*4 --groups 2,3,5"),
        "0:0 = 120 0 0 0\n"
    );
}

#[test]
fn faults_show_their_line() {
    let store = Shader::compute("OpStore %w3 %u1");
    fails(
        run(store, "--buffer 0:0=1,2,3"),
        1,
        &["out of bounds: word 3 of buffer 0:0", "in.spvasm:", "OpStore %w3 %u1"],
    );
    fails(run(store, ""), 1, &["buffer 0:0 is not given"]);

    let globals = "%pair = OpTypeArray %uint %u2\n%pair_type = OpTypePointer Private %pair\n%part = OpTypePointer Private %uint\n%array = OpVariable %pair_type Private";
    let body = "%i = OpLoad %uint %w0\n%at = OpAccessChain %part %array %i\n%x = OpLoad %uint %at";
    fails(run(Shader { globals, ..Shader::compute(body) }, "--buffer 0:0=2"), 1, &["out of bounds", "%x = OpLoad"]);

    let endless = "OpBranch %head\n%head = OpLabel\nOpLoopMerge %exit %head None\nOpBranch %head\n%exit = OpLabel";
    fails(run(Shader::compute(endless), "--max-steps 1000"), 1, &["budget of 1000 steps", "OpBranch %head"]);

    let guess = "%x = OpLoad %uint %variable\nOpSelectionMerge %exit None\nOpSwitch %x %exit 1 %exit\n%exit = OpLabel";
    fails(run(Shader::compute(guess), ""), 1, &["undefined value of %variable", "OpSwitch"]);
}

#[test]
fn a_huge_variable_is_refused() {
    let globals = "%huge = OpConstant %uint 4000000000\n%array = OpTypeArray %uint %huge\n%p = OpTypePointer Private %array\n%all = OpVariable %p Private";
    fails(
        run(Shader { globals, ..Shader::compute("%x = OpLoad %array %all") }, ""),
        1,
        &["budget of memory", "OpLoad"],
    );
}

#[test]
fn an_undefined_result_is_a_warning() {
    let outcome = run(Shader::compute("%x = OpUDiv %uint %u1 %u0\nOpStore %w1 %x"), "--buffer 0:0=5,5");
    assert!(outcome.stderr.contains("word 1 of buffer 0:0 is undefined") && outcome.stderr.contains("OpStore %w1 %x"));
    assert_eq!(outcome.success(), "0:0 = 5 0\n");
}
