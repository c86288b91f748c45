use docmuster_document::input::{Field, Table};

/// How many of something there may be.
#[derive(Clone, Copy)]
pub(crate) struct Bounds {
    pub min: usize,
    pub max: usize,
}

/// A count, and the bound that it missed.
pub(crate) struct Missed {
    pub count: usize,
    pub bound: usize,
    /// Such as "at least 2".
    pub wanted: String,
}

impl Bounds {
    pub(crate) const SOME: Self = Self { min: 1, max: usize::MAX };

    /// Reads `count`, or `min` and `max`. Without a default, one of them must be there.
    pub(crate) fn read(table: &mut Table<'_>, default: Option<Self>) -> Option<Self> {
        let (count, min, max) = (table.get("count"), table.get("min"), table.get("max"));
        let number = |field: Option<Field<'_>>, default| field.map_or(Some(default), Field::count);
        match (count, min.or(max)) {
            (Some(count), None) => count.count().map(|count| Self { min: count, max: count }),
            (Some(_), Some(other)) => {
                other.reject("`count` is given with `min` or `max`", "keep one or the other")
            }
            (None, None) if default.is_some() || table.has_slip_for(&["count", "min", "max"]) => {
                default
            }
            (None, None) => {
                table.field().reject("the count has no bound", "add `count`, `min` or `max`")
            }
            (None, Some(field)) => match (number(min, 0), number(max, usize::MAX)) {
                (Some(min), Some(max)) if min > max => {
                    field.reject("`min` is above `max`", "no document could pass")
                }
                (Some(0), Some(usize::MAX)) => {
                    field.reject("the count has no bound", "raise `min`, or add `max`")
                }
                (min, max) => Some(Self { min: min?, max: max? }),
            },
        }
    }

    pub(crate) fn check(self, count: usize) -> Result<(), Missed> {
        let (bound, word) = match count {
            _ if count < self.min => (self.min, "at least "),
            _ if count > self.max => (self.max, "at most "),
            _ => return Ok(()),
        };
        let word = if self.min == self.max { "" } else { word };
        Err(Missed { count, bound, wanted: format!("{word}{bound}") })
    }
}
