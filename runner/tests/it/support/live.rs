//! A document with its Y.Doc, and a second replica that takes the updates as a server does.

use docmuster_document::edit::{Refusal, change_for};
use docmuster_document::format::{Document, FileType};
use docmuster_document::input::{Reader, Syntax};
use docmuster_document::model::Change;
use docmuster_document::replica::Replica;
use docmuster_engine::protocol::Decision;
use serde_json::{Value, json};

pub(crate) fn document(text: &str) -> Document {
    Document::parse(text.to_owned(), FileType::Markdown, &Default::default()).unwrap()
}

pub(crate) fn decision(value: &Value) -> Decision {
    let reader = Reader::new("decision", &value.to_string(), Syntax::Json).unwrap();
    reader.finish(Decision::read(reader.root("decision"), None)).unwrap()
}

pub(crate) struct Live {
    pub document: Document,
    writer: Replica,
    reader: Replica,
}

impl Live {
    pub(crate) fn new(text: &str) -> Self {
        Self::of(document(text))
    }

    pub(crate) fn of(document: Document) -> Self {
        let (writer, state) = document.to_replica(1).unwrap();
        let reader = Replica::load(&state, 2, "default", document.schema().clone()).unwrap();
        Self { document, writer, reader }
    }

    /// Applies one edit or a list of them.
    pub(crate) fn edit(&mut self, edits: &Value) -> Result<(), Refusal> {
        let edits = if edits.is_array() { edits.clone() } else { json!([edits]) };
        let change = change_for(
            &self.document,
            decision(&json!({ "action": "edit", "edits": edits })).edits(),
        )?;
        self.document.apply(&change)?;
        self.publish(&change);
        Ok(())
    }

    pub(crate) fn restore(&mut self, earlier: Document) {
        self.publish(&Change::between(self.document.tree(), earlier.tree()));
        self.document = earlier;
    }

    fn publish(&mut self, change: &Change) {
        let update = self.writer.apply(change).unwrap();
        self.reader.remember(&self.reader.tree().unwrap());
        self.reader.take(&update).unwrap();
    }

    /// The saved file, if both it and the replica hold the document's tree.
    pub(crate) fn saved(&self) -> Result<String, String> {
        if self.reader.tree().unwrap() != *self.document.tree() {
            return Err("the replica differs from the tree".to_owned());
        }
        let bytes = self.document.to_bytes(self.document.file_type());
        bytes
            .map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
            .map_err(|error| format!("{error}\n{:?}", self.document.text()))
    }
}

/// Each source, edited, saves as expected. That holds with CRLF too, and undoing gives the source.
#[track_caller]
pub(crate) fn check<const N: usize>(cases: [(&str, Value, &str); N]) {
    let mut wrong = Vec::new();
    for (source, edit, expected) in cases {
        for newline in ["\n", "\r\n"].into_iter().take(1 + usize::from(source.contains('\n'))) {
            let mut live = Live::new(&source.replace('\n', newline));
            let original = live.document.clone();
            let saved =
                live.edit(&edit).map_err(|refusal| refusal.to_string()).and_then(|()| live.saved());
            if saved != Ok(expected.replace('\n', newline)) {
                wrong.push(format!(
                    "{source:?} with {edit}\n  gave {saved:?}\n  not     {expected:?}"
                ));
            }
            live.restore(original);
            assert_eq!(live.saved(), Ok(source.replace('\n', newline)));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[track_caller]
pub(crate) fn refusal(source: &str, edit: Value) -> String {
    let mut live = Live::new(source);
    let refusal = live.edit(&edit).unwrap_err().to_string();
    assert_eq!(live.saved().unwrap(), source);
    refusal
}
