//! The ways in which a module gets saved, all of which give the same words.

use super::{assembled, binary, printed, words};

const MODULE: &str = r#"; Version: 1.3
OpCapability Shader
%set = OpExtInstImport "GLSL.std.450"
OpName %main "größe"
%main = OpFunction %void Inline|Pure %fn
"#;

fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(unit).collect()
}

#[test]
fn everyday_spellings_give_the_same_words() {
    let clean = assembled(MODULE);
    let (marked, swapped) =
        (format!("\u{feff}{MODULE}"), words(&clean).iter().map(|word| word.swap_bytes()).collect::<Vec<_>>());
    let spellings: [(&str, Vec<u8>); _] = [
        ("byte order mark", marked.clone().into()),
        ("UTF-16 LE", utf16(&marked, u16::to_le_bytes)),
        ("UTF-16 BE", utf16(&marked, u16::to_be_bytes)),
        ("UTF-16 without a mark", utf16(MODULE, u16::to_le_bytes)),
        ("CRLF", MODULE.replace('\n', "\r\n").into()),
        ("CR", MODULE.replace('\n', "\r").into()),
        ("tabs", MODULE.replace(" = ", "\t=\t").into()),
        ("no final newline", MODULE.trim_end().into()),
        ("tight =", MODULE.replace(" = ", "=").into()),
        ("spaced mask", MODULE.replace('|', " | ").into()),
        ("no-break spaces", MODULE.replace(" = ", "\u{a0}=\u{a0}").replace("\nOp", "\n\u{a0}Op").into()),
        ("no-break spaces everywhere", MODULE.replace(' ', "\u{a0}").into()),
        ("colours", MODULE.replace("%main", "\x1b[34m%main\x1b[0m").replace("größe", "\x1b[32mgröße\x1b[0m").into()),
        ("Latin-1 comment", [MODULE.as_bytes(), b"; caf\xe9"].concat()),
        ("C string", [MODULE.as_bytes(), b"\0"].concat()),
        ("big-endian binary", binary(&swapped)),
        ("hex words", words(&clean).iter().flat_map(|word| format!("{word:#010x},\n").into_bytes()).collect()),
        ("hex bytes", clean.iter().flat_map(|byte| format!("{byte:02x} ").into_bytes()).collect()),
    ];
    for (name, contents) in spellings {
        assert_eq!(assembled(contents), clean, "{name}");
    }
}

#[test]
fn a_colour_code_that_stands_only_in_a_string_is_data() {
    assert!(printed(&["fmt"], "%s = OpString \"\x1b[1m\"").contains("\"\x1b[1m\""));
}

#[test]
fn a_latin_1_comment_becomes_utf_8() {
    assert!(printed(&["fmt"], b"OpNop ; caf\xe9").ends_with("OpNop ; café\n"));
}
