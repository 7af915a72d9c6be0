//! `-O` never fails on a module that it accepts, and keeps a valid module valid.

#![no_main]

use libfuzzer_sys::fuzz_target;
use spvasm_opt::{CheckOptions, Module, Options};

fuzz_target!(|bytes: &[u8]| {
    let Ok(module) = Module::read("input", bytes) else { return };
    if module.optimize(&"-O0".parse().unwrap()).is_err() {
        return;
    }
    let optimized = module.optimize(&Options::default()).expect("the input was accepted").module;
    if module.check(&CheckOptions::default()).is_ok() {
        optimized.check(&CheckOptions::default()).expect("the input was valid");
    }
});
