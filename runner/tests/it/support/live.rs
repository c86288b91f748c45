//! A document with its Y.Doc, and a second replica that only receives the updates.

use docmuster::edit::{Refusal, change_for};
use docmuster::format::Document;
use docmuster::input::{Reader, Syntax};
use docmuster::model::{Change, Schema};
use docmuster::protocol::Decision;
use docmuster::replica::Replica;
use serde_json::{Value, json};

pub fn document(text: &str) -> Document {
    Document::from_markdown(text.to_owned()).unwrap()
}

pub fn decision(value: &Value) -> Decision {
    let reader = Reader::new("decision", &value.to_string(), Syntax::Json).unwrap();
    reader.finish(Decision::read(reader.root("decision"), None)).unwrap()
}

pub struct Live {
    pub document: Document,
    writer: Replica,
    reader: Replica,
}

impl Live {
    pub fn new(text: &str) -> Self {
        let mut live =
            Self { document: document(text), writer: Replica::new(1), reader: Replica::new(2) };
        live.publish(&Change::between(document("").tree(), live.document.tree()));
        live
    }

    /// Applies one edit or a list of them.
    pub fn edit(&mut self, edits: &Value) -> Result<(), Refusal> {
        let edits = if edits.is_array() { edits.clone() } else { json!([edits]) };
        let Decision::Edit { edits, .. } = decision(&json!({ "action": "edit", "edits": edits }))
        else {
            unreachable!()
        };
        let change = change_for(&self.document, &edits)?;
        self.document.apply(&change)?;
        self.publish(&change);
        Ok(())
    }

    pub fn restore(&mut self, earlier: Document) {
        self.publish(&Change::between(self.document.tree(), earlier.tree()));
        self.document = earlier;
    }

    fn publish(&mut self, change: &Change) {
        let update = self.writer.apply(change).unwrap();
        self.reader.receive(&update).unwrap();
    }

    /// The saved file, if both it and the replica hold the document's tree.
    pub fn saved(&self) -> Result<String, String> {
        if self.reader.tree(Schema::markdown()).unwrap() != *self.document.tree() {
            return Err("the replica differs from the tree".to_owned());
        }
        let text = self.document.checked_text();
        text.map(Into::into).map_err(|error| format!("{error}\n{:?}", self.document.text()))
    }
}
