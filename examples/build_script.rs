//! A `build.rs` that optimizes every shader in the project's `shaders` folder.
//!
//! Copy this file to `build.rs`, and add the library without its command line:
//!
//! ```sh
//! cargo add --build spvasm-opt --no-default-features
//! ```
//!
//! The program then embeds `shaders/blur.spvasm`, or `shaders/blur.spv`, like this:
//!
//! ```text
//! const BLUR: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/blur.spv"));
//! ```

use std::collections::HashSet;
use std::error::Error;
use std::path::Path;
use std::{env, fs};

use spvasm_opt::{Module, Options};

fn main() -> Result<(), Box<dyn Error>> {
    let out_dir = env::var_os("OUT_DIR").ok_or("OUT_DIR is not set; cargo sets it for a build script")?;
    println!("cargo::rerun-if-changed=shaders");
    optimize_folder(Path::new("shaders"), Path::new(&out_dir), &"-O --strip-debug".parse()?)
}

fn optimize_folder(folder: &Path, out_dir: &Path, options: &Options) -> Result<(), Box<dyn Error>> {
    let mut written = HashSet::new();
    for entry in fs::read_dir(folder).map_err(|error| format!("cannot read {}: {error}", folder.display()))? {
        let entry = entry?;
        let path = entry.path();
        if !path.extension().is_some_and(|suffix| suffix == "spv" || suffix == "spvasm") {
            continue;
        }
        let result = Module::read(&path.display().to_string(), fs::read(&path)?)?.optimize(options)?;
        for warning in &result.warnings {
            println!("cargo::warning={}: {}", path.display(), warning.text());
        }
        let output = out_dir.join(entry.file_name()).with_extension("spv");
        if !written.insert(output.clone()) {
            return Err(format!("two shaders would be written to {}", output.display()).into());
        }
        fs::write(output, result.module.to_bytes()?)?;
    }
    Ok(())
}

#[test]
fn writes_a_binary_for_each_shader() {
    let out_dir = tempfile::tempdir().unwrap();
    optimize_folder(Path::new("spvasm-examples"), out_dir.path(), &Options::default()).unwrap();
    let binary = fs::read(out_dir.path().join("collatz.spv")).unwrap();
    assert!(Module::read("collatz.spv", binary).unwrap().to_text().contains("OpEntryPoint GLCompute"));
}
