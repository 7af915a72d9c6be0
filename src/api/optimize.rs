//! Optimizing a module.

use std::str::FromStr;

use super::origin::Origin;
use super::{CheckOptions, Error, ErrorKind, Message, Module, ReadOptions, TargetEnv};
use crate::pipeline::{self, Assurance};
use crate::source::check_version;

/// What to do to a module, in the flags of the command line. The default is `-O`.
///
/// ```
/// use spvasm_opt::Options;
///
/// let smallest: Options = "-Os --strip-debug".parse()?;
/// let one_pass = Options::from_flags(["--scalar-replacement=0"])?.with_target_env("vulkan1.3".parse()?);
/// assert!(Options::from_flags(["--no-such-pass"]).is_err());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Options(pipeline::Options);

impl Options {
    /// Reads the optimizer's flags, one word an item. Passes run in the order given, and no pass flag means `-O`.
    ///
    /// Flags about files, such as `-o` and `-Oconfig`, are errors. Those that print reports give a warning instead.
    pub fn from_flags(flags: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self, Error> {
        Self::default().with_flags(flags)
    }

    /// Reads more flags. Their passes run after those that are already there.
    pub fn with_flags(mut self, flags: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self, Error> {
        self.0.add_flags(flags).map_err(|error| Origin::Nowhere.error(ErrorKind::Flags, [error.into()]))?;
        Ok(self)
    }

    /// Sets the environment, as `--target-env` does.
    #[must_use]
    pub fn with_target_env(mut self, env: TargetEnv) -> Self {
        self.0.target_env = Some(env);
        self
    }

    /// Sets all that the result is validated under, the environment too.
    #[must_use]
    pub fn with_check_options(mut self, options: CheckOptions) -> Self {
        (self.0.validator, self.0.target_env) = (options, options.target_env);
        self
    }

    /// What the result is validated under.
    pub fn check_options(&self) -> CheckOptions {
        self.0.check_options()
    }

    /// How the command line reads its input under these flags, for [`Module::read_with`].
    pub fn read_options(&self) -> ReadOptions {
        let target = self.0.target();
        ReadOptions { target_env: target.env, max_id_bound: target.id_bound, ..ReadOptions::default() }
    }
}

/// Reads flags that are separated by white space. A value with spaces in it needs [`Options::from_flags`].
impl FromStr for Options {
    type Err = Error;

    fn from_str(flags: &str) -> Result<Self, Error> {
        Self::from_flags(flags.split_whitespace())
    }
}

/// The result of [`Module::optimize`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Optimized {
    /// The optimized module.
    pub module: Module,
    /// What was left undone, and why. With `--deny-warnings` these are errors instead.
    pub warnings: Vec<Message>,
    /// What `--prove` or `--verify` has shown. There is none without them, or if the optimizations were left out.
    pub assurance: Option<Assurance>,
}

impl Module {
    /// Runs the passes of `options`. The input and the result are checked as on the command line.
    ///
    /// ```
    /// use spvasm_opt::Module;
    ///
    /// let module = Module::from_text(
    ///     "OpCapability Shader
    ///      OpCapability Linkage
    ///      OpCapability Shader
    ///      OpMemoryModel Logical GLSL450",
    /// )?;
    /// let result = module.optimize(&"--remove-duplicates".parse()?)?;
    /// assert_eq!(result.module.to_text().matches("OpCapability Shader").count(), 1);
    /// assert!(result.warnings.is_empty());
    /// # Ok::<(), spvasm_opt::Error>(())
    /// ```
    pub fn optimize(&self, options: &Options) -> Result<Optimized, Error> {
        let fail = |errors| self.origin.error(ErrorKind::Optimize, errors);
        check_version(self.version(), options.0.target_env).map_err(|error| fail(vec![error]))?;
        let copy = || self.listing.clone();
        let pipeline::Optimized { listing, warnings, assurance } =
            pipeline::optimize(copy(), &copy, &options.0).map_err(fail)?;
        let mut module = self.derived(listing);
        module.id_bound = options.0.target().id_bound;
        Ok(Optimized { module, warnings: self.origin.messages(warnings), assurance })
    }
}
