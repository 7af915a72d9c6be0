//! Reading and writing both forms: `as`, `dis` and `fmt`, and the plumbing that all commands share.

mod errors;
mod files;
mod fmt;
mod names;
mod spellings;

use std::fs;
use std::path::PathBuf;

use crate::corpus::{Skipped, run_on_each, skip_unless};
use crate::support::{Folder, modules_in, project_path, sample_modules};

/// The text files in a folder beside this file.
fn cases(folder: &str) -> Vec<PathBuf> {
    let mut files = modules_in(&project_path("tests/suite/convert").join(folder));
    files.retain(|path| path.extension().is_some_and(|suffix| suffix == "spvasm"));
    assert!(!files.is_empty());
    files
}

pub fn assembled(text: impl AsRef<[u8]>) -> Vec<u8> {
    let folder = Folder::new();
    folder.write("in.spvasm", text).run(["as", "in.spvasm", "-o", "out.spv"]).success();
    folder.read("out.spv")
}

/// What a command prints for a file with these contents.
pub fn printed(command: &[&str], contents: impl AsRef<[u8]>) -> String {
    Folder::new().write("in", contents).run(command.iter().chain(&["in"])).success()
}

fn words(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
}

fn binary(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// Beside each case is the binary that `spirv-as --preserve-numeric-ids` makes of it.
#[test]
fn the_corners_of_the_syntax_give_the_words_of_the_reference() {
    for case in cases("accept") {
        let (text, expected) = (fs::read(&case).unwrap(), fs::read(case.with_extension("spv")).unwrap());
        assert_eq!(assembled(&text), expected, "as {case:?}");
        assert_eq!(assembled(printed(&["fmt"], &text)), expected, "fmt {case:?}");
        assert_eq!(assembled(printed(&["dis", "--raw-id"], &expected))[20..], expected[20..], "dis {case:?}");
    }
}

#[test]
fn numeric_ids_keep_their_numbers_and_the_others_fill_the_gaps() {
    let module = assembled("%a = OpTypeVoid %2 = OpTypeBool %010 = OpTypeSampler %7 = OpTypeEvent %b = OpTypeQueue");
    let words = words(&module);
    assert_eq!(words[3], 8, "the bound");
    assert_eq!(words[6..].iter().step_by(2).collect::<Vec<_>>(), [&1, &2, &3, &7, &4]);
}

#[test]
fn only_as_lets_the_environment_override_the_header() {
    let folder = Folder::new();
    folder.write("new.spvasm", "; Version: 1.5\nOpCapability Shader\n");
    folder.run(["as", "--target-env", "vulkan1.1", "new.spvasm", "-o", "out.spv"]).success();
    assert_eq!(words(&folder.read("out.spv"))[1], 0x0001_0300);
    let refused = folder.run(["dis", "--target-env=vulkan1.1", "new.spvasm"]);
    assert_eq!(refused.status, 1);
    assert!(refused.stderr.contains("new.spvasm:1:1") && refused.stderr.contains("at most 1.3"), "{refused:?}");
    assert!(printed(&["dis", "--target-env=spv1.2"], "OpCapability Shader").contains("; Version: 1.2\n"));
}

#[test]
fn raw_words_are_read_as_the_instructions_that_they_spell() {
    let text = "; Version: 1.6\n!0x00020011 1 ; shader\n%uint = OpTypeInt !32 0
        OpUnknown(43, 4) %uint %five 5\nOpUnknown(9999, 3) %five 7\n";
    insta::assert_snapshot!(printed(&["fmt"], text), @r"
    ; SPIR-V
    ; Version: 1.6
                   OpCapability Shader ; shader
           %uint = OpTypeInt 32 0
           %five = OpConstant %uint 5
                   OpUnknown(9999, 3) %five 7
    ");
}

#[test]
fn what_the_grammar_lacks_keeps_its_words_and_the_bound() {
    let unknown_enumerant = [0x0002_0011, 0x7654_3210];
    let defines_id_8 = [0x0002_270f, 8];
    let constant_of_that_type = [0x0004_002b, 8, 2, 5];
    let module = binary(
        &[&[0x0723_0203, 0x0001_0000, 0, 12, 0], &unknown_enumerant[..], &defines_id_8, &constant_of_that_type]
            .concat(),
    );
    let folder = Folder::new();
    let outcome = folder.write("in.spv", &module).run(["-O", "in.spv", "-o", "out.spv"]);
    assert!(outcome.status == 0 && outcome.stderr.starts_with("warning"), "{outcome:?}");
    assert_eq!(folder.read("out.spv"), module);
    assert_eq!(assembled(printed(&["dis"], &module))[20..], module[20..]);
}

#[test]
#[ignore = "needs SPIRV-Tools"]
fn we_and_the_reference_read_each_other() {
    run_on_each(cases("accept").into_iter().chain(sample_modules()), |path| {
        let folder = Folder::new();
        let contents = fs::read(path).unwrap();
        folder.write("in", &contents);
        let reference = |input| {
            let outcome = folder.run_tool("spirv-as", ["--preserve-numeric-ids", input, "-o", "theirs.spv"]);
            (outcome.status == 0).then(|| folder.read("theirs.spv"))
        };
        let module = contents.starts_with(&[3, 2, 0x23, 7]).then(|| contents.clone()).or_else(|| reference("in"));
        let module = module.ok_or(Skipped("refused by spirv-as"))?;
        assert_eq!(assembled(&contents)[20..], module[20..], "as {path:?}");
        let theirs =
            folder.write("module.spv", &module).run_tool("spirv-dis", ["--raw-id", "module.spv", "-o", "theirs"]);
        skip_unless(theirs.status == 0, "refused by spirv-dis")?;
        assert_eq!(assembled(folder.read("theirs"))[20..], module[20..], "their text of {path:?}");
        folder.run(["dis", "--raw-id", "module.spv", "-o", "ours"]).success();
        assert_eq!(reference("ours").expect("spirv-as reads our text")[20..], module[20..], "our text of {path:?}");
        Ok(())
    });
}

#[test]
fn with_no_pass_the_instructions_keep_their_order() {
    let text = include_str!("convert/debug-order.spvasm");
    assert_eq!(assembled(printed(&["-O0"], text)), assembled(text));
}

#[test]
fn dis_prints_what_precedes_the_damage() {
    let whole = assembled("OpName %late \"late\"  %uint = OpTypeInt 32 0  %late = OpConstant %uint 7");
    let mut id_zero = whole.clone();
    id_zero[whole.len() - 8] = 0;
    for damaged in [&whole[..whole.len() - 4], &whole[..whole.len() - 1], &id_zero] {
        let folder = Folder::new();
        let outcome = folder.write("in.spv", damaged).run(["dis", "in.spv"]);
        assert!(outcome.status == 1 && outcome.stderr.starts_with("error: in.spv"), "{outcome:?}");
        let lines: Vec<_> = outcome.stdout.lines().skip(2).map(str::trim).collect();
        assert_eq!(lines, ["OpName %1 \"late\"", "%uint = OpTypeInt 32 0", "; The binary is damaged here."]);

        assert_eq!(folder.write("old", "whole").run(["dis", "in.spv", "-o", "old"]).status, 1);
        assert_eq!(folder.read("old"), b"whole");
    }
    let too_new = Folder::new().write("in.spv", whole).run(["dis", "--target-env=spv1.0", "in.spv"]);
    assert_eq!((too_new.status, &*too_new.stdout), (1, ""));
}
