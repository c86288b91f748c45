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
        let Some(file) = table.get("file") else {
            return Brief::read(table, schema).map(Arc::new);
        };
        if let Some(inline) = table.get("objective").or(table.get("requirements")) {
            return inline
                .reject("this brief is both in a `file` and inline", "keep one of the two");
        }
        let path = loading.path(file)?;
        loading.paths.reads(&path, "a brief");
        file.adopt(Brief::load(&path, schema)).map(Arc::new)
    })
}
