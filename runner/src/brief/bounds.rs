use crate::input::{Field, Table};

/// How many of something there may be.
#[derive(Clone, Copy)]
pub struct Bounds {
    pub min: usize,
    pub max: usize,
}

/// The bound that a count missed.
pub struct Missed {
    pub bound: usize,
    /// Such as "at least 2".
    pub wanted: String,
}

impl Bounds {
    /// Reads `count`, or `min` and `max`. One of them must be there.
    pub fn read(table: &mut Table<'_>) -> Option<Self> {
        let (count, min, max) = (table.get("count"), table.get("min"), table.get("max"));
        let number = |field: Option<Field<'_>>, default| field.map_or(Some(default), Field::count);
        match (count, min.or(max)) {
            (Some(count), None) => count.count().map(|count| Self { min: count, max: count }),
            (Some(_), Some(other)) => {
                other.reject("`count` is given with `min` or `max`", "keep one or the other")
            }
            (None, None) if table.has_slip_for(&["count", "min", "max"]) => None,
            (None, None) => {
                table.field().reject("the count has no bound", "add `count`, `min` or `max`")
            }
            (None, Some(field)) => match (number(min, 0), number(max, usize::MAX)) {
                (Some(min), Some(max)) if min > max => {
                    field.reject("`min` is above `max`", "no document could pass")
                }
                (min, max) => Some(Self { min: min?, max: max? }),
            },
        }
    }

    pub fn check(self, count: usize) -> Result<(), Missed> {
        let (bound, word) = match count {
            _ if count < self.min => (self.min, "at least "),
            _ if count > self.max => (self.max, "at most "),
            _ => return Ok(()),
        };
        let word = if self.min == self.max { "" } else { word };
        Err(Missed { bound, wanted: format!("{word}{bound}") })
    }
}
