//! Generates the parser from its lalrpop grammar, and the tables of `src/spec` from Khronos's grammar JSON.

#[path = "build/enums.rs"]
mod enums;
#[path = "build/grammar.rs"]
mod grammar;
#[path = "build/json.rs"]
mod json;
#[path = "build/supplement.rs"]
mod supplement;
#[path = "build/tables.rs"]
mod tables;

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=grammar");
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or("OUT_DIR is not set")?);
    let grammars = grammar::Grammars::read("grammar".as_ref())?;
    fs::write(out.join("enums.rs"), enums::generate(&grammars))?;
    fs::write(out.join("tables.rs"), tables::generate(&grammars))?;
    link_unwinder_statically();
    lalrpop::Configuration::new().set_in_dir("grammar").set_out_dir(out).process()
}

/// Loading `libgcc_s` takes a fifteenth of a run on a small shader, and the program needs only its unwinder. The
/// library is not affected.
fn link_unwinder_statically() {
    let target = |key| env::var(format!("CARGO_CFG_TARGET_{key}")).unwrap_or_default();
    let is_native = env::var_os("HOST") == env::var_os("TARGET");
    if is_native && target("OS") == "linux" && target("ENV") == "gnu" && !target("FEATURE").contains("crt-static") {
        println!("cargo::rustc-link-arg-bins=-Wl,--push-state,--whole-archive,-lgcc_eh,--pop-state");
    }
}
