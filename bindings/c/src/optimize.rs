//! The optimizer and its options.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use spvasm_opt::{Module, Options, TargetEnv};

use crate::boundary::{self, array, c_string, change, cleared, guarded, number_of, required, string};
use crate::convert::{spv_binary, spv_binary_t};
use crate::environment::{spv_target_env, target_env};
use crate::failure::{Failure, Remark};
use crate::result::spv_position_t;
use crate::result::spv_result_t::{self, *};
use crate::validate;
use crate::validator_options::spv_validator_options_t;
use spv_message_level_t::*;

/// The largest id bound that the specification makes every consumer accept.
pub const kDefaultMaxIdBound: u32 = 0x3f_ffff;

/// How grave a message is. This library sends errors and warnings.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum spv_message_level_t {
    SPV_MSG_FATAL,
    SPV_MSG_INTERNAL_ERROR,
    SPV_MSG_ERROR,
    SPV_MSG_WARNING,
    SPV_MSG_INFO,
    SPV_MSG_DEBUG,
}

/// Is given each message of an optimizer, on the thread that has called it. No pointer is null, `source` is empty, and
/// all last until it returns. It must return, and must not change that optimizer.
pub type spv_message_consumer = Option<
    unsafe extern "C" fn(
        level: spv_message_level_t,
        source: *const c_char,
        position: *const spv_position_t,
        message: *const c_char,
    ),
>;

/// A list of passes. Threads may run one optimizer at the same time, as long as none changes it.
pub struct spv_optimizer_t {
    env: TargetEnv,
    flags: Vec<String>,
    consumer: spv_message_consumer,
}

/// The settings of one run of an optimizer.
pub struct spv_optimizer_options_t {
    validates: bool,
    validator: spv_validator_options_t,
    max_id_bound: u32,
    preserves_bindings: bool,
    preserves_spec_constants: bool,
}

pub type spv_optimizer_options = *mut spv_optimizer_options_t;
pub type spv_const_optimizer_options = *const spv_optimizer_options_t;

impl spv_optimizer_t {
    fn tell(&self, level: spv_message_level_t, remark: &Remark) {
        if let Some(consumer) = self.consumer {
            // SAFETY: whoever has set the consumer vouches for it, and all that it is given outlasts the call.
            unsafe { consumer(level, c"".as_ptr(), &remark.position, c_string(&remark.text).as_ptr()) }
        }
    }

    fn conclude(&self, outcome: Result<(), Failure>) -> spv_result_t {
        let Err(failure) = outcome else { return SPV_SUCCESS };
        failure.remarks.iter().for_each(|remark| self.tell(SPV_MSG_ERROR, remark));
        failure.code
    }

    fn register(&mut self, flag: &str) -> Result<(), Failure> {
        Options::from_flags([flag]).map_err(|error| Failure::in_binary(&error, &[]))?;
        self.flags.push(flag.to_owned());
        Ok(())
    }

    fn run(&self, words: &[u32], settings: &spv_optimizer_options_t) -> Result<Vec<u32>, Failure> {
        let fail = |error| Failure::in_binary(&error, words);
        let options = Options::default().with_check_options(settings.validator.rules(self.env)?);
        let options = options.with_flags(settings.flags().chain(self.flags.iter().cloned())).map_err(fail)?;

        let mut reading = options.read_options();
        reading.raw_ids = settings.validator.raw_ids;
        let optimized = Module::from_words_with(reading, words).map_err(fail).and_then(|module| {
            if settings.validates {
                validate::check(&module, &options.check_options(), words)?;
            }
            module.optimize(&options).map_err(fail)
        });
        // SPIRV-Tools has this one code for whatever is wrong with the module.
        let optimized = optimized.map_err(|failure| Failure { code: SPV_ERROR_INTERNAL, ..failure })?;
        for warning in &optimized.warnings {
            self.tell(SPV_MSG_WARNING, &Remark::in_binary(warning, words));
        }
        optimized.module.to_words().map_err(|error| Failure { code: SPV_ERROR_INTERNAL, ..fail(error) })
    }
}

impl spv_optimizer_options_t {
    fn flags(&self) -> impl Iterator<Item = String> {
        let switches = [
            // An optimizer without passes runs none.
            ("-O0", true),
            ("--skip-validation", !self.validates),
            ("--preserve-bindings", self.preserves_bindings),
            ("--preserve-spec-constants", self.preserves_spec_constants),
        ];
        let chosen = switches.into_iter().filter(|&(_, is_on)| is_on).map(|(flag, _)| flag.to_owned());
        chosen.chain([format!("--max-id-bound={}", self.max_id_bound)])
    }
}

/// Makes options that validate, and preserve nothing that is unused.
#[unsafe(no_mangle)]
pub extern "C" fn spvOptimizerOptionsCreate() -> Box<spv_optimizer_options_t> {
    Box::new(spv_optimizer_options_t {
        validates: true,
        validator: spv_validator_options_t::default(),
        max_id_bound: kDefaultMaxIdBound,
        preserves_bindings: false,
        preserves_spec_constants: false,
    })
}

/// Frees the options.
#[unsafe(no_mangle)]
pub extern "C" fn spvOptimizerOptionsDestroy(options: Option<Box<spv_optimizer_options_t>>) {
    drop(options);
}

/// Whether the input and the result are validated.
#[unsafe(no_mangle)]
pub extern "C" fn spvOptimizerOptionsSetRunValidator(options: Option<&mut spv_optimizer_options_t>, on: bool) {
    change(options, |options| options.validates = on);
}

/// Copies what they are validated under. Null stands for the defaults.
#[unsafe(no_mangle)]
pub extern "C" fn spvOptimizerOptionsSetValidatorOptions(
    options: Option<&mut spv_optimizer_options_t>,
    validator: Option<&spv_validator_options_t>,
) {
    change(options, |options| options.validator = validator.cloned().unwrap_or_default());
}

/// The largest id bound that the input and the result may have.
#[unsafe(no_mangle)]
pub extern "C" fn spvOptimizerOptionsSetMaxIdBound(options: Option<&mut spv_optimizer_options_t>, bound: u32) {
    change(options, |options| options.max_id_bound = bound);
}

/// Whether unused variables that have a binding are kept.
#[unsafe(no_mangle)]
pub extern "C" fn spvOptimizerOptionsSetPreserveBindings(options: Option<&mut spv_optimizer_options_t>, on: bool) {
    change(options, |options| options.preserves_bindings = on);
}

/// Whether unused specialization constants are kept.
#[unsafe(no_mangle)]
pub extern "C" fn spvOptimizerOptionsSetPreserveSpecConstants(options: Option<&mut spv_optimizer_options_t>, on: bool) {
    change(options, |options| options.preserves_spec_constants = on);
}

/// Makes an optimizer without passes, or returns null if `env` is no environment.
#[unsafe(no_mangle)]
pub extern "C" fn spvOptimizerCreate(env: MaybeUninit<spv_target_env>) -> Option<Box<spv_optimizer_t>> {
    target_env(number_of(env)).map(|env| Box::new(spv_optimizer_t { env, flags: Vec::new(), consumer: None }))
}

/// Frees an optimizer.
#[unsafe(no_mangle)]
pub extern "C" fn spvOptimizerDestroy(optimizer: Option<Box<spv_optimizer_t>>) {
    drop(optimizer);
}

/// Sets who is told of errors and warnings. Without a consumer, nobody is.
#[unsafe(no_mangle)]
pub extern "C" fn spvOptimizerSetMessageConsumer(
    optimizer: Option<&mut spv_optimizer_t>,
    consumer: spv_message_consumer,
) {
    change(optimizer, |optimizer| optimizer.consumer = consumer);
}

/// Adds the passes of `--legalize-hlsl`.
#[unsafe(no_mangle)]
pub extern "C" fn spvOptimizerRegisterLegalizationPasses(optimizer: Option<&mut spv_optimizer_t>) {
    change(optimizer, |optimizer| optimizer.flags.push("--legalize-hlsl".into()));
}

/// Adds the passes of `-O`.
#[unsafe(no_mangle)]
pub extern "C" fn spvOptimizerRegisterPerformancePasses(optimizer: Option<&mut spv_optimizer_t>) {
    change(optimizer, |optimizer| optimizer.flags.push("-O".into()));
}

/// Adds the passes of `-Os`.
#[unsafe(no_mangle)]
pub extern "C" fn spvOptimizerRegisterSizePasses(optimizer: Option<&mut spv_optimizer_t>) {
    change(optimizer, |optimizer| optimizer.flags.push("-Os".into()));
}

/// Adds any flag of the optimizer, with its value after `=`. If the flag is refused, the consumer is told why, and the
/// result is false.
///
/// # Safety
///
/// `flag` must end in a NUL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvOptimizerRegisterPassFromFlag(
    optimizer: Option<&mut spv_optimizer_t>,
    flag: *const c_char,
) -> bool {
    // SAFETY: this is an array of one string.
    unsafe { spvOptimizerRegisterPassesFromFlags(optimizer, &mut { flag }, 1) }
}

/// Adds flags, up to the first that is refused.
///
/// # Safety
///
/// `flags` must have `count` strings that end in a NUL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvOptimizerRegisterPassesFromFlags(
    optimizer: Option<&mut spv_optimizer_t>,
    flags: *mut *const c_char,
    count: usize,
) -> bool {
    let Some(optimizer) = optimizer else { return false };
    // The data of an empty `std::vector` is null.
    if count == 0 {
        return true;
    }
    let outcome = guarded(|| {
        // SAFETY: the caller vouches for the count.
        for &flag in unsafe { array(flags, count, "flags", SPV_ERROR_INVALID_POINTER) }? {
            // SAFETY: the caller vouches for the NUL.
            optimizer.register(&required(unsafe { string(flag) }, "flag")?.to_string_lossy())?;
        }
        Ok(())
    });
    optimizer.conclude(outcome) == SPV_SUCCESS
}

/// Adds flags and `--preserve-interface`, which holds for all passes of the optimizer.
///
/// # Safety
///
/// `flags` must have `count` strings that end in a NUL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvOptimizerRegisterPassesFromFlagsWhilePreservingTheInterface(
    mut optimizer: Option<&mut spv_optimizer_t>,
    flags: *mut *const c_char,
    count: usize,
) -> bool {
    change(optimizer.as_deref_mut(), |optimizer| optimizer.flags.push("--preserve-interface".into()));
    // SAFETY: the contract is the same.
    unsafe { spvOptimizerRegisterPassesFromFlags(optimizer, flags, count) }
}

/// Runs the passes, and stores a binary for `spvBinaryDestroy`. A module that is invalid or cannot be optimized gives
/// `SPV_ERROR_INTERNAL`, and the consumer is told why.
///
/// # Safety
///
/// `binary` must have `word_count` words.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvOptimizerRun(
    optimizer: Option<&spv_optimizer_t>,
    binary: *const u32,
    word_count: usize,
    optimized: Option<&mut MaybeUninit<spv_binary>>,
    options: Option<&spv_optimizer_options_t>,
) -> spv_result_t {
    let optimized = cleared(optimized);
    let Some(optimizer) = optimizer else { return SPV_ERROR_INVALID_POINTER };
    optimizer.conclude(guarded(|| {
        let (optimized, options) = (required(optimized, "optimized")?, required(options, "options")?);
        // SAFETY: the caller vouches for the count.
        let words = unsafe { boundary::words(binary, word_count) }?;
        *optimized = spv_binary_t::hand_out(optimizer.run(&words, options)?);
        Ok(())
    }))
}
