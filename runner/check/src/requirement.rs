//! What all requirements share: conditions, aiming, severity and known findings.

use std::sync::Arc;

use docmuster_document::model::{HeadingMatcher, HeadingText, Miss, Node, Place, Target};

use super::{Conditions, Findings, Rule, Subject};
use crate::{KnownFinding, Severity, Verdict, VerdictStatus};

pub(crate) struct Requirement {
    pub id: Arc<str>,
    pub message: Option<Arc<str>>,
    pub severity: Severity,
    pub conditions: Conditions,
    pub if_present: bool,
    pub each: Option<Each>,
    pub target: Target,
    pub check: Check,
}

pub(crate) enum Check {
    Rule(Box<dyn Rule>),
    /// What a person should look for.
    Manual(String),
    /// The target is as it was when the mission began.
    Unchanged,
}

/// Picks headings by level and pattern.
pub(crate) struct Each {
    pub level: Option<usize>,
    pub pattern: Option<HeadingMatcher>,
}

impl Each {
    fn fits(&self, heading: &Node) -> bool {
        self.level.is_none_or(|level| heading.level() == Some(level))
            && self
                .pattern
                .as_ref()
                .is_none_or(|pattern| pattern.matches(&HeadingText::of(heading)))
    }

    fn miss(&self) -> Miss {
        let level = self.level.map(|level| format!("of level {level}"));
        let words: Vec<String> =
            level.into_iter().chain(self.pattern.as_ref().map(ToString::to_string)).collect();
        let section = if words.is_empty() { "at all".to_owned() } else { words.join(" ") };
        Miss::NoSection { section, near: None }
    }
}

impl Requirement {
    pub(crate) fn of_schema(rule: impl Rule + 'static, severity: Severity) -> Self {
        Self {
            id: "document-schema".into(),
            message: None,
            severity,
            conditions: Conditions::default(),
            if_present: false,
            each: None,
            target: Target::default(),
            check: Check::Rule(Box::new(rule)),
        }
    }

    pub(crate) fn rule(&self) -> Option<&dyn Rule> {
        if let Check::Rule(rule) = &self.check { Some(&**rule) } else { None }
    }

    /// Findings that the baseline lists are moved to `known`.
    pub(crate) fn verify(
        &self,
        subject: &Subject<'_>,
        of_brief: &Conditions,
        known: &mut Vec<KnownFinding>,
    ) -> Verdict {
        let mut findings = Findings::new(subject);
        let applies = of_brief.hold(&mut findings) && self.conditions.hold(&mut findings);
        let checked = applies && self.check_targets(subject.document.tree(), &mut findings);
        let (mut findings, known_before) = (findings.into_vec(), known.len());
        subject.surroundings.known.excuse(&self.id, &mut findings, known);
        let (status, description) = match &self.check {
            _ if !findings.is_empty() => (VerdictStatus::Fail, None),
            _ if !checked => (VerdictStatus::Skipped, None),
            Check::Manual(description) => (VerdictStatus::NotChecked, Some(description.clone())),
            Check::Rule(_) | Check::Unchanged => (VerdictStatus::Pass, None),
        };
        Verdict {
            id: self.id.clone(),
            status,
            severity: self.severity,
            message: self
                .message
                .clone()
                .filter(|_| !matches!(status, VerdictStatus::Pass | VerdictStatus::Skipped)),
            description,
            findings,
            baselined: known.len() - known_before,
        }
    }

    /// Tells whether there was anything to check.
    fn check_targets(&self, root: &Node, findings: &mut Findings<'_>) -> bool {
        let mut targets = self.targets(root);
        if let (Check::Unchanged, Some(before)) =
            (&self.check, findings.subject.surroundings.before)
            && self.compare(before, root, findings)
        {
            return true;
        }
        targets.retain(|target| {
            !target.as_ref().is_err_and(|(miss, _)| self.if_present && miss.is_absence())
        });
        for target in &targets {
            match target {
                Ok(place) => self.rule().into_iter().for_each(|rule| rule.check(place, findings)),
                Err((miss, within)) => findings.miss(miss, within),
            }
        }
        !targets.is_empty()
    }

    /// Each place to check, or why it is not there and where it was looked for.
    fn targets<'a>(&self, root: &'a Node) -> Vec<Result<Place<'a>, (Miss, Box<Place<'a>>)>> {
        let within = |section: Place<'a>| {
            self.target.resolve_in(section.clone()).map_err(|miss| (miss, section.into()))
        };
        match (self.target.section_in(root), &self.each) {
            (Err(miss), _) => vec![Err((miss, Place::of(root, Vec::new()).into()))],
            (Ok(section), None) => vec![within(section)],
            (Ok(section), Some(each)) => {
                let bodies = section
                    .headings()
                    .filter(|(_, heading)| each.fits(heading))
                    .map(|(index, _)| within(Place::body(root, index)));
                Some(bodies.collect::<Vec<_>>())
                    .filter(|found| !found.is_empty())
                    .unwrap_or_else(|| vec![Err((each.miss(), section.into()))])
            }
        }
    }

    /// Adds a finding if the targets differ between two trees, and tells whether they do. One that has
    /// come or gone differs.
    fn compare(&self, before: &Node, now: &Node, findings: &mut Findings<'_>) -> bool {
        let [old, new] =
            [before, now].map(|root| self.targets(root).into_iter().flatten().collect::<Vec<_>>());
        let is_same = |a: &Place<'_>, b: &Place<'_>| {
            if a.heading.is_some() { a.children() == b.children() } else { a.node == b.node }
        };
        let same = old.iter().zip(&new).take_while(|(a, b)| is_same(a, b)).count();
        match (old.get(same), new.get(same)) {
            (None, None) => return false,
            (Some(_), Some(place)) => {
                findings.at_place(place, format!("{} has changed", place.name()))
            }
            (None, Some(place)) => findings.at_place(place, format!("{} is new", place.name())),
            (Some(place), None) => findings.at_block(&[], format!("{} is gone", place.name())),
        };
        true
    }
}
