//! What all requirements share: conditions, aiming, severity and known findings.

use std::sync::Arc;

use super::{Conditions, Findings, Rule, Subject};
use crate::model::{HeadingMatcher, HeadingText, Miss, Node, Place, Target};
use crate::protocol::{KnownFinding, Severity, Verdict, VerdictStatus};

pub struct Requirement {
    pub id: Arc<str>,
    pub message: Option<Arc<str>>,
    pub severity: Severity,
    pub conditions: Conditions,
    pub if_present: bool,
    pub each: Option<Each>,
    pub target: Target,
    pub check: Check,
}

pub enum Check {
    Rule(Box<dyn Rule>),
    /// What a person should look for.
    Manual(String),
}

/// Picks headings by level and pattern.
pub struct Each {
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
    pub fn rule(&self) -> Option<&dyn Rule> {
        if let Check::Rule(rule) = &self.check { Some(&**rule) } else { None }
    }

    /// Findings that the baseline lists are moved to `known`.
    pub fn verify(
        &self,
        subject: &Subject<'_>,
        of_brief: &Conditions,
        known: &mut Vec<KnownFinding>,
    ) -> Verdict {
        let mut findings = Findings::new(subject);
        let applies = of_brief.hold(&mut findings) && self.conditions.hold(&mut findings);
        let checked = applies && self.check_targets(subject.document.tree(), &mut findings);
        let (mut findings, known_before) = (findings.into_vec(), known.len());
        subject.scene.known.excuse(&self.id, &mut findings, known);
        let (status, description) = match &self.check {
            _ if !findings.is_empty() => (VerdictStatus::Fail, None),
            _ if !checked => (VerdictStatus::Skipped, None),
            Check::Manual(description) => (VerdictStatus::NotChecked, Some(description.clone())),
            Check::Rule(_) => (VerdictStatus::Pass, None),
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
        let mut checked = false;
        let mut check = |section: Result<Place<'_>, Miss>| {
            let within = section.clone().unwrap_or_else(|_| Place::of(root, Vec::new()));
            match section.and_then(|section| self.target.resolve_in(section)) {
                Err(miss) if self.if_present && miss.is_absence() => return,
                Err(miss) => findings.miss(&miss, &within),
                Ok(place) => self.rule().into_iter().for_each(|rule| rule.check(&place, findings)),
            }
            checked = true;
        };
        match (self.target.section_in(root), &self.each) {
            (Ok(section), Some(each)) => {
                let mut headings =
                    section.headings().filter(|(_, heading)| each.fits(heading)).peekable();
                if headings.peek().is_none() {
                    check(Err(each.miss()));
                }
                headings.for_each(|(index, _)| check(Ok(Place::body(root, index))));
            }
            (section, _) => check(section),
        }
        checked
    }
}
