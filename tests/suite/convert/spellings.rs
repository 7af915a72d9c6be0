//! The ways in which a module gets saved, all of which give the same words.

use super::{assembled, binary, printed, words};
use crate::support::Folder;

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
        ("CRLF", MODULE.replace('\n', "\r\n").into()),
        ("CR", MODULE.replace('\n', "\r").into()),
        ("CR, and an LF at the end", (MODULE.replace('\n', "\r") + "\n").into()),
        ("CR CR LF", MODULE.replace('\n', "\r\r\n").into()),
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
fn no_byte_of_a_string_or_a_comment_changes() {
    let lines: [&[u8]; _] = [
        b"OpNop ; Latin-1 caf\xe9, Shift JIS \x93\xfa\x96\x7b",
        "OpNop ; no-break\u{a0}and wide\u{3000}".as_bytes(),
        b"OpSourceExtension \"caf\xe9\"",
        b"OpSourceExtension \"one\rline\"",
    ];
    for line in lines {
        for mark in ["", "\u{feff}"] {
            let folder = Folder::new();
            folder.write("in.spvasm", [mark.as_bytes(), line].concat()).run(["fmt", "--write", "in.spvasm"]).success();
            assert_eq!(folder.read("in.spvasm").trim_ascii(), line);
        }
    }
}

#[test]
fn the_text_of_the_library_loses_no_byte_either() {
    let module = spvasm_opt::Module::read("in", b"%s = OpString \"caf\xe9\" ; caf\xe9").unwrap();
    let text = module.to_text();
    assert!(text.ends_with(" ; caf\\xE9\n"), "{text}");
    assert_eq!(spvasm_opt::Module::from_text(&text).unwrap().to_words().unwrap(), module.to_words().unwrap());
}

#[test]
fn what_cannot_be_decoded_is_an_error_at_its_place() {
    let start = utf16("\u{feff}OpNop\n; é", u16::to_le_bytes);
    let utf32 = |text: &str| text.chars().flat_map(|letter| u32::from(letter).to_le_bytes()).collect();
    let cases: [(Vec<u8>, &str, &str); _] = [
        ([&start[..], b"\x00\xd8x\x00"].concat(), "in:2:4", "UTF-16LE"),
        ([&start[..], b"x"].concat(), "in:2:4", "UTF-16LE"),
        (utf16(MODULE, u16::to_le_bytes), "in:1:1", "save it as UTF-8"),
        (utf16(MODULE, u16::to_be_bytes), "in:1:1", "save it as UTF-8"),
        (utf32(&format!("\u{feff}{MODULE}")), "in:1:1", "save it as UTF-8"),
    ];
    for (contents, place, cause) in cases {
        let outcome = Folder::new().write("in", contents).run(["fmt", "in"]);
        assert!(outcome.status == 1 && outcome.stderr.contains(place) && outcome.stderr.contains(cause), "{outcome:?}");
    }
}
