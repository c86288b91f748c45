//! The keys of a document with a `url`, and what its server says about it.

use std::sync::Arc;

use docmuster_document::format::Reading;
use docmuster_document::input::{Field, Problem, Table};

use super::model_keys::read_variable;
use super::{DocumentPlan, MissionPlan};
use crate::remote::{Address, BUILT_IN_SCHEMA, Protocol, RemoteDocument, RemoteError, Served};

const KEYS: [&str; 4] = ["name", "token_env", "unguarded", "protocol"];

/// For a document that has no `url`.
pub(super) fn reject_keys(table: &mut Table<'_>) {
    for (key, field) in KEYS.map(|key| (key, table.get(key))) {
        if let Some(field) = field.filter(|_| !table.has_slip_for(&["url"])) {
            field.reject::<()>(format!("`{key}` is given without `url`"), "it is for a server");
        }
    }
}

/// The entries with a `url` that have been read.
#[derive(Default)]
pub(super) struct Remotes<'a> {
    addresses: Vec<String>,
    /// The `url` of each document that may only be read, by the document's id.
    unwritable: Vec<(String, Field<'a>)>,
}

impl<'a> Remotes<'a> {
    pub(super) fn read(
        &mut self,
        id: &str,
        url: Field<'a>,
        table: &mut Table<'_>,
        reading: Option<Reading>,
    ) -> Option<Arc<RemoteDocument>> {
        let (is_unguarded, protocol) = (table.flag("unguarded", false), table.get("protocol"));
        let address = read_address(id, url, table)?;
        let protocol = protocol.map_or(Some(None), |it| read_protocol(it, &address).map(Some))?;
        if self.addresses.contains(&address.key()) {
            return url.reject(
                format!("another entry is the same document, `{}` on this server", address.name),
                "declare it once, and name that entry in each of its missions",
            );
        }
        self.addresses.push(address.key());
        let Reading { schema: own, fragment } = reading?;
        let discover = || Served::discover(&address, protocol);
        let served = url.inputs().recall(&format!("served {id}"), discover);
        let found = served.and_then(|served| Ok((served.schema()?, served)));
        let (theirs, served) = found.map_err(|error| url.report(outage(&address, &error))).ok()?;
        let schema = match (own, theirs) {
            (Some(own), Some(theirs)) if own.digest() != theirs.digest() => table.get("schema")?.reject(
                "this is not the schema that the server has for the document",
                "leave `schema` out, to use the server's",
            ),
            (None, None) => url.reject(
                format!("this {} server has no schema to discover", served.protocol),
                format!("name the editor's in `schema`, or write `schema = \"{BUILT_IN_SCHEMA}\"` for docmuster's own"),
            ),
            (own, theirs) => theirs.or(own),
        }?;
        if !served.is_guarded() && !is_unguarded {
            self.unwritable.push((id.to_owned(), url));
        }
        Some(RemoteDocument::new(address, served, schema, fragment).into())
    }

    /// Notes each mission that would write to a server without guards, unless that was asked for.
    pub(super) fn check_writers(&self, documents: &[DocumentPlan], missions: &[MissionPlan]) {
        for (id, url) in &self.unwritable {
            let writes = |mission: &&MissionPlan| {
                let document = documents.get(mission.document);
                mission.spec.may_edit()
                    && document.is_some_and(|it| it.id == *id && it.remote().is_some())
            };
            if let Some(mission) = missions.iter().find(writes) {
                url.reject::<()>(
                    format!("`{}` writes to a server that has no revision check and no receipts", mission.id),
                    "add docmuster's extension to a Hocuspocus server, or accept the risk with `unguarded = true`",
                );
            }
        }
    }
}

fn read_protocol(field: Field<'_>, address: &Address) -> Option<Protocol> {
    match field.choice()? {
        protocol if (protocol != Protocol::Docmuster) == address.is_websocket() => Some(protocol),
        protocol => field.reject(
            format!("the `url` is not that of a {protocol} server"),
            "docmuster's starts with http:// or https://, and the others' with ws:// or wss://",
        ),
    }
}

fn read_address(id: &str, url: Field<'_>, table: &mut Table<'_>) -> Option<Address> {
    let name = table.get("name").map_or(Some(id), Field::filled);
    let token_env = table.get("token_env").map(|field| read_variable(field, "token_env"));
    let token_env = token_env.map_or(Some(None), |read| read.map(Some));
    Address::new(url.filled()?, name?, token_env?).map_or_else(
        |mistake| {
            let help = "give only the server, as in \"http://127.0.0.1:4000\", and name the token's variable in `token_env`";
            // Not at its place, which would print a token that it holds.
            url.report_unplaced(Problem::new(format!("document `{id}`: {mistake}")).help(help));
            None
        },
        Some,
    )
}

fn outage(address: &Address, error: &RemoteError) -> Problem {
    let problem =
        Problem::new(format!("cannot open `{}` at {}: {error}", address.name, address.url()));
    Problem { is_outage: true, ..problem }
}
