//! A bot that needs no model: it renders a Jinja template, which replaces its document or scope.

use std::io::{self, Write};

use docmuster_document::edit::{Addition, Edit, Op};
use docmuster_document::model::Target;
use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{Environment, ErrorKind, UndefinedBehavior};

use super::{Cause, PlannerError};
use crate::protocol::{Decision, Request, StepResult};

/// A name with no extension, for which nothing is escaped.
const NAME: &str = "template";
/// Each pays for an instruction or for 64 bytes, so this also keeps a template below 512 MB.
const FUEL: u64 = 8_000_000;
const MOST_MIB: usize = 32;
const MOST_SOURCE_KIB: usize = 64;
/// The engine recurses as deep as a sum is long, or as a loop nests a list. This is enough for what
/// fits in the source and the fuel, and only what is used takes memory.
const STACK: usize = 1 << 30;

pub struct Template {
    environment: Environment<'static>,
    source: String,
}

/// What is wrong, and in which line of the template.
#[derive(Debug, thiserror::Error)]
#[error("line {line} of the template: {message}")]
pub struct TemplateError {
    pub line: usize,
    pub message: String,
}

impl From<minijinja::Error> for TemplateError {
    fn from(error: minijinja::Error) -> Self {
        let culprit = error
            .range()
            .zip(error.template_source())
            .and_then(|(range, source)| source.get(range));
        let culprit = culprit
            .map(|text| format!(" at {}", docmuster_document::names::quoted(text)))
            .unwrap_or_default();
        let what = match error.kind() {
            ErrorKind::OutOfFuel => format!("it takes more than the limit of {FUEL} steps"),
            ErrorKind::WriteFailure => format!("it writes more than the limit of {MOST_MIB} MiB"),
            kind => error.detail().map_or_else(|| kind.to_string(), str::to_owned),
        };
        Self { line: error.line().unwrap_or(1), message: what + &culprit }
    }
}

struct Bounded(Vec<u8>);

impl Write for Bounded {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.0.len() + bytes.len() > MOST_MIB << 20 {
            Err(io::ErrorKind::FileTooLarge.into())
        } else {
            self.0.write(bytes)
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn with_deep_stack<T: Send>(
    work: impl FnOnce() -> Result<T, minijinja::Error> + Send,
) -> Result<T, TemplateError> {
    let failed = |message| TemplateError { line: 1, message };
    std::thread::scope(|scope| {
        let convert = || work().map_err(TemplateError::from);
        let thread = std::thread::Builder::new().stack_size(STACK).spawn_scoped(scope, convert);
        let thread = thread.map_err(|error| failed(format!("it cannot be started: {error}")))?;
        thread.join().map_err(|_| failed("the template engine failed on it".to_owned()))?
    })
}

impl Template {
    pub fn new(source: &str) -> Result<Self, TemplateError> {
        let mut environment = Environment::new();
        environment.set_syntax(SyntaxConfig::builder().keep_trailing_newline(true).build()?);
        // A name that is not there may be tested, but never printed as nothing.
        environment.set_undefined_behavior(UndefinedBehavior::SemiStrict);
        // Jinja would write the word None into the document.
        environment.set_formatter(|out, state, value| {
            if value.is_none() { Ok(()) } else { minijinja::escape_formatter(out, state, value) }
        });
        environment.set_fuel(Some(FUEL));
        // Otherwise only a debug build would know where a mistake is.
        environment.set_debug(true);
        let source = docmuster_document::files::without_bom(source).replace("\r\n", "\n");
        if source.len() > MOST_SOURCE_KIB << 10 {
            let message = format!("it is longer than the limit of {MOST_SOURCE_KIB} KiB");
            return Err(TemplateError { line: 1, message });
        }
        with_deep_stack(|| environment.add_template_owned(NAME, source.clone()))?;
        Ok(Self { environment, source })
    }

    pub fn source(&self) -> &str {
        &self.source
    }

    /// One edit, and if that does not meet the brief, nothing more to offer.
    pub fn decide(&self, request: &Request<'_>) -> Result<Decision, PlannerError> {
        if request.history.iter().any(|turn| turn.result == StepResult::Confirmed) {
            return Ok(Decision::Finish { message: None, verdict: None });
        }
        let mut text = Bounded(Vec::new());
        let render = || {
            self.environment
                .get_template(NAME)?
                .render_captured_to(Serde(request), &mut text)
                .map(drop)
        };
        with_deep_stack(render).map_err(Cause::Template)?;
        let op = Op::Replace(Addition::Markdown(String::from_utf8_lossy(&text.0).into_owned()));
        Ok(Decision::Edit {
            edits: [Edit { op, target: Target::default() }].into(),
            done: true,
            message: None,
        })
    }
}
