//! Which of a plan's documents a path or a name stands for.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use docmuster_document::files::RealPaths;
use docmuster_document::sync::locked;

use crate::manifest::Plan;

/// Documents are indexes into the plan's. Several may be copies of one file.
#[derive(Default)]
pub struct Places {
    /// By real path.
    sources: HashMap<PathBuf, Vec<usize>>,
    names: HashMap<String, Vec<usize>>,
    real: Mutex<RealPaths>,
}

impl Places {
    pub fn new(plan: &Plan) -> Self {
        let mut places = Self::default();
        let documents = plan.documents.iter().enumerate();
        for (number, document) in documents.filter(|(_, document)| document.is_seen_by_others()) {
            if let Some(file) = document.file() {
                let real = places.real(file);
                places.sources.entry(real).or_default().push(number);
            }
            places.names.entry(document.name.clone()).or_default().push(number);
        }
        places
    }

    /// The path with its symbolic links followed.
    pub fn real(&self, path: &Path) -> PathBuf {
        locked(&self.real).of(path)
    }

    /// The documents that are read from the file at a real path.
    pub fn read_from(&self, real: &Path) -> &[usize] {
        self.sources.get(real).map_or(&[], Vec::as_slice)
    }

    pub fn named(&self, name: &str) -> &[usize] {
        self.names.get(name).map_or(&[], Vec::as_slice)
    }
}
