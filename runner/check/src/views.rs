//! How reports and the journal spell findings. Both formats are released, so a new field of a
//! finding is in neither until it is added here.

use std::borrow::Cow;

use docmuster_document::model::Position;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

use crate::{Excerpt, Finding, KnownFinding, SourceRange, UncheckedLinks, Verification};

/// A finding as reports, planners and the editor get it.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub(crate) struct FindingView<'a> {
    message: Cow<'a, str>,
    /// The sidecar, if the finding is there and not in the document.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    file: Option<Cow<'a, str>>,
    path: Cow<'a, [usize]>,
    /// In the input file, so absent for text that a bot wrote.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    line: Option<usize>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    column: Option<usize>,
    #[cfg_attr(feature = "typescript", ts(type = "unknown"))]
    expected: Cow<'a, Value>,
    #[cfg_attr(feature = "typescript", ts(type = "unknown"))]
    actual: Cow<'a, Value>,
}

impl Serialize for Finding {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let view = FindingView {
            message: Cow::Borrowed(&self.message),
            file: self.file.as_deref().map(Cow::Borrowed),
            path: Cow::Borrowed(&self.path),
            line: self.start().map(|start| start.line),
            column: self.start().map(|start| start.column),
            expected: Cow::Borrowed(&self.expected),
            actual: Cow::Borrowed(&self.actual),
        };
        view.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Finding {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let view = FindingView::deserialize(deserializer)?;
        let start = view.line.zip(view.column).map(|(line, column)| Position { line, column });
        Ok(Self {
            message: view.message.into_owned(),
            file: view.file.map(Cow::into_owned),
            path: view.path.into_owned(),
            range: start.map(|start| SourceRange { start, end: None }),
            expected: view.expected.into_owned(),
            actual: view.actual.into_owned(),
            ..Self::default()
        })
    }
}

/// What the journal keeps of a verification beside its report, so that a resumed run can show
/// excerpts and write a baseline.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Unreported {
    known: Vec<KnownFinding>,
    optional_keys: Vec<String>,
    /// One for each finding of each requirement, in order.
    findings: Vec<UnreportedFinding>,
    #[serde(skip_serializing_if = "is_none_unchecked")]
    unchecked_links: UncheckedLinks,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct UnreportedFinding {
    excerpt: Option<Excerpt>,
    identity: String,
    weight: usize,
}

fn is_none_unchecked(links: &UncheckedLinks) -> bool {
    *links == UncheckedLinks::default()
}

impl Unreported {
    /// Copies it from a verification.
    pub fn of(verification: &Verification) -> Self {
        let findings = verification.requirements.iter().flat_map(|verdict| &verdict.findings);
        let unreported = |finding: &Finding| UnreportedFinding {
            excerpt: finding.excerpt.clone(),
            identity: finding.identity.clone(),
            weight: finding.weight,
        };
        Self {
            known: verification.known.clone(),
            optional_keys: verification.optional_keys.clone(),
            findings: findings.map(unreported).collect(),
            unchecked_links: verification.unchecked_links,
        }
    }

    /// Completes a verification that was read back from its report.
    pub fn added_to(self, mut reported: Verification) -> Verification {
        let Self { known, optional_keys, findings, unchecked_links } = self;
        let incomplete = reported.requirements.iter_mut().flat_map(|verdict| &mut verdict.findings);
        for (finding, unreported) in incomplete.zip(findings) {
            finding.excerpt = unreported.excerpt;
            finding.identity = unreported.identity;
            finding.weight = unreported.weight;
        }
        Verification { known, optional_keys, unchecked_links, ..reported }
    }
}
