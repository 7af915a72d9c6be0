//! What the suites of real compilers need: variants, expected errors and failures, and choosing among many cases.

use super::{compile, test, with_case, with_shader};
use crate::optimize::PRODUCT;
use crate::support::Folder;

#[test]
fn each_variant_has_its_flags_its_check_lines_and_its_expected_file() {
    let runs = "; RUN(KEEP, BOTH): -O0\n; RUN(FOLD, BOTH): -O\n";
    let folder =
        with_case(&format!("{runs}; CHECK: OpTypeInt\n; KEEP: OpIMul\n; FOLD-NOT: OpIMul\n; BOTH: OpReturnValue"));
    assert!(test(&folder, 0, &["."]).contains("2 passed"));
    let report = test(folder.write("a.spvasm", format!("{PRODUCT}{runs}; BOTH: OpIMul")), 1, &["a.spvasm"]);
    assert!(report.contains("a.spvasm(KEEP) ... ok") && report.contains("a.spvasm(FOLD) ... FAILED"), "{report}");

    assert!(test(folder.write("a.spvasm", format!("{PRODUCT}{runs}")), 0, &["--bless", "."]).contains("2 blessed"));
    assert_ne!(folder.read("a.KEEP.expected.spvasm"), folder.read("a.FOLD.expected.spvasm"));
    test(&folder, 0, &["."]);
    assert!(test(folder.write("a.KEEP.spvasm", PRODUCT), 1, &["."]).contains("has the same expected file"));
}

#[test]
fn the_expected_file_of_a_variant_that_is_gone_fails() {
    let folder = with_shader(&format!("{PRODUCT}; RUN:\n; RUN(OLD): -O"));
    compile(&folder, 0, &["--bless"]);
    let report = compile(folder.write("a.mine", format!("{PRODUCT}; RUN(NEW): -O\n; NEW: 42")), 1, &[]);
    for orphan in ["a.mine.OLD.expected.spvasm", "a.mine.expected.spvasm"] {
        assert!(report.contains(&format!("{orphan} ... FAILED")), "{report}");
    }
}

#[test]
fn an_error_line_wants_a_refusal_that_says_so() {
    for (status, text) in [
        (0, "OpNonsense\n; ERROR: {{Op[A-Z]on}}sense"),
        (1, "OpNonsense\n; ERROR: something else"),
        (1, "OpNonsense ; ERROR: only the quoted line has this"),
        (1, "OpNonsense\n; ERROR: OpNonsense\n; CHECK: something else"),
        (1, &format!("{PRODUCT}; ERROR: {{{{.*}}}}")),
        (0, &format!("{PRODUCT}; RUN(GOOD): -O0\n; RUN(BAD): --nothing\n; ERROR(BAD): --nothing\n; CHECK: OpIMul")),
    ] {
        compile(&with_shader(text), status, &["--bless"]);
        test(Folder::new().write("a.spvasm", text), status, &["--bless", "."]);
    }
}

#[test]
#[cfg(unix)]
fn a_crash_is_no_expected_error() {
    let folder = with_shader("// ERROR: said");
    for (status, ending) in [(0, "exit 1"), (1, "kill -9 $$")] {
        test(&folder, status, &["--ext", "mine", "--compiler", &format!("sh -c 'echo said; {ending}' {{in}}"), "."]);
    }
}

#[test]
fn an_expected_failure_must_fail_and_is_never_blessed() {
    let failing = with_case("; XFAIL: not folded yet\n; CHECK: 43");
    assert!(
        test(&failing, 0, &["--junit", "out.xml", "."])
            .contains("0 failed; 0 blessed; 0 filtered out; 1 failed as expected")
    );
    assert!(String::from_utf8(failing.read("out.xml")).unwrap().contains(r#"<skipped message="not folded yet">"#));
    for passing in ["; XFAIL: *\n; CHECK: 42", "; XFAIL: *"] {
        assert!(test(&with_case(passing), 1, &["--bless", "."]).contains("does not fail"));
    }
    assert!(test(&with_case("; XFAIL: *\n; CHECK-NXT: 43"), 1, &["."]).contains("unknown directive"));
    test(&with_case("; RUN(A): -O\n; RUN(B): -O0\n; XFAIL(B): not folded\n; CHECK: 42"), 0, &["."]);

    let differing = with_case("; XFAIL: the expected file is the goal");
    test(differing.write("a.expected.spvasm", PRODUCT), 0, &["--bless", "."]);
    assert_eq!(differing.read("a.expected.spvasm"), PRODUCT.as_bytes());
}

#[test]
fn filters_add_up_and_see_the_same_names_however_a_path_is_spelt() {
    let folder = Folder::new();
    folder
        .write("old/suite/a.spvasm", "; RUN(X):\n; RUN(Y):")
        .write("old/suite/b.spvasm", "")
        .write("old/suite/old.spvasm", "");
    let listed = |args: &[&str]| test(&folder, 0, &[&["--list"], args].concat());
    assert_eq!(listed(&["old", "--filter", "(Y)", "--filter", "b."]), "old/suite/a.spvasm(Y)\nold/suite/b.spvasm\n");
    assert_eq!(listed(&["old", "./old/../old", "--exclude", "/a.", "--exclude", "/old."]).lines().count(), 1);

    let (suite, elsewhere) = (folder.path("old/suite"), Folder::new());
    assert_eq!(test(&elsewhere, 0, &["--list", suite.to_str().unwrap(), "--exclude", "old"]).lines().count(), 3);
}

#[test]
fn equal_failures_are_shown_once() {
    let folder = Folder::new();
    let with_constant = |value| format!("{}; RUN: -O0", PRODUCT.replace("%uint 6", value));
    folder
        .write("a.spvasm", with_constant("%uint 1"))
        .write("b.spvasm", with_constant("%uint 2"))
        .write("c.spvasm", PRODUCT);
    test(&folder, 0, &["--bless", "."]);
    for (name, value) in [("a.spvasm", "%uint 1"), ("b.spvasm", "%uint 2")] {
        folder.write(name, format!("OpCapability Int64\n{}", with_constant(value)));
    }
    let report = test(folder.write("c.spvasm", with_constant("%uint 3")), 1, &["."]);
    assert_eq!(report.matches("OpCapability Int64").count(), 1, "{report}");
    assert!(
        report.contains("the same in 1 more:\n  ./b.spvasm\n\n---- ./c.spvasm") && report.contains("3 failed"),
        "{report}"
    );
}

#[test]
fn check_lines_and_new_expected_files_can_have_the_names_of_spirv_dis() {
    let folder = with_shader(&format!("{PRODUCT}; CHECK: ; Bound: 8\n; CHECK: %{{{{[0-9]+}}}} = OpIMul %uint %uint_6"));
    compile(&folder, 1, &[]);
    compile(&folder, 0, &["--names=spirv-dis"]);
    compile(folder.write("a.mine", PRODUCT), 0, &["--names=spirv-dis", "--bless"]);
    assert!(String::from_utf8(folder.read("a.mine.expected.spvasm")).unwrap().contains("%7 = OpIMul"));
    compile(&folder, 0, &[]);
}

#[test]
fn debug_information_can_be_left_out_of_the_comparison() {
    let folder = with_shader(PRODUCT);
    compile(&folder, 0, &["--bless"]);
    compile(folder.write("a.mine", PRODUCT.replace("OpName %f \"f\"", "")), 1, &[]);
    compile(&folder, 0, &["--ignore-debug"]);
    compile(folder.write("a.mine", PRODUCT.replace("OpIMul", "OpIAdd")), 1, &["--ignore-debug"]);
}

#[cfg(unix)]
mod processes {
    use super::*;
    use crate::support::{interrupt, wait_until};

    #[test]
    fn a_compiler_may_print_its_module_or_something_else() {
        let folder = with_shader(&format!("{PRODUCT}; CHECK: %uint_6 ="));
        let run =
            |status, args: &[&str]| test(&folder, status, &[&["--ext", "mine", ".", "--compiler"], args].concat());
        run(0, &["cat {in}"]);
        assert!(run(1, &["true {in}"]).contains("wrote nothing to standard output"));
        run(1, &["echo %uint_6 = {in}"]);
        run(0, &["echo %uint_6 = {in}", "--raw-output"]);
        run(1, &["echo {in}", "--raw-output"]);
    }

    #[test]
    fn the_spelling_of_a_path_is_no_part_of_a_result() {
        let debug = "%file = OpString \"PATH\"\n%header = OpString \"FOLDER/common.h\"\nOpSource GLSL 450 %file\nOpSource GLSL 450 %header";
        let module = PRODUCT.replace("OpName %f \"f\"", debug);
        let folder = Folder::new();
        folder.write("cases/a.frag", &module);
        let compiler = r#"sh -c 'sed "s,PATH,$0,; s,FOLDER,$(dirname $0)," $0' {in}"#;
        test(&folder, 0, &["--compiler", compiler, "--bless", "cases"]);
        let blessed = String::from_utf8(folder.read("cases/a.frag.expected.spvasm")).unwrap();
        assert!(blessed.contains("\"a.frag\"") && blessed.contains("\"common.h\""), "{blessed}");
        test(&folder, 0, &["--compiler", compiler, folder.path("cases").to_str().unwrap()]);

        // Release 0.1 stored the path as it was given.
        folder.write("cases/a.frag.expected.spvasm", module.replace("PATH", "cases/a.frag").replace("FOLDER", "cases"));
        test(&folder, 0, &["--compiler", compiler, "./cases"]);
        test(folder.write("cases/a.frag", module.replace("common", "other")), 1, &["--compiler", compiler, "cases"]);
    }

    #[test]
    fn an_expected_file_may_have_the_working_folder() {
        let folder = Folder::new();
        let here = folder.path("").canonicalize().unwrap();
        let debug = format!("%here = OpString \"{}\"\nOpSource GLSL 450 %here", here.display());
        let module = PRODUCT.replace("OpName %f \"f\"", &debug);
        folder.write("a.frag", &module).write("a.frag.expected.spvasm", &module);
        test(&folder, 0, &["--compiler", "cat {in}", "."]);
    }

    /// Its child holds a pipe open, so whoever reads that to its end knows that the child is gone.
    const PARENT: &str = "sh -c '(touch started; sleep 600) > pipe & wait' {in}";

    fn with_pipe() -> (Folder, std::thread::JoinHandle<()>) {
        let folder = Folder::new();
        folder.write("a.frag", "").run_tool("mkfifo", ["pipe"]).success();
        let pipe = folder.path("pipe");
        (folder, std::thread::spawn(|| drop(std::fs::read(pipe))))
    }

    #[test]
    fn a_timeout_ends_all_that_the_compiler_started() {
        let (folder, reader) = with_pipe();
        test(&folder, 1, &["--timeout", "1", "--compiler", PARENT, "a.frag"]);
        wait_until(|| reader.is_finished());
    }

    #[test]
    fn an_interruption_ends_all_that_the_compiler_started() {
        let (folder, reader) = with_pipe();
        interrupt(&folder, &["test", "--compiler", PARENT, "a.frag"], "started");
        wait_until(|| reader.is_finished());
    }
}
