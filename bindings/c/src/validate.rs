//! Validating a binary.

use std::mem::MaybeUninit;

use spvasm_opt::spirv::Op;
use spvasm_opt::{CheckOptions, Module, ReadOptions};

use crate::boundary::{self, required};
use crate::diagnostic::{diagnosed, spv_diagnostic};
use crate::environment::spv_context_t;
use crate::failure::Failure;
use crate::result::spv_result_t::{self, *};
use crate::validator_options::spv_validator_options_t;

/// Words that the caller owns.
#[repr(C)]
pub struct spv_const_binary_t {
    pub code: *const u32,
    pub wordCount: usize,
}

pub type spv_const_binary = *mut spv_const_binary_t;

/// Checks a binary against the rules of SPIR-V and of the context's environment. The diagnostic has the first violation.
///
/// # Safety
///
/// `binary` must have as many words as it says.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvValidateWithOptions(
    context: Option<&spv_context_t>,
    options: Option<&spv_validator_options_t>,
    binary: Option<&spv_const_binary_t>,
    diagnostic: Option<&mut MaybeUninit<spv_diagnostic>>,
) -> spv_result_t {
    diagnosed(diagnostic, || {
        let (options, binary) = (required(options, "options")?, required(binary, "binary")?);
        let rules = options.rules(required(context, "context")?.env)?;
        // SAFETY: the caller vouches for the count.
        let words = unsafe { boundary::words(binary.code, binary.wordCount) }?;
        let mut reading = ReadOptions::default();
        (reading.max_id_bound, reading.raw_ids) = (rules.limits.max_id_bound, options.raw_ids);
        let module = Module::from_words_with(reading, &words).map_err(|error| Failure::in_binary(&error, &words))?;
        check(&module, &rules, &words)
    })
}

/// `spvValidateWithOptions` with the default options.
///
/// # Safety
///
/// `binary` must have as many words as it says.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvValidate(
    context: Option<&spv_context_t>,
    binary: Option<&spv_const_binary_t>,
    diagnostic: Option<&mut MaybeUninit<spv_diagnostic>>,
) -> spv_result_t {
    // SAFETY: the contract is the same.
    unsafe { spvValidateWithOptions(context, Some(&spv_validator_options_t::default()), binary, diagnostic) }
}

/// `spvValidate` for an array.
///
/// # Safety
///
/// `binary` must have `word_count` words.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvValidateBinary(
    context: Option<&spv_context_t>,
    binary: *const u32,
    word_count: usize,
    diagnostic: Option<&mut MaybeUninit<spv_diagnostic>>,
) -> spv_result_t {
    // SAFETY: the caller vouches for the count.
    unsafe { spvValidate(context, Some(&spv_const_binary_t { code: binary, wordCount: word_count }), diagnostic) }
}

/// `module` was read from `words`.
pub(crate) fn check(module: &Module, rules: &CheckOptions, words: &[u32]) -> Result<(), Failure> {
    module.check(rules).map_err(|error| {
        let failure = Failure::in_binary(&error, words);
        if rules.target_env.is_some_and(|env| module.version() > env.version()) {
            Failure { code: SPV_ERROR_WRONG_VERSION, ..failure }
        } else if module.instructions().any(|inst| inst.op() == Op::Unknown) {
            Failure { code: SPV_ERROR_INVALID_BINARY, ..failure }
        } else {
            failure
        }
    })
}
