//! Writes the types that the browser workspace shares with the server, and keeps them true.

use std::collections::BTreeMap;
use std::fmt::Write;

use docmuster_document::names::Named;
use docmuster_document::replica::{Author, FRONT_MATTER, Shelf};
use docmuster_engine::host::ShownProposal;
use docmuster_engine::protocol::Thread;
use ts_rs::{Config, TS, TypeVisitor};

use super::catalog::Tool;
use super::error::Refusal;
use super::invitations::Guest;
use super::presence::BotPresence;
use super::reading::{Checked, SchemaView};
use super::room::News;
use super::tasks::{TaskRequest, TaskView};
use super::workspace::{Overview, Workspace};

struct Declarations(Config, BTreeMap<String, String>);

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        if T::output_path().is_some() && !self.1.contains_key(&T::ident(&self.0)) {
            let text = format!("{}export {}", T::docs().unwrap_or_default(), T::decl(&self.0));
            self.1.insert(T::ident(&self.0), text);
            T::visit_dependencies(self);
        }
    }
}

#[test]
fn the_editor_has_the_servers_types() {
    let mut found = Declarations(Config::new().with_large_int("number"), BTreeMap::new());
    <(Overview, Workspace, SchemaView, TaskRequest, TaskView, News, Refusal)>::visit_generics(
        &mut found,
    );
    <(ShownProposal, Thread, Checked, Author, BotPresence, Tool, Guest)>::visit_generics(
        &mut found,
    );
    let mut text =
        "// Generated from the Rust definitions: DOCMUSTER_BLESS=1 cargo test --lib --features typescript typescript\n"
            .to_owned();
    for line in found.1.values().flat_map(|declaration| [""].into_iter().chain(declaration.lines()))
    {
        writeln!(text, "{}", line.trim_end()).unwrap();
    }
    let shelf = |name: &str| format!("{}: {name:?}", name.rsplit('.').next().unwrap());
    let shelves: Vec<String> = Shelf::names().map(shelf).collect();
    writeln!(text, "\nexport const SHELVES = {{ {} }} as const;", shelves.join(", ")).unwrap();
    writeln!(text, "\nexport const FRONT_MATTER = {FRONT_MATTER:?};").unwrap();
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../web/src/protocol.ts");
    if std::env::var_os("DOCMUSTER_BLESS").is_some() {
        std::fs::write(path, &text).unwrap();
    }
    assert!(
        std::fs::read_to_string(path).unwrap() == text,
        "{path} is outdated; its first line says how to write it"
    );
}
