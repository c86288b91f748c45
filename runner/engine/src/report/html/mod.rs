//! One page that needs no other file. The modules make its data, and the templates its markup.

mod chart;
mod comparisons;
mod diff;
mod entries;
mod overview;
mod text;

use std::io::{self, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use entries::Entries;
use minijinja::syntax::SyntaxConfig;
use minijinja::value::{Serde, Value};
use minijinja::{Environment, UndefinedBehavior};
use serde_json::json;
use sha2::{Digest, Sha256};

use super::Report;

const STYLE: &str = concat!(include_str!("page.css"), include_str!("parts.css"));
const SCRIPT: &str = include_str!("page.js");
const TEMPLATES: [(&str, &str); 3] = [
    ("page.html", include_str!("page.html")),
    ("entry.html", include_str!("entry.html")),
    ("figures.html", include_str!("figures.html")),
];

pub(super) fn write(report: &Report, out: &mut impl Write) -> io::Result<()> {
    let (entries, span) = (Entries::new(report), chart::Span::of(report));
    let page = json!({
        "overview": overview::view(report, span),
        "bots": entries.bots,
        "comparisons": comparisons::view(report, &entries),
        "chart": span.map(|span| chart::view(&entries, span)),
    });
    // Rendered first, so that a reader who has gone away is an error of `out` and of its own kind.
    let page = render(&page, &entries).map_err(io::Error::other)?;
    out.write_all(page.as_bytes())?;
    out.write_all(b"\n")
}

fn render(page: &serde_json::Value, entries: &Entries<'_>) -> Result<String, minijinja::Error> {
    let mut environment = Environment::new();
    environment.set_syntax(SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build()?);
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    // Every value passes through here. Only the assets and what macros give are safe.
    environment.set_formatter(|out, _, value| {
        Ok(match value.as_str() {
            Some(markup) if value.is_safe() => out.write_str(markup),
            Some(words) => write!(out, "{}", text::Escaped(words)),
            None => write!(out, "{}", text::Escaped(&value.to_string())),
        }?)
    });
    TEMPLATES.into_iter().try_for_each(|(name, source)| environment.add_template(name, source))?;
    let safe = |markup: &str| Value::from_safe_string(markup.to_owned());
    environment.add_global("style", safe(STYLE));
    environment.add_global("script", safe(SCRIPT));
    environment.add_global("policy", safe(&policy()));
    let [attention, passed] = [false, true].map(|passed| {
        entries.views(passed).map(|view| Value::from(Serde(view))).collect::<Vec<_>>()
    });
    environment.add_global("attention", attention);
    environment.add_global("passed", passed);
    environment.get_template("page.html")?.render(Serde(page))
}

/// Lets nothing load, and nothing run or style the page but its own two assets.
fn policy() -> String {
    let [style, script] = [STYLE, SCRIPT].map(|asset| {
        // A browser hashes what it has parsed, in which every line ends with a line feed.
        BASE64_STANDARD.encode(Sha256::digest(asset.replace("\r\n", "\n")))
    });
    format!(
        "default-src 'none'; style-src 'sha256-{style}'; script-src 'sha256-{script}'; base-uri 'none'; form-action 'none'"
    )
}
