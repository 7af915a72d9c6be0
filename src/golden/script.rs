//! Doing what the directives of a case say. Errors are text for the report.

use super::actual::{Actual, Settings};
use super::compiler::Compiler;
use super::directives::{Directive, Directives, Language};
use crate::base::Diagnostic;
use crate::filecheck::{self, CheckLine, Checks, DEFAULT_PREFIX};
use crate::pipeline::{self, Options};
use crate::source::{Color, Form, Source, printable};

/// The file of a case, with its directives.
pub struct Script {
    source: Source,
    directives: Directives,
}

/// One `RUN` line, with the other lines that are about it.
pub struct Variant<'a> {
    script: &'a Script,
    run: &'a Directive,
    flags: Vec<String>,
    checks: Checks,
    errors: Checks,
}

/// Why there is no module.
pub struct Refusal {
    /// What `ERROR` lines are matched against. A crash has none, as it is never what a case expects.
    pub messages: Option<Vec<u8>>,
    pub description: String,
}

impl Script {
    pub fn parse(source: Source, language: Language) -> Result<Self, String> {
        if let Some(damage) = source.damage() {
            return Err(source.render(std::slice::from_ref(damage), Color::Plain));
        }
        let text = if source.form() == Form::Text { source.bytes() } else { &[] };
        let directives = Directives::parse(text, language).map_err(|error| source.render(&[error], Color::Plain))?;
        Ok(Self { source, directives })
    }

    /// The name of each variant, in the order of the file. That of a plain `RUN` line, or of none, has no name.
    pub fn variant_names(&self) -> impl Iterator<Item = Option<&str>> {
        self.directives.runs.iter().map(|run| run.names.first().map(String::as_str))
    }

    pub fn variant(&self, index: usize) -> Result<Variant<'_>, String> {
        self.try_variant(&self.directives.runs[index]).map_err(|error| self.render(&[error]))
    }

    fn try_variant<'a>(&'a self, run: &'a Directive) -> Result<Variant<'a>, Diagnostic> {
        let Directives { runs, errors, checks, .. } = &self.directives;
        let is_refused = |run| errors.iter().any(|error| error.concerns(run));
        // The lines that all variants share are about the module, if any variant has one.
        let shares = !is_refused(run) || runs.iter().all(is_refused);
        let applies = |line: &&CheckLine| run.names.contains(&line.prefix) || shares && line.prefix == DEFAULT_PREFIX;
        let as_check = |error: &Directive| CheckLine {
            prefix: "ERROR".into(),
            suffix: String::new(),
            pattern: error.text.clone(),
            number: error.number,
            span: error.span.clone(),
        };
        Ok(Variant {
            script: self,
            run,
            flags: shlex::split(&run.text).ok_or_else(|| run.error("a quote is not closed"))?,
            checks: Checks::parse(checks.iter().filter(applies))?,
            errors: Checks::parse(
                &errors.iter().filter(|error| error.concerns(run)).map(as_check).collect::<Vec<_>>(),
            )?,
        })
    }

    fn render(&self, diagnostics: &[Diagnostic]) -> String {
        self.source.render(diagnostics, Color::Plain)
    }
}

impl Variant<'_> {
    /// The words that its `RUN` line has for `compiler`.
    pub fn flags_for(&self, compiler: &Compiler) -> Result<&[String], String> {
        if !self.flags.is_empty() && !compiler.takes_flags() {
            return Err(self.script.render(&[self.run.error("the compiler's command has no {flags} to take these")]));
        }
        Ok(&self.flags)
    }

    /// Optimizes the case as its `RUN` line says, which also amends the rules of an expected file.
    pub fn optimize(&self, settings: Settings) -> Result<Actual, Refusal> {
        let mut options = Options::default();
        options.target_env = settings.target.env;
        options.settings.max_id_bound = settings.target.id_bound;
        options.skip_validation = settings.rules.is_none();
        options.validator = settings.rules.unwrap_or_default();
        options.keep_id_names = true;
        options.add_flags(&self.flags).map_err(|error| self.refusal(&[self.run.error(error.to_string())]))?;
        let input = self.script.source.read(options.target()).map_err(|errors| self.refusal(&errors))?;
        let result = pipeline::optimize(input.clone(), &|| input.clone(), &options);
        let listing = result.map_err(|errors| self.refusal(&errors))?.listing;
        let rules = (!options.skip_validation).then(|| options.check_options());
        Ok(Actual::new(listing, self.script.source.clone(), Settings { rules, ..settings }))
    }

    fn refusal(&self, errors: &[Diagnostic]) -> Refusal {
        let description = self.script.render(errors);
        let is_fault = errors.iter().any(|error| error.fault.is_some());
        Refusal { messages: (!is_fault).then(|| description.clone().into_bytes()), description }
    }

    pub fn has_checks(&self) -> bool {
        !self.checks.is_empty()
    }

    pub fn expects_refusal(&self) -> bool {
        !self.errors.is_empty()
    }

    /// The reason that its `XFAIL` line gives.
    pub fn expected_failure(&self) -> Option<&str> {
        self.script
            .directives
            .expected_failures
            .iter()
            .find(|line| line.concerns(self.run))
            .map(|line| line.text.as_str())
    }

    /// Holds `text` to the check lines.
    pub fn check(&self, text: &[u8]) -> Result<(), String> {
        filecheck::run(&self.checks, text).map_err(|error| self.script.render(&[error]) + &numbered(text))
    }

    /// Holds the messages to the `ERROR` lines, and to the check lines too.
    pub fn check_refusal(&self, refusal: Refusal) -> Result<(), String> {
        let Some(messages) = refusal.messages.filter(|_| self.expects_refusal()) else {
            return Err(refusal.description);
        };
        // A message may quote the line at fault, and with it the very pattern.
        let comments =
            self.script.directives.errors.iter().map(|line| &line.comment).filter(|line| !line.starts_with("ERROR"));
        let messages =
            comments.fold(String::from_utf8_lossy(&messages).into_owned(), |text, comment| text.replace(comment, ""));
        let outcome =
            [&self.errors, &self.checks].into_iter().try_for_each(|lines| filecheck::run(lines, messages.as_bytes()));
        outcome.map_err(|error| self.script.render(&[error]) + &refusal.description)
    }
}

/// The result with the line numbers that a failed check refers to, unless it would bury the message.
fn numbered(code: &[u8]) -> String {
    const MOST_LINES: usize = 200;
    let code = printable(&String::from_utf8_lossy(code));
    if code.lines().count() > MOST_LINES {
        return String::new();
    }
    code.lines().zip(1..).fold("the result:\n".into(), |text, (line, number)| text + &format!("{number:3} {line}\n"))
}
