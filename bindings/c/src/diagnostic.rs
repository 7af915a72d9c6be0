//! The message that a failed call leaves.

use std::ffi::{CString, c_char};
use std::io::{Write, stderr};
use std::mem::MaybeUninit;

use crate::boundary::{Lent, c_string, cleared, guarded, string};
use crate::failure::Failure;
use crate::result::spv_position_t;
use crate::result::spv_result_t::{self, *};

/// Why a call has failed. A function that takes a `spv_diagnostic *` accepts null there. Otherwise it stores null on
/// success, and on failure a diagnostic for `spvDiagnosticDestroy`.
#[repr(C)]
pub struct spv_diagnostic_t {
    pub position: spv_position_t,
    pub error: *mut c_char,
    /// Whether `position` is in text, not in a binary.
    pub isTextSource: bool,
}

pub type spv_diagnostic = *mut spv_diagnostic_t;

/// Makes a diagnostic with copies of its arguments. Returns null if one of them is null.
///
/// # Safety
///
/// `message` must end in a NUL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvDiagnosticCreate(
    position: Option<&spv_position_t>,
    message: *const c_char,
) -> spv_diagnostic {
    // SAFETY: the caller vouches for the NUL.
    match (position, unsafe { string(message) }) {
        (Some(&position), Some(message)) => hand_out(position, message, false),
        _ => std::ptr::null_mut(),
    }
}

/// Frees a diagnostic.
///
/// # Safety
///
/// It must be null or come from this library.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvDiagnosticDestroy(diagnostic: spv_diagnostic) {
    // SAFETY: `hand_out` has made each diagnostic of this library.
    unsafe { Lent::<_, u8>::free(diagnostic) }
}

/// Writes a diagnostic to standard error, with its line and column counted from 1.
///
/// # Safety
///
/// Its `error` must end in a NUL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvDiagnosticPrint(diagnostic: Option<&spv_diagnostic_t>) -> spv_result_t {
    let Some(diagnostic) = diagnostic else { return SPV_ERROR_INVALID_DIAGNOSTIC };
    // SAFETY: the caller vouches for the NUL.
    let Some(message) = (unsafe { string(diagnostic.error) }) else { return SPV_ERROR_INVALID_DIAGNOSTIC };
    let spv_position_t { line, column, index } = diagnostic.position;
    let opening = match index {
        _ if diagnostic.isTextSource => format!("error: {}: {}: ", line.saturating_add(1), column.saturating_add(1)),
        0 => "error: ".to_owned(),
        _ => format!("error: {index}: "),
    };
    let written = stderr().write_all(&[opening.as_bytes(), message.as_bytes(), b"\n"].concat());
    written.map_or(SPV_ERROR_INTERNAL, |()| SPV_SUCCESS)
}

/// Runs the body of a function that takes a `diagnostic`, and leaves the first message of its failure there.
pub(crate) fn diagnosed(
    diagnostic: Option<&mut MaybeUninit<spv_diagnostic>>,
    body: impl FnOnce() -> Result<(), Failure>,
) -> spv_result_t {
    let diagnostic = cleared(diagnostic);
    let Err(Failure { code, remarks }) = guarded(body) else { return SPV_SUCCESS };
    if let Some((diagnostic, first)) = diagnostic.zip(remarks.first()) {
        *diagnostic = hand_out(first.position, c_string(&first.text), code == SPV_ERROR_INVALID_TEXT);
    }
    code
}

fn hand_out(position: spv_position_t, message: CString, isTextSource: bool) -> spv_diagnostic {
    Lent::hand_out(message.into_bytes_with_nul(), |start| spv_diagnostic_t {
        position,
        error: start.cast(),
        isTextSource,
    })
}
