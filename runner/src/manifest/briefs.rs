//! `[[briefs]]`.

use std::sync::Arc;

use super::catalog::Catalog;
use super::load::Loading;
use crate::brief::Brief;
use crate::input::Field;
use crate::model::Schema;

pub fn read(list: Option<Field<'_>>, loading: &mut Loading<'_>) -> Catalog<Arc<Brief>> {
    let schema = Schema::markdown();
    Catalog::read("brief", list, |_, table| {
        let brief = match table.get("file") {
            None => Brief::read(table, schema, loading.folder)?,
            Some(file) => {
                let inline = ["objective", "requirements", "sidecar", "when", "unless"]
                    .map(|key| table.get(key));
                if let Some(inline) = inline.into_iter().flatten().next() {
                    return inline.reject(
                        "this brief is both in a `file` and inline",
                        "keep one of the two",
                    );
                }
                file.adopt(Brief::load(&loading.path(file)?, schema))?
            }
        };
        brief.files().iter().for_each(|file| loading.paths.reads(file, "part of a brief"));
        Some(Arc::new(brief))
    })
}
