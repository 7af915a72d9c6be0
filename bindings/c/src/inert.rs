//! The options of the reducer and the fuzzer, which only the C++ interface of SPIRV-Tools can run.

/// Options that no function reads, here or in `libspirv.h`. They are there so that programs link.
pub struct spv_reducer_options_t {
    _unique: u8,
}

pub type spv_reducer_options = *mut spv_reducer_options_t;
pub type spv_const_reducer_options = *const spv_reducer_options_t;

#[unsafe(no_mangle)]
pub extern "C" fn spvReducerOptionsCreate() -> Box<spv_reducer_options_t> {
    Box::new(spv_reducer_options_t { _unique: 0 })
}

#[unsafe(no_mangle)]
pub extern "C" fn spvReducerOptionsDestroy(options: Option<Box<spv_reducer_options_t>>) {
    drop(options);
}

#[unsafe(no_mangle)]
pub extern "C" fn spvReducerOptionsSetStepLimit(_options: spv_reducer_options, _steps: u32) {}

#[unsafe(no_mangle)]
pub extern "C" fn spvReducerOptionsSetFailOnValidationError(_options: spv_reducer_options, _on: bool) {}

#[unsafe(no_mangle)]
pub extern "C" fn spvReducerOptionsSetTargetFunction(_options: spv_reducer_options, _id: u32) {}

/// Options that no function reads, here or in `libspirv.h`. They are there so that programs link.
pub struct spv_fuzzer_options_t {
    _unique: u8,
}

pub type spv_fuzzer_options = *mut spv_fuzzer_options_t;
pub type spv_const_fuzzer_options = *const spv_fuzzer_options_t;

#[unsafe(no_mangle)]
pub extern "C" fn spvFuzzerOptionsCreate() -> Box<spv_fuzzer_options_t> {
    Box::new(spv_fuzzer_options_t { _unique: 0 })
}

#[unsafe(no_mangle)]
pub extern "C" fn spvFuzzerOptionsDestroy(options: Option<Box<spv_fuzzer_options_t>>) {
    drop(options);
}

#[unsafe(no_mangle)]
pub extern "C" fn spvFuzzerOptionsEnableReplayValidation(_options: spv_fuzzer_options) {}

#[unsafe(no_mangle)]
pub extern "C" fn spvFuzzerOptionsSetRandomSeed(_options: spv_fuzzer_options, _seed: u32) {}

#[unsafe(no_mangle)]
pub extern "C" fn spvFuzzerOptionsSetReplayRange(_options: spv_fuzzer_options, _range: i32) {}

#[unsafe(no_mangle)]
pub extern "C" fn spvFuzzerOptionsSetShrinkerStepLimit(_options: spv_fuzzer_options, _steps: u32) {}

#[unsafe(no_mangle)]
pub extern "C" fn spvFuzzerOptionsEnableFuzzerPassValidation(_options: spv_fuzzer_options) {}

#[unsafe(no_mangle)]
pub extern "C" fn spvFuzzerOptionsEnableAllPasses(_options: spv_fuzzer_options) {}
