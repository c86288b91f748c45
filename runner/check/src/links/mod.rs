//! The `links` requirement. Nothing is fetched.

mod addresses;
mod anchors;
mod undefined;

use std::borrow::Cow;
use std::cell::LazyCell;
use std::path::{Path, PathBuf};

use addresses::each_address;
pub(crate) use anchors::Anchors;
use docmuster_document::format::Document;
use docmuster_document::input::Table;
use docmuster_document::model::Place;
use docmuster_document::targeting::read_pattern;
use docmuster_document::{files, names};
use percent_encoding::percent_decode_str;
use regex::Regex;
use serde_json::Value;
use undefined::UndefinedFinder;

use super::read::Setting;
use super::{Findings, Rule, Surroundings};

pub(crate) struct Links {
    allow: Option<Vec<Regex>>,
    deny: Vec<Regex>,
    /// Links that are not checked at all.
    ignore: Vec<Regex>,
    /// Where links that start with a slash start. Without it they are not checked.
    root: Option<PathBuf>,
}

/// What is wrong with a link, and a hint that may change while that stays.
struct Fault(String, String);

enum LinkStatus {
    Works,
    Faulty(Fault),
    /// A URL that the lists allow.
    External,
    Undecided,
}

/// How many names on each side of a wrong one, in sorted order, are tried for a hint. Trying all of
/// them for each broken link would take quadratic time.
const NEIGHBOURS: usize = 200;

impl Links {
    pub(crate) fn read(table: &mut Table<'_>, setting: &Setting<'_>) -> Option<Self> {
        let mut patterns = |key| {
            table.get(key).and_then(|field| field.list(|item| read_pattern(item, Regex::new)))
        };
        let (allow, deny) = (patterns("allow"), patterns("deny").unwrap_or_default());
        let ignore = patterns("ignore").unwrap_or_default();
        let root = table.get("root").and_then(|field| {
            match files::resolve(setting.folder, field.text()?.as_ref()) {
                root if root.is_dir() => Some(root),
                _ => {
                    field.reject("`root` is not a folder", "its path starts at the brief's folder")
                }
            }
        });
        Some(Self { allow, deny, ignore, root })
    }

    fn ignores(&self, address_or_label: &str) -> bool {
        self.ignore.iter().any(|pattern| pattern.is_match(address_or_label))
    }

    fn check_url(&self, url: &str) -> Option<Fault> {
        let message = match self.deny.iter().find(|pattern| pattern.is_match(url)) {
            Some(pattern) => format!("the link to `{url}` is denied by /{pattern}/"),
            None if self.allow.as_ref()?.iter().any(|pattern| pattern.is_match(url)) => {
                return None;
            }
            None => format!("the link to `{url}` matches none of the allowed patterns"),
        };
        Some(Fault(message, String::new()))
    }

    fn check_link<'a>(
        &self,
        href: &str,
        document: &Document,
        surroundings: Surroundings<'_>,
        own: impl FnOnce() -> &'a Anchors,
    ) -> LinkStatus {
        if self.ignores(href) {
            return if is_url(href) { LinkStatus::External } else { LinkStatus::Undecided };
        }
        if href.is_empty() {
            let message = "the link has an empty address".to_owned();
            return LinkStatus::Faulty(Fault(message, String::new()));
        }
        if is_url(href) {
            let (scheme, rest) = href.split_at(href.find([':', '/']).unwrap_or(0));
            let fault = self.check_url(&(scheme.to_ascii_lowercase() + rest));
            return fault.map_or(LinkStatus::External, LinkStatus::Faulty);
        }
        // A site generator fills these in.
        if href.contains("{{") || href.contains("{%") {
            return LinkStatus::Undecided;
        }
        let (address, anchor) = href.split_once('#').unwrap_or((href, ""));
        let address = decoded(address.split('?').next().unwrap_or_default());
        let path = match (address.strip_prefix('/'), &self.root) {
            _ if address.is_empty() => None,
            (Some(rest), Some(root)) => Some(files::joined(root, rest)),
            (Some(_), None) => return LinkStatus::Undecided,
            (None, _) => Some(files::joined(surroundings.folder, &address)),
        };
        // GitHub shows a folder with its README.
        let readme =
            path.as_ref().filter(|_| !anchor.is_empty()).and_then(|it| readme_of(it, surroundings));
        let path = readme.or(path);
        let other;
        let (anchors, name) = match path
            .filter(|path| Some(path.as_os_str()) != surroundings.file.map(Path::as_os_str))
        {
            Some(path) if !surroundings.library.exists(&path) => {
                return LinkStatus::Faulty(missing_file(href, &address, &path, surroundings));
            }
            _ if anchor.is_empty() => return LinkStatus::Works,
            Some(path) => {
                other = match surroundings.library.anchors(&path) {
                    Some(Ok(anchors)) => anchors,
                    Some(Err(cause)) => {
                        return LinkStatus::Faulty(unreadable_file(href, &cause));
                    }
                    None => return LinkStatus::Undecided,
                };
                (&*other, format!("`{address}`"))
            }
            // A scope's links may lead to the rest of its file.
            None if document.is_part()
                && surroundings
                    .file
                    .and_then(|file| surroundings.library.anchors(file)?.ok())
                    .is_some_and(|all| all.has(&decoded(anchor))) =>
            {
                return LinkStatus::Works;
            }
            None => (own(), "this document".to_owned()),
        };
        let anchor = decoded(anchor);
        if anchors.has(&anchor) {
            return LinkStatus::Works;
        }
        let hint = anchors.nearest(&anchor).map(|near| format!("; did you mean `#{near}`?"));
        LinkStatus::Faulty(Fault(
            format!("the link to `{href}` is broken: {name} has no such anchor"),
            hint.unwrap_or_default(),
        ))
    }
}

impl Rule for Links {
    fn check(&self, place: &Place<'_>, findings: &mut Findings<'_>) {
        let (document, surroundings) = (findings.subject.document, findings.subject.surroundings);
        let own = LazyCell::new(|| Anchors::of(document.tree()));
        let undefined = UndefinedFinder::new(document);
        let mut unchecked = findings.subject.unchecked_links.get();
        // A bare URL is never broken, so only the lists can object to one.
        let with_bare_urls = self.allow.is_some() || !self.deny.is_empty();
        place.walk(|path, block| {
            for reference in undefined.find_in(block) {
                if !self.ignores(&reference.label) {
                    let range = reference.range.clone();
                    let bytes = block.inline().and_then(|inline| inline.map.locate_range(range));
                    findings
                        .at_bytes(path, bytes, reference.message())
                        .detail("; define it, or write `\\[` for a bracket that starts no link")
                        .compared(Value::Null, reference.label);
                }
            }
            each_address(block, document.source().text(), with_bare_urls, &mut |href, locate| {
                match self.check_link(href.trim(), document, surroundings, || &own) {
                    LinkStatus::Works => {}
                    LinkStatus::External => unchecked.external += 1,
                    LinkStatus::Undecided => unchecked.undecided += 1,
                    LinkStatus::Faulty(Fault(message, hint)) => {
                        let finding = findings.at_bytes(path, locate(), message);
                        finding.detail(&hint).compared(Value::Null, href);
                    }
                }
            });
        });
        findings.subject.unchecked_links.set(unchecked);
    }

    fn reads_other_documents(&self) -> bool {
        true
    }
}

/// The Markdown file that GitHub shows for a folder. None if `path` is no folder, or has none.
fn readme_of(path: &Path, surroundings: Surroundings<'_>) -> Option<PathBuf> {
    if files::is_markdown(path) || !surroundings.library.exists(path) {
        return None;
    }
    let is_readme = |name: &&String| {
        let name = Path::new(name);
        files::is_markdown(name)
            && name.file_stem().is_some_and(|it| it.eq_ignore_ascii_case("readme"))
    };
    let readme_in = |folder: &Path| {
        Some(folder.join(surroundings.library.listing(folder).iter().find(is_readme)?))
    };
    if !surroundings.library.listing(path).iter().any(|name| name == ".git") {
        return readme_in(path);
    }
    // The front page of a repository has three places for it, in this order.
    readme_in(&path.join(".github"))
        .or_else(|| readme_in(path))
        .or_else(|| readme_in(&path.join("docs")))
}

fn is_url(href: &str) -> bool {
    let is_scheme = |scheme: &str| {
        scheme.starts_with(|c: char| c.is_ascii_alphabetic())
            && scheme.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c))
    };
    href.starts_with("//") || href.split_once(':').is_some_and(|(scheme, _)| is_scheme(scheme))
}

fn decoded(text: &str) -> Cow<'_, str> {
    percent_decode_str(text).decode_utf8_lossy()
}

fn unreadable_file(href: &str, cause: &str) -> Fault {
    Fault(
        format!("the anchor of the link to `{href}` cannot be checked"),
        format!(": cannot read the file: {cause}"),
    )
}

fn missing_file(href: &str, address: &str, path: &Path, surroundings: Surroundings<'_>) -> Fault {
    let beside = surroundings.library.listing(path.parent().unwrap_or(path));
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    // Numbered files are all near each other, and a different number is a different document.
    let has_same_digits = |other: &&str| {
        other.bytes().filter(u8::is_ascii_digit).eq(name.bytes().filter(u8::is_ascii_digit))
    };
    let at = beside.partition_point(|other| **other < *name);
    let beside = &beside[at.saturating_sub(NEIGHBOURS)..beside.len().min(at + NEIGHBOURS)];
    let candidates = beside.iter().map(String::as_str).filter(has_same_digits);
    let with_extension = candidates
        .clone()
        .find(|other| other.strip_prefix(&*name).is_some_and(|rest| rest.starts_with('.')));
    let near = with_extension.or_else(|| names::nearest(&name, candidates));
    let hint = near.map(|near| {
        format!(
            "; did you mean `{}`?",
            files::portable_name(&Path::new(address).with_file_name(near))
        )
    });
    Fault(
        format!("the link to `{href}` is broken: there is no such file"),
        hint.unwrap_or_default(),
    )
}
