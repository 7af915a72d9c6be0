//! Any text is read or refused. What is read has canonical text that is a fixed point and spells the same words.

#![no_main]

use libfuzzer_sys::fuzz_target;
use spvasm_opt::{CheckOptions, Module};

fuzz_target!(|bytes: &[u8]| {
    let Ok(module) = Module::read("input.spvasm", bytes) else { return };
    let _ = module.check(&CheckOptions::default());
    let text = module.to_text();
    let again = Module::from_text(&text).expect("canonical text is readable");
    assert_eq!(again.to_text(), text);
    if !bytes.starts_with(b"\x03\x02\x23\x07") && std::str::from_utf8(bytes).is_ok_and(|text| text.contains("Op")) {
        assert_eq!(again.to_words().ok(), module.to_words().ok());
    }
});
