//! Makes sure that a path which is written has one owner, is nobody else's input, and fits what is
//! written there.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use docmuster_document::files;
use docmuster_document::files::{Glob, RealPaths};
use docmuster_document::format::FileType;
use docmuster_document::input::{Field, Problem};

use super::Plan;

const IN_PLACE: &str = "a document in place";

#[derive(Default)]
pub(super) struct Ownership<'a> {
    inputs: Vec<(PathBuf, &'static str)>,
    /// A file that one of these matches is an input as soon as it exists.
    globs: Vec<(Glob, &'a str)>,
    claims: Vec<Claim<'a>>,
}

/// A path that will be written.
pub(super) struct Claim<'a> {
    path: PathBuf,
    role: &'static str,
    field: Option<Field<'a>>,
    /// The document whose output it is, which may be written over itself.
    document: Option<usize>,
}

impl<'a> Claim<'a> {
    pub(super) fn new(path: &Path, role: &'static str, field: Option<Field<'a>>) -> Self {
        Self { path: path.to_owned(), role, field, document: None }
    }

    pub(super) fn output(path: &Path, field: Field<'a>, document: usize) -> Self {
        Self { document: Some(document), ..Self::new(path, "an output", Some(field)) }
    }

    pub(super) fn in_place(path: &Path, field: Field<'a>, document: usize) -> Self {
        Self { role: IN_PLACE, ..Self::output(path, field, document) }
    }

    fn clashing(&self, clash: &str) -> Problem {
        let name = files::shown(&self.path);
        Problem::new(format!("`{name}` is written as {}, but {clash}", self.role)).help(match self
            .role
        {
            IN_PLACE => "declare the file once, and name that entry in each of its missions",
            _ => "write it somewhere else",
        })
    }

    /// Why what is to be written does not belong at this path, although nothing else claims it.
    fn misfit(&self, plan: &Plan) -> Option<Problem> {
        let Some(document) = self.document else {
            let report = plan.reports.iter().find(|report| report.path == self.path)?;
            return report.check_replaceable().err();
        };
        // A glob's outputs are named after its files, and a name with no extension says no type.
        let is_named = plan.documents.get(document).is_some_and(|it| !it.from_glob && !it.in_place);
        let extension = self.path.extension().filter(|_| is_named)?.to_string_lossy();
        FileType::of(&self.path).is_none().then(|| {
            Problem::new(format!("an `output` cannot be written as .{extension}")).help(
                "end its name in .md, .markdown, .txt, .json or .yjs, and convert that file afterwards",
            )
        })
    }
}

impl<'a> Ownership<'a> {
    pub(super) fn reads(&mut self, path: &Path, role: &'static str) {
        self.inputs.push((path.to_owned(), role));
    }

    pub(super) fn reads_matches(&mut self, glob: Glob, pattern: &'a str) {
        self.globs.push((glob, pattern));
    }

    pub(super) fn writes(&mut self, claim: Claim<'a>) {
        self.claims.push(claim);
    }

    /// Notes each conflict at its field, and gives those that have none.
    pub(super) fn conflicts(&self, plan: &Plan) -> Vec<Problem> {
        let mut real = RealPaths::default();
        let written: Vec<PathBuf> = self.claims.iter().map(|claim| real.of(&claim.path)).collect();
        // Only a file that exists can be an input, which spares most runs a look at every document.
        let mut readers: HashMap<PathBuf, Vec<(Option<usize>, &str)>> = HashMap::new();
        if written.iter().any(|path| path.exists()) {
            let others = self.inputs.iter().map(|(path, role)| (&**path, (None, *role)));
            let documents = plan.documents.iter().enumerate();
            let documents =
                documents.filter(|(_, document)| document.fork_of.is_none()).filter_map(
                    |(index, document)| Some((document.file()?, (Some(index), "a document"))),
                );
            let sidecars: Vec<PathBuf> = plan.sidecars().collect();
            for (path, reader) in others
                .chain(documents)
                .chain(sidecars.iter().map(|path| (&**path, (None, "a sidecar"))))
            {
                readers.entry(real.of(path)).or_default().push(reader);
            }
        }
        let mut owners: HashMap<&Path, &str> = HashMap::new();
        let (mut unplaced, mut last_reported) = (Vec::new(), None);
        for (claim, path) in self.claims.iter().zip(&written) {
            let readers = readers.get(path).map_or(&[][..], Vec::as_slice);
            let other_reader = readers
                .iter()
                .find(|(document, _)| document.is_none() || *document != claim.document);
            let glob =
                self.globs.iter().find(|(glob, _)| readers.is_empty() && glob.matches(&claim.path));
            let clash = match (owners.insert(path, claim.role), other_reader, glob) {
                (Some(role), ..) | (_, Some(&(_, role)), _) => Some(format!("is also {role}")),
                (.., Some((_, pattern))) => {
                    Some(format!("would be an input next time, since `{pattern}` matches it"))
                }
                _ => path.is_dir().then(|| "is a folder".to_owned()),
            };
            let problem = clash.map(|clash| claim.clashing(&clash)).or_else(|| claim.misfit(plan));
            let Some(problem) = problem else { continue };
            match claim.field {
                // The outputs of one glob all clash for the same reason.
                Some(field)
                    if last_reported.replace(&field.value().span) == Some(&field.value().span) => {}
                Some(field) => field.report(problem),
                None => unplaced.push(problem),
            }
        }
        unplaced
    }
}
