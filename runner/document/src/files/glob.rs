use std::ffi::OsString;
use std::fs::FileType;
use std::io;
use std::path::{Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::ignore_files::IgnoreRules;
use super::unread::other_document_extension;
use super::{IndexError, resolve};
use crate::os;

/// Folders that hold a program's own files, never documents.
const INTERNAL_FOLDERS: [&str; 2] = [".git", ".docmuster"];
const WILDCARDS: [char; 5] = ['*', '?', '[', '{', '\\'];

/// Why files could not be searched for.
#[derive(Debug, thiserror::Error)]
pub enum FindError {
    /// The pattern is malformed, or a folder cannot be read.
    #[error(transparent)]
    Search(#[from] ignore::Error),
    /// Git's index was needed to tell whether a file is ignored.
    #[error(transparent)]
    Index(#[from] IndexError),
}

/// What to do with the files that `.gitignore` lists and git does not track.
#[derive(Clone, Copy, PartialEq)]
pub enum Ignored {
    /// Leave them out.
    Skip,
    /// Find them like any other.
    Keep,
}

/// The result of a [`Glob::search`].
#[derive(Default)]
pub struct Found {
    /// Absolute paths, sorted.
    pub matches: Vec<PathBuf>,
    /// The documents that would have matched, had they been Markdown.
    pub unread: Vec<PathBuf>,
}

/// A pattern in gitignore's syntax, which may also begin with `..` or be absolute. A file's
/// extension matches in any case.
#[derive(Clone)]
pub struct Glob {
    /// The fixed leading folders.
    base: PathBuf,
    /// The rest of the pattern, with no slash if it matches at any depth.
    rest: String,
    matcher: Gitignore,
    excluded: Vec<Glob>,
}

/// Whether the name ends in `.md` or `.markdown`, in any case.
pub fn is_markdown(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    extension.eq_ignore_ascii_case("md") || extension.eq_ignore_ascii_case("markdown")
}

impl Glob {
    /// The fixed leading folders.
    pub fn base(&self) -> &Path {
        &self.base
    }

    /// Whether a text has wildcards, and so is more than a path.
    pub fn is_pattern(text: &str) -> bool {
        os::with_slashes(text).contains(WILDCARDS)
    }

    /// `folder`, which is absolute, is where the pattern starts.
    pub fn new(folder: &Path, pattern: &str) -> Result<Self, FindError> {
        let pattern = &*os::with_slashes(pattern);
        let trimmed = pattern.trim_end_matches('/');
        let fixed = &trimmed[..trimmed.find(WILDCARDS).unwrap_or(trimmed.len())];
        match fixed.rfind('/') {
            Some(slash) => {
                // In gitignore's syntax a leading slash means the folder itself, unless there is such a path.
                let fixed = Path::new(&pattern[..=slash]);
                let is_absolute = slash > 0 && fixed.is_dir();
                let fixed = fixed.strip_prefix("/").ok().filter(|_| !is_absolute).unwrap_or(fixed);
                Self::below(&resolve(folder, fixed), &pattern[slash..])
            }
            None => Self::below(folder, pattern),
        }
    }

    /// Every Markdown file below a folder.
    pub fn folder(folder: &Path) -> Result<Self, FindError> {
        Self::below(folder, "**")
    }

    fn below(base: &Path, rest: &str) -> Result<Self, FindError> {
        // In a gitignore file these two would start a comment and a negation.
        let escape = if rest.starts_with(['#', '!']) { "\\" } else { "" };
        let mut builder = GitignoreBuilder::new("");
        builder.add_line(None, &format!("{escape}{rest}"))?;
        let (base, rest) = (base.to_owned(), rest.to_owned());
        Ok(Self { base, rest, matcher: builder.build()?, excluded: Vec::new() })
    }

    /// Leaves out what `pattern`, which starts at `folder`, matches.
    pub fn exclude(&mut self, folder: &Path, pattern: &str) -> Result<(), FindError> {
        let pattern = &*os::with_slashes(pattern);
        let anywhere = !pattern.trim_end_matches('/').contains('/') || pattern.starts_with("**/");
        let from = if anywhere && !self.base.starts_with(folder) { &self.base } else { folder };
        let excluded = Self::new(from, pattern)?;
        self.excluded.push(excluded);
        Ok(())
    }

    /// Whether the file at an absolute path, which need not exist, is one of the matches.
    pub fn matches(&self, path: &Path) -> bool {
        // A pattern that stands for a folder's content means the documents in it.
        let names_files = !self.rest.ends_with('*');
        let wanted = is_markdown(path)
            || names_files
                && path.strip_prefix(&self.base).is_ok_and(|rest| {
                    in_either_case(rest, |rest| self.matcher.matched(rest, false).is_ignore())
                });
        wanted && self.covers(path, false) && !self.excludes(path, false)
    }

    fn covers(&self, path: &Path, is_folder: bool) -> bool {
        let fits =
            |rest: &Path| self.matcher.matched_path_or_any_parents(rest, is_folder).is_ignore();
        os::path_below(path, &self.base).is_some_and(|rest| {
            self.rest == "**" || if is_folder { fits(rest) } else { in_either_case(rest, fits) }
        })
    }

    /// Whether a pattern that was given to [`Self::exclude`] covers an absolute path.
    pub fn excludes(&self, path: &Path, is_folder: bool) -> bool {
        self.excluded.iter().any(|glob| glob.covers(path, is_folder))
    }

    fn may_match_below(&self, folder: &Path, depth: usize) -> bool {
        let pattern = self.rest.trim_end_matches('/');
        let levels = pattern.trim_start_matches('/').split('/').count();
        let any_depth = !pattern.contains('/') || pattern.contains("**");
        let internal = INTERNAL_FOLDERS.iter().any(|name| folder.ends_with(name));
        !internal
            && (any_depth || depth < levels || self.covers(folder, true))
            && !self.excludes(folder, true)
    }

    /// The matches in sorted order. Links to files count; links to folders are not followed.
    pub fn find(&self, ignored: Ignored) -> Result<Vec<PathBuf>, FindError> {
        Ok(self.search(ignored)?.matches)
    }

    /// The same as [`Self::find`], and what it passes over.
    pub fn search(&self, ignored: Ignored) -> Result<Found, FindError> {
        let mut found = Found::default();
        if !self.base.is_dir() {
            return Ok(found);
        }
        let skips = ignored == Ignored::Skip;
        let above = if skips { IgnoreRules::above(&self.base) } else { IgnoreRules::default() };
        let mut folders = vec![(self.base.clone(), 1, above)];
        while let Some((folder, depth, mut rules)) = folders.pop() {
            let entries = entries_of(&folder).map_err(|error| ignore::Error::WithPath {
                path: folder.clone(),
                err: Box::new(error.into()),
            })?;
            let has = |wanted: &str| entries.iter().any(|(name, _)| name == wanted);
            if skips && has(".git") {
                rules.enter_work_tree(&folder);
            }
            if skips && has(".gitignore") {
                rules.add_list_of(&folder);
            }
            for (name, kind) in entries {
                let path = folder.join(name);
                if kind.is_dir() {
                    if self.may_match_below(&path, depth)
                        && let Some(rules) = rules.within(&path)?
                    {
                        folders.push((path, depth + 1, rules));
                    }
                } else if self.matches(&path) {
                    if !(rules.ignores(&path)? || kind.is_symlink() && path.is_dir()) {
                        found.matches.push(path);
                    }
                } else if other_document_extension(&path).is_some()
                    && self.covers(&path, false)
                    && !self.excludes(&path, false)
                    && !rules.ignores(&path)?
                {
                    found.unread.push(path);
                }
            }
        }
        found.matches.sort_unstable_by(|a, b| os::path_to_bytes(a).cmp(&os::path_to_bytes(b)));
        Ok(found)
    }
}

/// Whether a file fits as it is named, or with its extension in lower case.
fn in_either_case(file: &Path, fits: impl Fn(&Path) -> bool) -> bool {
    let extension = file.extension().unwrap_or_default();
    fits(file)
        || extension.as_encoded_bytes().iter().any(u8::is_ascii_uppercase)
            && fits(&file.with_extension(extension.to_ascii_lowercase()))
}

fn entries_of(folder: &Path) -> io::Result<Vec<(OsString, FileType)>> {
    let entries = folder.read_dir()?;
    entries.map(|entry| entry.and_then(|it| Ok((it.file_name(), it.file_type()?)))).collect()
}
