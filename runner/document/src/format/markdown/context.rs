//! What a part of a document depends on elsewhere in it.

use std::collections::BTreeMap;

#[derive(Clone, Debug, Default)]
pub(crate) struct Context {
    pub newline: &'static str,
    pub style: Style,
    pub definitions: Definitions,
}

/// The spelling that the file uses first for each thing that has several.
#[derive(Clone, Debug, Default)]
pub(crate) struct Style {
    pub bullet: Option<char>,
    pub delimiter: Option<char>,
    pub italic: Option<char>,
    pub bold: Option<char>,
    pub fence: Option<char>,
    pub rule: Option<char>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Definitions {
    /// By folded label.
    links: BTreeMap<String, LinkDefinition>,
    pub footnotes: Vec<String>,
}

#[derive(Clone, Debug)]
pub(crate) struct LinkDefinition {
    pub label: String,
    pub href: String,
    /// Empty if there is none.
    pub title: String,
    /// In the text that it was read from.
    pub span: std::ops::Range<usize>,
}

impl LinkDefinition {
    /// One line of Markdown that defines the same.
    pub(crate) fn spelt(&self) -> String {
        let escaped = |text: &str| -> String {
            let escape = |c: char| match c {
                '\n' => "&#10;".to_owned(),
                '\\' | '<' | '>' | '"' | '&' => format!("\\{c}"),
                _ => c.to_string(),
            };
            text.chars().map(escape).collect()
        };
        let title = match self.title.as_str() {
            "" => String::new(),
            title => format!(" \"{}\"", escaped(title)),
        };
        format!("[{}]: <{}>{title}", self.label, escaped(&self.href))
    }
}

impl Definitions {
    pub(crate) fn add_link(&mut self, link: LinkDefinition) {
        self.links.insert(fold(&link.label), link);
    }

    pub(crate) fn link(&self, label: &str) -> Option<&LinkDefinition> {
        self.links.get(&fold(label))
    }

    /// In the order of the text.
    pub(crate) fn links(&self) -> Vec<&LinkDefinition> {
        let mut links: Vec<&LinkDefinition> = self.links.values().collect();
        links.sort_by_key(|link| link.span.start);
        links
    }

    pub(crate) fn label_for(&self, href: &str, title: &str) -> Option<&str> {
        let link = self.links.values().find(|link| link.href == href && link.title == title)?;
        Some(&link.label)
    }
}

fn fold(label: &str) -> String {
    if label.is_ascii() { label.to_ascii_lowercase() } else { label.to_uppercase().to_lowercase() }
}
