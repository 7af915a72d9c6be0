//! The command of the compiler under test.

use std::str::FromStr;

/// Its words, with `{in}` and perhaps `{out}` and `{flags}` among or inside them.
#[derive(Clone, Debug)]
pub struct Compiler(Vec<String>);

impl FromStr for Compiler {
    type Err = String;

    fn from_str(command: &str) -> Result<Self, String> {
        let compiler = Self(shlex::split(command).ok_or("a quote is not closed")?);
        if compiler.has("{in}") { Ok(compiler) } else { Err("it lacks {in}, as in 'glslang -V {in} -o {out}'".into()) }
    }
}

impl Compiler {
    pub fn words(&self) -> &[String] {
        &self.0
    }

    pub fn takes_flags(&self) -> bool {
        self.has("{flags}")
    }

    /// Otherwise the module is its standard output.
    pub fn writes_a_file(&self) -> bool {
        self.has("{out}")
    }

    fn has(&self, marker: &str) -> bool {
        self.0.iter().any(|word| word.contains(marker))
    }
}
