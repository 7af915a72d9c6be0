//! Mistakes, and files that are no module.

use std::fs;

use super::{assembled, binary, cases, words};
use crate::support::Folder;

fn refusal(command: &[&str], contents: impl AsRef<[u8]>) -> String {
    let folder = Folder::new();
    let outcome = folder.write("in", contents).write("out", "earlier").run(command.iter().chain(&["in", "-o", "out"]));
    assert_eq!((outcome.status, &folder.read("out")[..]), (1, &b"earlier"[..]), "{outcome:?}");
    outcome.stderr
}

#[test]
fn each_mistake_is_reported_at_its_line() {
    for case in cases("reject") {
        let text = fs::read_to_string(&case).unwrap();
        let line = text.strip_prefix("; error at line ").unwrap().split(':').next().unwrap();
        let message = refusal(&["-O0"], &text);
        assert!(message.contains(&format!("in:{line}:")), "{case:?}: {message}");
    }
}

#[test]
fn one_run_reports_several_mistakes() {
    let text = r#"OpCapability shader
OpDecorate %x, Location 0
OpName %a.b "x"
OpName %c "open
OpName %d “curly”
%set = OpExtInstImport "GLSL.std.45"
%int = OpTypeint 32 1
%one = OpConstant %int 1 ; echoes the line above, and is not reported
%char = OpTypeInt 8 1
%big = OpConstant %char 128
%float = TypeFloat 32
OpLabel
%x = OpStore %a %b
%y = OpIAdd %char %big ; lacks one
OpStore %a 5
OpReturn
Branch %a
OpReturn // done
OpUnknown(1, 3) 7
%z =
"#;
    insta::assert_snapshot!(refusal(&["as"], text));
}

#[test]
fn a_wrong_kind_of_file_is_named() {
    let module = assembled("OpCapability Shader %uint = OpTypeInt 32 0 %one = OpConstant %uint 1");
    let with = |at: usize, word: u32| {
        let mut words = words(&module);
        words[at] = word;
        binary(&words)
    };
    let files: [&[u8]; _] = [
        b"",
        b"#version 450\nvoid main() {}\n",
        b"// A shader.\n@fragment\nfn main() {}\n",
        b"\x7fELF\x02\x01\x01\0\0",
        &module[..12],
        &module[..module.len() - 1],
        &module[..module.len() - 4],
        &with(1, 0x0001_0900),
        &with(3, u32::MAX),
        &with(3, 2),
        &with(5, 17),
        &with(12, 2),
        b"%phi = OpPhi %type %value\n",
        b"%4194303 = OpTypeVoid\n",
    ];
    insta::assert_snapshot!(files.map(|contents| refusal(&["dis"], contents)).concat());
}

#[test]
fn an_error_in_a_binary_shows_the_instruction() {
    let message =
        refusal(&["-O0"], assembled("OpCapability Shader OpMemoryModel Logical GLSL450 %1 = OpTypePointer Private %2"));
    assert!(message.contains("in: word 10: ") && message.contains(" = OpTypePointer Private %2"), "{message}");
}

#[test]
fn text_after_a_nul_is_not_dropped() {
    let message = refusal(&["dis"], "OpNop\n; a\0\nOpNop\n");
    assert!(message.contains("NUL") && message.contains("in:2:4"), "{message}");
}

#[test]
fn messages_are_bounded_and_cannot_drive_a_terminal() {
    let many = refusal(&["as"], "OpNope\n".repeat(1000));
    assert_eq!(many.matches("error: ").count(), 20);
    assert!(many.contains("only the first 20"));
    let long = refusal(&["as"], format!("OpName %a \"\x1b]0;x\x07{}\" {}", "y".repeat(5000), "z".repeat(5000)));
    assert!(long.len() < 1500 && long.contains("in:1:5020"), "{long}");
    assert!(!refusal(&["as"], "OpName \"\x1b[2J\"").contains('\x1b'));
}

#[test]
fn the_limits_can_be_reached_but_not_passed() {
    let members = |count| format!("%s = OpTypeStruct{}", " %t".repeat(count));
    assert_eq!(assembled(members(65533)).len(), 4 * (5 + 65535));
    assert!(refusal(&["as"], members(65534)).contains("65536 words"));
    assert!(refusal(&["as", "--max-id-bound=3"], "%a = OpTypeStruct %b %c").contains("the limit is 3"));
    Folder::new()
        .write("in", "%5000000 = OpTypeVoid")
        .run(["as", "--max-id-bound=5000001", "in", "-o", "out"])
        .success();
}
