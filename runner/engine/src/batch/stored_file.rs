//! Opens a file of the state directory for work that has no manifest.

use std::sync::Arc;

use docmuster_document::files;
use docmuster_document::format::{Document, ReadError, Reading};
use docmuster_document::model::Schema;

use super::start::RunError;
use crate::host::{CopyKind, Host, HostError, OpenError, Opening};
use crate::store::{InPlace, Journal};

fn reading_of(file: &InPlace) -> Result<Reading, OpenError> {
    let schema = file.schema.clone().map(Schema::from_spec).transpose();
    Ok(Reading {
        schema: schema.map_err(|_| HostError::DamagedHistory)?.map(Arc::new),
        fragment: Some(file.fragment.as_str().into()),
    })
}

pub(super) fn read_file(file: &InPlace) -> Result<Document, OpenError> {
    let bytes = files::read_bytes(&file.path).map_err(ReadError::from)?;
    Ok(Document::from_bytes(bytes, file.file_type, &reading_of(file)?)?)
}

/// Opens a document as the journal knows it.
pub(super) fn open_in_place(
    journal: &Arc<Journal>,
    number: usize,
    file: &InPlace,
) -> Result<Host, RunError> {
    let open = |reading: Reading| {
        let opening = Opening {
            number,
            journal,
            in_place: Some(&file.path),
            copy: CopyKind::Plain,
            file_type: file.file_type,
            reading: &reading,
            mission: &|_| (None, true),
        };
        opening.open(|| read_file(file))
    };
    reading_of(file).and_then(open).map_err(|error| RunError::Open(file.path.clone(), error))
}
