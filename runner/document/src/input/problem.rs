use std::ops::Range;
use std::sync::Arc;

/// A file that the user wrote, kept to show the line of a mistake.
#[derive(Debug)]
pub struct SourceFile {
    pub name: String,
    pub text: String,
}

/// One mistake in a manifest, brief, profile or argument.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Problem {
    pub message: String,
    /// What to do about it.
    pub help: Option<String>,
    /// The file, and the bytes in it to underline.
    pub place: Option<(Arc<SourceFile>, Range<usize>)>,
    /// It is a server's doing, and the input may well be right.
    pub is_outage: bool,
}

/// Every mistake that was found. Never empty.
#[derive(Debug, thiserror::Error)]
#[error("{}", .0.iter().map(|problem| problem.message.as_str()).collect::<Vec<_>>().join("; "))]
pub struct Problems(pub Vec<Problem>);

impl Problem {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), help: None, place: None, is_outage: false }
    }

    #[must_use]
    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    #[must_use]
    pub fn at(self, file: &Arc<SourceFile>, span: Range<usize>) -> Self {
        let span =
            file.text.floor_char_boundary(span.start)..file.text.ceil_char_boundary(span.end);
        Self { place: Some((file.clone(), span)), ..self }
    }
}

impl Problems {
    /// Each with its help, on one line.
    pub fn explained(&self) -> String {
        let parts =
            self.0.iter().flat_map(|problem| [Some(&*problem.message), problem.help.as_deref()]);
        parts.flatten().collect::<Vec<_>>().join("; ")
    }
}

impl From<Problem> for Problems {
    fn from(problem: Problem) -> Self {
        Self(vec![problem])
    }
}
