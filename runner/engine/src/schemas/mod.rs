//! JSON Schemas of the files that users write and read, for their editors and programs.
//!
//! They tell keys and types. The readers, which know more, have the last word.

pub mod parts;
mod read;
mod written;

use docmuster_document::names::named;
use serde_json::{Value, json};

use self::parts::{object, text, version};
use self::read::{brief_keys, decision, manifest, profile_keys};
use self::written::{report, request};

named! {
    pub enum SchemaName {
        Manifest = "manifest",
        Brief = "brief",
        Profile = "profile",
        Report = "report",
        Request = "request",
        Decision = "decision",
    }
}

impl SchemaName {
    pub fn schema(self) -> Value {
        let body = match self {
            Self::Manifest => manifest(),
            Self::Brief => object(
                [vec![("$schema", text()), ("version!", version())], brief_keys("requirements!")]
                    .concat(),
            ),
            Self::Profile => {
                object([vec![("version", version()), ("id", text())], profile_keys()].concat())
            }
            Self::Report => report(),
            Self::Request => request(),
            Self::Decision => decision(),
        };
        let head = json!({ "$schema": "http://json-schema.org/draft-07/schema#", "title": format!("docmuster {self}") });
        [head, body].into_iter().filter_map(|part| part.as_object().cloned()).flatten().collect()
    }
}
