//! Taking memory from C, and handing it out.

use std::ffi::{CStr, CString, c_char, c_int};
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::{ptr, slice};

use spvasm_opt::ReadOptions;

use crate::failure::Failure;
use crate::result::spv_result_t::{self, *};

/// Runs `work`, and makes a failure of its panic.
pub fn guarded<T>(work: impl FnOnce() -> Result<T, Failure>) -> Result<T, Failure> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| {
        let message = payload.downcast_ref::<String>().map(String::as_str).or_else(|| payload.downcast_ref().copied());
        Err(Failure::new(SPV_ERROR_INTERNAL, format!("internal error: {}", message.unwrap_or("no message"))))
    })
}

/// The argument called `name`, unless it is null.
pub fn required<T>(argument: Option<T>, name: &str) -> Result<T, Failure> {
    argument.ok_or_else(|| Failure::new(SPV_ERROR_INVALID_POINTER, format!("`{name}` is null")))
}

/// The body of a setter, which has no way to refuse a null `object`.
pub fn change<T>(object: Option<&mut T>, set: impl FnOnce(&mut T)) {
    if let Some(object) = object {
        set(object);
    }
}

/// Where the caller wants a pointer. It is set to null at once, so that it can be destroyed after a failure too.
pub fn cleared<T>(out: Option<&mut MaybeUninit<*mut T>>) -> Option<&mut *mut T> {
    out.map(|out| out.write(ptr::null_mut()))
}

/// The number in an enum that C has passed, which need not be that of a variant.
pub fn number_of<Enum: Copy>(value: MaybeUninit<Enum>) -> c_int {
    const { assert!(size_of::<Enum>() == size_of::<c_int>()) };
    // SAFETY: the sizes are equal, and these values come from C alone, which passes an initialized int.
    unsafe { std::mem::transmute_copy(&value) }
}

/// The array called `name`. It fails with `code` if that is null, or longer than any input that the library reads.
///
/// # Safety
///
/// Otherwise `start` must be aligned and point to `count` elements, which last for `'a`.
pub unsafe fn array<'a, T>(start: *const T, count: usize, name: &str, code: spv_result_t) -> Result<&'a [T], Failure> {
    if start.is_null() {
        return Err(Failure::new(code, format!("`{name}` is null")));
    }
    if count > ReadOptions::MAX_BYTES / size_of::<T>() {
        let limit = ReadOptions::MAX_BYTES >> 20;
        return Err(Failure::new(code, format!("the length of `{name}`, {count}, exceeds the limit of {limit} MiB")));
    }
    // SAFETY: the pointer is not null, the size does not overflow, and the caller vouches for the rest.
    Ok(unsafe { slice::from_raw_parts(start, count) })
}

/// A copy of a binary. Programs cast buffers of bytes to words, so it need not be aligned.
///
/// # Safety
///
/// `start` must be null or point to `count` words.
pub unsafe fn words(start: *const u32, count: usize) -> Result<Vec<u32>, Failure> {
    // SAFETY: arrays of bytes are aligned anywhere, and the caller vouches for the count.
    let words = unsafe { array(start.cast::<[u8; 4]>(), count, "binary", SPV_ERROR_INVALID_BINARY) }?;
    Ok(words.iter().copied().map(u32::from_ne_bytes).collect())
}

/// A copy of a string, unless it is null.
///
/// # Safety
///
/// `start` must be null or point to a string that ends in a NUL.
pub unsafe fn string(start: *const c_char) -> Option<CString> {
    // SAFETY: the pointer is not null, and the caller vouches for the NUL.
    (!start.is_null()).then(|| unsafe { CStr::from_ptr(start) }.to_owned())
}

/// A message as C takes it.
pub fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\\0")).unwrap_or_default()
}

/// A struct that C sees, followed by the buffer that it points into. So C may change the fields, and still free it.
#[repr(C)]
pub struct Lent<View, Element> {
    view: View,
    buffer: Vec<Element>,
}

impl<View, Element> Lent<View, Element> {
    /// `view` is given the start of the buffer.
    pub fn hand_out(mut buffer: Vec<Element>, view: impl FnOnce(*mut Element) -> View) -> *mut View {
        Box::into_raw(Box::new(Self { view: view(buffer.as_mut_ptr()), buffer })).cast()
    }

    /// # Safety
    ///
    /// `view` must be null, or come from [`hand_out`](Self::hand_out) of this type and not be used again.
    pub unsafe fn free(view: *mut View) {
        if !view.is_null() {
            // SAFETY: the view is the first field of a boxed `Self`, which the caller gives up.
            drop(unsafe { Box::from_raw(view.cast::<Self>()) });
        }
    }
}
