//! The files that are installed beside the library are current.

use std::fs;
use std::path::Path;

#[test]
fn the_header_is_current() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let config = cbindgen::Config::from_file(root.join("cbindgen.toml")).unwrap();
    let mut generated = Vec::new();
    cbindgen::Builder::new()
        .with_config(config)
        .with_src(root.join("src/lib.rs"))
        .generate()
        .unwrap()
        .write(&mut generated);

    let header = root.join("include/spvasm.h");
    if std::env::var_os("BLESS").is_some() {
        fs::write(&header, &generated).unwrap();
    }
    let stored = fs::read_to_string(header).unwrap();
    let is_current = stored.lines().eq(str::from_utf8(&generated).unwrap().lines());
    assert!(is_current, "include/spvasm.h is out of date; run `BLESS=1 cargo test -p spvasm-c`");
}

#[test]
fn pkg_config_has_the_version() {
    assert!(include_str!("../spvasm.pc").lines().any(|line| line == concat!("Version: ", env!("CARGO_PKG_VERSION"))));
}
