//! Holding a module to check lines.

use super::origin::Origin;
use super::{Error, ErrorKind, Module, Naming, SpirvDisStyle};
use crate::base::Diagnostic;
use crate::filecheck::{self, Checks, DEFAULT_PREFIX};
use crate::listing::{Comments, Listing};
use crate::source::Source;
use crate::text;

/// How [`Module::file_check_with`] reads check lines, and what they see.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FileCheckOptions {
    /// The words that start a check line; `CHECK` by default.
    pub prefixes: Vec<String>,
    /// What the ids are called.
    pub names: Naming,
}

impl Default for FileCheckOptions {
    fn default() -> Self {
        Self { prefixes: vec![DEFAULT_PREFIX.into()], names: Naming::default() }
    }
}

impl Module {
    /// Matches its text, without comments, against the `CHECK` lines in `checks`, as LLVM's FileCheck would.
    ///
    /// Other lines are passed over, so `checks` may be the shader that the module was compiled from. It is an error if
    /// there is no check line.
    ///
    /// ```
    /// let module = spvasm_opt::Module::from_text("%1 = OpTypeInt 32 0  %2 = OpConstant %1 3")?;
    /// module.file_check("CHECK: [[uint:%.*]] = OpTypeInt 32 0\n CHECK-NEXT: OpConstant [[uint]] 3")?;
    /// assert!(module.file_check("CHECK-NOT: OpConstant").is_err());
    /// # Ok::<(), spvasm_opt::Error>(())
    /// ```
    pub fn file_check(&self, checks: &str) -> Result<(), Error> {
        self.file_check_with(checks, &FileCheckOptions::default())
    }

    /// Like [`file_check`](Self::file_check), with other prefixes or other names. Each prefix must have a line.
    pub fn file_check_with(&self, checks: &str, options: &FileCheckOptions) -> Result<(), Error> {
        let text = match options.names {
            Naming::Stable => text::print(&Listing { comments: Comments::default(), ..self.listing.clone() }),
            Naming::SpirvDis => self.to_spirv_dis_text(SpirvDisStyle::default()),
        };
        let source = Source::new("<checks>", checks);
        let outcome = parse(source.bytes(), &options.prefixes).and_then(|checks| filecheck::run(&checks, &text));
        outcome.map_err(|error| Origin::File(source).error(ErrorKind::FileCheck, [error]))
    }
}

fn parse(file: &[u8], prefixes: &[String]) -> Result<Checks, Diagnostic> {
    let prefixes: Vec<&str> = prefixes.iter().map(String::as_str).collect();
    let lines = filecheck::lines(file, std::iter::once(0..file.len()));
    let lines =
        lines.into_iter().filter_map(|line| line.check(&prefixes).transpose()).collect::<Result<Vec<_>, _>>()?;
    match prefixes.iter().find(|&&prefix| lines.iter().all(|line| line.prefix != prefix)) {
        Some(unused) => Err(Diagnostic::error(format!("there is no `{unused}:` line"))),
        None if lines.is_empty() => Err(Diagnostic::error("there is no prefix")),
        None => Checks::parse(&lines),
    }
}
