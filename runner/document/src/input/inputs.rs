//! What loading a manifest learns from outside it, so that it can be loaded again just as it was.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Problem, Reader, Syntax};
use crate::files::{self, FileError};

pub type Answers = BTreeMap<String, serde_json::Value>;

/// The default remembers nothing.
#[derive(Clone, Default)]
pub struct Inputs(Option<Arc<Memory>>);

struct Memory {
    /// Files are remembered by their way from here.
    folder: PathBuf,
    answers: Mutex<Answers>,
    is_replay: bool,
}

impl Memory {
    fn answers(&self) -> MutexGuard<'_, Answers> {
        self.answers.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Inputs {
    /// With answers, it gives those in place of what is there now.
    pub fn remembering(folder: &Path, answers: Option<Answers>) -> Self {
        let (is_replay, answers) = (answers.is_some(), answers.unwrap_or_default().into());
        Self(Some(Arc::new(Memory { folder: folder.to_owned(), answers, is_replay })))
    }

    /// Whether what is read has passed all checks before.
    pub fn is_replay(&self) -> bool {
        self.0.as_ref().is_some_and(|memory| memory.is_replay)
    }

    pub fn answers(&self) -> Answers {
        self.0.as_ref().map(|memory| memory.answers().clone()).unwrap_or_default()
    }

    /// The remembered answer to a question, or else what `look` finds.
    pub fn recall<T: Serialize + DeserializeOwned, E>(
        &self,
        question: &str,
        look: impl FnOnce() -> Result<T, E>,
    ) -> Result<T, E> {
        let Some(memory) = &self.0 else { return look() };
        if let Some(known) = memory.answers().get(question).and_then(|it| T::deserialize(it).ok()) {
            return Ok(known);
        }
        let found = look()?;
        memory.answers().insert(question.to_owned(), serde_json::json!(found));
        Ok(found)
    }

    pub fn read_text(&self, path: &Path) -> Result<String, FileError> {
        let Some(memory) = &self.0 else { return files::read_text(path) };
        let question = format!("file {}", files::relative(path, &memory.folder));
        self.recall(&question, || files::read_text(path))
    }

    /// Opens a file in the syntax that its extension names. `what` is its role, such as "brief".
    pub fn open(&self, path: &Path, what: &str) -> Result<Reader, Problem> {
        let name = files::shown(path);
        let unreadable = |cause: &dyn std::fmt::Display| {
            Problem::new(format!("cannot read the {what} `{name}`: {cause}"))
        };
        let text = self.read_text(path).map_err(|error| unreadable(&error))?;
        let syntax = Syntax::of(path).ok_or_else(|| {
            unreadable(&"its name does not tell its syntax")
                .help("end the name in .toml, .json, .yaml or .yml")
        })?;
        Ok(Reader::new(&name, &text, syntax)?.with_inputs(self))
    }
}
