//! Follows each page of the manual as a reader would. docs/contributing.md lists the marks.

use std::fs;
use std::process::Output;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};
use regex::Regex;

use crate::examples::{copy, files_in, repository};
use crate::support::project::{Project, assert_says};
use crate::support::served::Served;

/// Their commands are benchmarks, or need a browser.
const LEFT_OUT: [&str; 2] = ["docs/performance.md", "docs/workspace.md"];
/// This is the first of them, and `.ci/install` tries the others.
const BUILDS: [&str; 3] = [
    "cargo test",
    "cargo install --locked --path runner",
    "cargo install --locked --path runner --features editor",
];
const NOTES: &str = "# Notes\n\n## Summary\n\nA plan.\n\n## Risks\n\n- It may rain.\n";

#[derive(Debug)]
enum Step {
    Run { command: String, input: String },
    Write { name: String, text: String },
    Quote { file: String, text: String },
    Print { command: String, text: String },
}

fn steps_of_block(language: &str, mark: Option<&str>, text: String) -> Result<Vec<Step>, String> {
    let run = |command: &str, input| Step::Run { command: command.to_owned(), input };
    Ok(match mark.and_then(|mark| mark.split_once(": ")) {
        Some(("not run", _)) => Vec::new(),
        Some(("test", command)) => vec![run(command, text)],
        Some(("file", name)) => vec![Step::Write { name: name.to_owned(), text }],
        Some(("from", file)) => vec![Step::Quote { file: file.to_owned(), text }],
        Some(("output of", command)) => vec![Step::Print { command: command.to_owned(), text }],
        _ if mark.is_none() && language == "sh" => {
            let lines = text.replace("\\\n", "");
            let bare = lines.lines().map(|line| line.split("  #").next().unwrap().trim());
            bare.map(|line| run(line, String::new())).collect()
        }
        _ => {
            return Err(format!("this block needs a mark, such as <!-- not run: WHY -->:\n{text}"));
        }
    })
}

fn steps_of(markdown: &str) -> Result<Vec<Step>, String> {
    let (mut events, mut mark, mut steps) = (Parser::new(markdown), None, Vec::new());
    while let Some(event) = events.next() {
        match event {
            Event::Html(html) => {
                let comment =
                    html.trim().strip_prefix("<!--").and_then(|it| it.strip_suffix("-->"));
                mark = comment.map(|it| it.trim().to_owned());
            }
            Event::End(TagEnd::HtmlBlock) => {}
            Event::Start(Tag::CodeBlock(kind)) => {
                let text = events.by_ref().map_while(|event| match event {
                    Event::Text(text) => Some(text.into_string()),
                    _ => None,
                });
                let language = if let CodeBlockKind::Fenced(name) = &kind { &**name } else { "" };
                steps.extend(steps_of_block(language, mark.take().as_deref(), text.collect())?);
            }
            _ => mark = None,
        }
    }
    Ok(steps)
}

fn read(name: &str) -> String {
    fs::read_to_string(repository().join(name)).unwrap()
}

fn pages() -> Vec<(String, Vec<Step>)> {
    let files = files_in(&repository().join("docs")).into_iter();
    let names = files.map(|file| file.strip_prefix(repository()).unwrap().display().to_string());
    names
        .chain(["README.md".to_owned()])
        .filter(|name| name.ends_with(".md") && !LEFT_OUT.contains(&&**name))
        .map(|name| {
            let steps = steps_of(&read(&name)).unwrap_or_else(|error| panic!("{name}: {error}"));
            (name, steps)
        })
        .collect()
}

fn mentions(steps: &[Step], words: &[&str]) -> bool {
    let all = format!("{steps:?}");
    words.iter().any(|word| all.contains(word))
}

struct Reader {
    server: Option<Served>,
    project: Project,
    /// What the last command printed.
    printed: String,
}

impl Reader {
    /// Only a page that names the example manifests is read in a checkout.
    fn of(steps: &[Step]) -> Self {
        let is_in_checkout = mentions(steps, &[" manifests/"]);
        let project = if is_in_checkout { copy(|_, text| text).0 } else { Project::new() };
        project.write("notes.md", NOTES).write("docs/a.md", NOTES);
        for step in steps_of(&read("docs/bots.md")).unwrap() {
            if let Step::Write { name, text } = step {
                project.write(&name, text);
            }
        }
        Self { server: None, project, printed: String::new() }
    }

    /// With the port and the proposal that the reader has, in place of the manual's.
    fn adapted(&self, text: &str) -> String {
        let proposal = Regex::new(r"\bp-[0-9a-f]{10}\b").unwrap();
        let text =
            proposal.replace(text, proposal.find(&self.printed).map_or("$0", |it| it.as_str()));
        let url =
            self.server.as_ref().map_or("http://NO-SERVER-WAS-STARTED:x", |server| &server.url);
        text.replace("http://127.0.0.1:4680", url).replace("cargo run --", "docmuster")
    }

    fn run(&mut self, command: &str, input: &str) -> Output {
        let mut shell = self.project.shell(&self.adapted(command));
        shell.envs(self.server.iter().map(|server| ("DOCMUSTER_TOKEN", &server.token)));
        let mut shell = assert_cmd::Command::from_std(shell);
        let output = shell.write_stdin(self.adapted(input)).output().unwrap();
        self.printed = String::from_utf8_lossy(&output.stdout).into_owned();
        output
    }

    fn take(&mut self, step: &Step) {
        match step {
            Step::Write { name, text } => drop(self.project.write(name, text)),
            Step::Quote { file, text } => assert_says(&read(file), &[text]),
            Step::Print { command, text } => {
                self.run(command, "");
                assert_says(&self.printed, &[text]);
            }
            Step::Run { command, .. } if BUILDS.contains(&&**command) => {}
            Step::Run { command, input } => match command.strip_prefix("docmuster serve ") {
                Some(arguments) => self.server = Some(Served::start(&self.project, arguments)),
                None => {
                    let output = self.run(command, input);
                    let errors = String::from_utf8_lossy(&output.stderr);
                    assert!(output.status.success(), "{command}\n{}{errors}", self.printed);
                }
            },
        }
    }
}

/// `cargo test` has to pass with nothing but Rust, a C compiler and git.
fn follow_pages(with_tools: bool) {
    let mut pages = pages();
    pages.retain(|(_, steps)| mentions(steps, &["python3 ", "\"python3", "curl "]) == with_tools);
    assert!(pages.iter().flat_map(|(_, steps)| steps).count() > 10);
    for (name, steps) in pages {
        println!("Following {name}");
        let mut reader = Reader::of(&steps);
        steps.iter().for_each(|step| reader.take(step));
    }
}

#[test]
fn the_pages_work() {
    follow_pages(false);
}

#[test]
#[ignore = "needs python3 and curl"]
fn the_pages_that_use_other_tools_work() {
    follow_pages(true);
}

#[test]
fn a_block_that_cannot_be_run_needs_a_mark_right_above_it() {
    for page in [
        "```toml\na = 1\n```",
        "    indented",
        "<!-- not run -->\n```sh\nls\n```",
        "<!-- flie: a -->\n```sh\nls\n```",
        "<!-- not run: old -->\n\nText.\n\n```js\n```",
        "<!-- not run: one -->\n```js\n```\n```js\n```",
    ] {
        assert!(steps_of(page).is_err(), "{page}");
    }
    assert!(steps_of("<!-- not run: needs Node -->\n```js\n```").unwrap().is_empty());
}
