//! What the user sees of a panic.

/// Leaves the report of a panic to whoever catches it, unless a developer is watching.
pub fn silence() {
    if !cfg!(debug_assertions) && std::env::var_os("RUST_BACKTRACE").is_none_or(|level| level == "0") {
        std::panic::set_hook(Box::new(|_| {}));
    }
}
