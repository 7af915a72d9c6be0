//! Any words are read or refused. What is read keeps its instructions, and can be checked, printed and shown.

#![no_main]

use libfuzzer_sys::fuzz_target;
use spvasm_opt::{CheckOptions, Module};

const HEADER_WORDS: usize = 5;

fuzz_target!(|bytes: &[u8]| {
    let words: Vec<u32> = bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
    let Ok(module) = Module::from_words(&words) else { return };
    let written = module.to_words().expect("what was read can be written");
    if written[0] == words[0] {
        assert_eq!(written[HEADER_WORDS..], words[HEADER_WORDS..]);
    }
    module.to_stable_text();
    let _ = (module.show(), module.interface());

    let mut rules = CheckOptions::default();
    rules.target_env = "vulkan1.4".parse().ok();
    let _ = module.check(&rules);
});
