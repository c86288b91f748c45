//! The keys of a document with a `url`, and what its server says about it.

use std::sync::Arc;

use super::model_keys::read_variable;
use crate::format::Reading;
use crate::input::{Field, Problem, Table};
use crate::remote::{Address, RemoteDocument, RemoteError, Served};

const KEYS: [&str; 3] = ["name", "token_env", "unguarded"];

/// For a document that has no `url`.
pub fn reject_keys(table: &mut Table<'_>) {
    for (key, field) in KEYS.map(|key| (key, table.get(key))) {
        if let Some(field) = field.filter(|_| !table.has_slip_for(&["url"])) {
            field.reject::<()>(format!("`{key}` is given without `url`"), "it is for a server");
        }
    }
}

/// `earlier` are the addresses of the entries before this one.
pub fn read(
    id: &str,
    url: Field<'_>,
    table: &mut Table<'_>,
    reading: Option<Reading>,
    earlier: &mut Vec<String>,
) -> Option<Arc<RemoteDocument>> {
    table.flag("unguarded", false);
    let address = read_address(id, url, table)?;
    if earlier.contains(&address.key()) {
        return url.reject(
            format!("another entry is the same document, `{}` on this server", address.name),
            "declare it once, and name that entry in each of its missions",
        );
    }
    earlier.push(address.key());
    let mut reading = reading?;
    let served = url.inputs().recall(&format!("served {id}"), || Served::discover(&address));
    let found = served.and_then(|served| Ok((served.schema()?, served)));
    let (schema, served) = found.map_err(|error| url.report(outage(&address, &error))).ok()?;
    if let (Some(own), Some(theirs)) = (&reading.schema, &schema)
        && own.digest() != theirs.digest()
    {
        return table.get("schema")?.reject(
            "this is not the schema that the server has for the document",
            "leave `schema` out, to use the server's",
        );
    }
    let schema = schema.or(reading.schema);
    reading.schema = schema.filter(|schema| !Arc::ptr_eq(schema, served.file_type.schema()));
    Some(RemoteDocument { address, served, reading }.into())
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
