//! Stable names. Users commit them, so a snapshot here changes only with a new `--stable-ids` scheme.

use super::{assembled, printed};

const MODULE: &str = include_str!("names.spvasm");

fn stable(text: &str) -> String {
    printed(&["dis"], assembled(text))
}

#[test]
fn the_scheme_is_pinned() {
    insta::assert_snapshot!(stable(MODULE));
}

#[test]
fn other_numbers_give_the_same_text() {
    assert_eq!(stable(&MODULE.replace("%float", "%900").replace("%main", "%3")), stable(MODULE));
}

#[test]
fn an_edit_renames_nothing_else() {
    let edited = MODULE.replace(
        "%sum = OpFAdd %float %root %half",
        "%squared = OpFMul %float %root %root\n%sum = OpFAdd %float %squared %half",
    );
    let (before, after) = (stable(MODULE), stable(&edited));
    let lost: Vec<_> = before.lines().filter(|line| !after.contains(line)).collect();
    assert!(matches!(lost[..], [line] if line.contains("OpFAdd")), "{lost:?}");
}

#[test]
fn the_names_of_deep_types_stay_short() {
    let levels = (1..200).map(|level| format!("%t{level} = OpTypeStruct %t{0} %t{0}\n", level - 1));
    let text = stable(&format!("%t0 = OpTypeBool\n{}", levels.collect::<String>()));
    assert!(text.split_whitespace().all(|word| word.len() <= 45), "{text}");
}
