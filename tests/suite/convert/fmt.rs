//! `fmt`.

use super::{assembled, printed};
use crate::support::Folder;

const UNTIDY: &str = "; SPIR-V
; Version: 1.3
; Generator: Khronos; 11
; Bound: 9
; Schema: 0
; What it is for.


OpCapability   Shader;touching
%float=OpTypeFloat 32 %a_name_that_is_too_long = OpConstant %float 0x1.8p0


   ; The next group.
%7 = OpVariable ; inside
   %undefined StorageBuffer   ; beside
OpDecorateStringGOOGLE %7 HlslSemanticGOOGLE \"a\\\"b\"

; The end.

";

#[test]
fn comments_names_and_groups_stay() {
    let tidy = printed(&["fmt"], UNTIDY);
    assert_eq!(printed(&["fmt"], &tidy), tidy);
    assert_eq!(assembled(&tidy), assembled(UNTIDY));
    insta::assert_snapshot!(tidy);
}

#[test]
fn stable_ids_leave_the_undefined_ids_of_a_fragment_alone() {
    let text = printed(&["fmt", "--stable-ids=1"], UNTIDY);
    assert!(text.contains("%float_1_5 = OpConstant %float 1.5\n"), "{text}");
    assert!(text.contains("OpVariable %undefined StorageBuffer ; beside\n") && !text.contains("%7"), "{text}");
}

#[test]
fn check_prints_a_diff_and_write_applies_it() {
    let folder = Folder::new();
    folder.write("shaders/a.spvasm", "; SPIR-V\n; Version: 1.0\nOpCapability Shader").write("shaders/notes.txt", "?");
    let outcome = folder.run(["fmt", "--check", "shaders"]);
    assert_eq!(outcome.status, 1);
    assert!(
        outcome
            .stdout
            .ends_with("-OpCapability Shader\n\\ No newline at end of file\n+               OpCapability Shader\n")
    );
    assert_eq!(folder.run(["fmt", "--write", "shaders"]).success(), "");
    assert_eq!(folder.run(["fmt", "--check", "shaders"]).success(), "");
}

#[test]
fn a_bad_file_is_left_alone_and_does_not_stop_the_others() {
    let folder = Folder::new();
    folder.write("bad", "OpNope").write("binary", assembled("OpNop")).write("good", "OpNop");
    assert_eq!(folder.run(["fmt", "--check", "bad", "good"]).status, 2);
    assert_eq!(folder.run(["fmt", "--write", "bad", "binary", "good"]).status, 1);
    assert_eq!((folder.read("bad"), folder.read("binary")), (b"OpNope".into(), assembled("OpNop")));
    assert_eq!(folder.read("good"), b"               OpNop\n");
}

#[test]
fn text_without_a_version_gets_none() {
    let tidy = "; A comment.\n               OpCapability Shader\n";
    for args in [&["fmt"][..], &["fmt", "--target-env=vulkan1.0"], &["fmt", "--stable-ids"]] {
        assert_eq!(printed(args, "; SPIR-V\n\n; A comment.\nOpCapability Shader"), tidy);
        assert_eq!(printed(args, tidy), tidy);
    }
}
