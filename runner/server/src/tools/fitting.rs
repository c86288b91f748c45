//! Keeps an answer within the `max_bytes` that its request gives, and says what is left out.

use serde_json::{Map, Value, json};

use crate::CallError;
use crate::arguments::read_arguments;
use crate::catalog::Tool;

/// Less would leave no space beside the notes on what is left out.
pub(crate) const LEAST_BYTES: usize = 2000;

/// Kept free for `more` and `next`, which are written last.
pub(crate) const BYTES_FOR_NOTES: usize = 600;

/// The length of a value as JSON.
pub(crate) fn json_size(value: &Value) -> usize {
    value.to_string().len()
}

/// How many of `items`, from the first, a JSON list of `bytes` can hold.
pub(crate) fn count_within(items: &[Value], bytes: usize) -> usize {
    let totals = items.iter().scan(0, |total, item| {
        *total += json_size(item) + ",".len();
        Some(*total)
    });
    totals.take_while(|&total| total <= bytes).count()
}

/// How much of its answer a request wants.
pub(crate) struct Window {
    tool: Tool,
    max_bytes: Option<usize>,
    /// The entries of a list that are passed over.
    from: usize,
    /// The arguments that `next` repeats, so that it is a whole request.
    repeated: Map<String, Value>,
}

impl Window {
    /// Takes its own keys out of the arguments.
    pub(crate) fn take(tool: Tool, arguments: &mut Map<String, Value>) -> Result<Self, CallError> {
        let mut repeated = Map::new();
        if tool == Tool::ReadDocument || tool.listed().is_some() {
            repeated.clone_from(arguments);
            repeated.shift_remove("profile");
        }
        let keys: &[&str] =
            if tool.listed().is_some() { &["max_bytes", "from"] } else { &["max_bytes"] };
        let own: Value = keys.iter().filter_map(|key| arguments.shift_remove_entry(*key)).collect();
        let (max_bytes, from) = read_arguments(&own, |table| {
            let max_bytes =
                table.get("max_bytes").and_then(|it| it.number(LEAST_BYTES, usize::MAX));
            let from = table.get("from").and_then(|it| it.count());
            Some((max_bytes, from.unwrap_or(0)))
        })?;
        let repeated_size = json_size(&json!(repeated));
        if max_bytes.is_some_and(|max_bytes| repeated_size > max_bytes / 2) {
            return Err(CallError::BadRequest(format!(
                "the arguments have {repeated_size} bytes, which leaves too little for the answer; \
                 shorten them, or raise `max_bytes`"
            )));
        }
        Ok(Self { tool, max_bytes, from, repeated })
    }

    /// What the tool may fill, given that `next` will repeat the arguments.
    pub(crate) fn bytes_for_tool(&self) -> Option<usize> {
        Some(self.max_bytes?.saturating_sub(json_size(&json!(self.repeated))))
    }

    pub(crate) fn fit(self, mut answer: Value) -> Value {
        if let Some(list) = self.tool.listed() {
            self.keep_one_page(&mut answer, list);
        }
        if let Some(Value::Object(next)) = answer.get_mut("next") {
            *next = self.repeated.into_iter().chain(std::mem::take(next)).collect();
        }
        let Some(max_bytes) = self.max_bytes else { return answer };
        let whole_size = json_size(&answer);
        if whole_size <= max_bytes {
            return answer;
        }
        let advice = match self.tool {
            Tool::Verify => {
                drop_met_requirements(&mut answer);
                "Requirements that are met are left out. Mend these findings and verify again."
            }
            Tool::ReadChanges => "These changes are not given again: call read_document.",
            tool if tool.only_reads() => "A larger `max_bytes` gives the rest.",
            _ => "Only the answer is cut: `result` says what was done.",
        };
        shortened(&answer, max_bytes, &format!("The whole answer has {whole_size} bytes. {advice}"))
    }

    fn keep_one_page(&self, answer: &mut Value, list: &str) {
        let Value::Array(mut entries) = answer[list].take() else { return };
        let total = entries.len();
        entries.drain(..self.from.min(total));
        if let Some(bytes) = self.bytes_for_tool() {
            let free = bytes.saturating_sub(json_size(answer) + BYTES_FOR_NOTES);
            // One entry at least, or the next page would be this one again.
            entries.truncate(count_within(&entries, free).max(1));
        }
        let end = self.from.saturating_add(entries.len());
        answer[list] = entries.into();
        if end < total {
            answer["more"] = json!(format!(
                "This is not all: {} more follow. Call {} with the arguments in `next`.",
                total - end,
                self.tool
            ));
            answer["next"] = json!({ "from": end });
        }
    }
}

/// Otherwise many that are met could crowd out one that is not. `spots` has an entry for each.
fn drop_met_requirements(answer: &mut Value) {
    let requirements = answer["verification"]["requirements"].take();
    let spots = answer["spots"].take();
    let (Value::Array(requirements), Value::Array(spots)) = (requirements, spots) else { return };
    let is_met = |verdict: &Value| verdict["status"] == "pass" && verdict["findings"] == json!([]);
    let (requirements, spots): (Vec<_>, Vec<_>) =
        requirements.into_iter().zip(spots).filter(|(verdict, _)| !is_met(verdict)).unzip();
    answer["verification"]["requirements"] = requirements.into();
    answer["spots"] = spots.into();
}

/// Cuts the lists and texts of an answer as little as will do, and says so in the key `cut`.
pub(crate) fn shortened(answer: &Value, max_bytes: usize, advice: &str) -> Value {
    let noted = |mut short: Value| {
        short["cut"] = json!(format!("Long lists and texts are cut short here. {advice}"));
        short
    };
    // A binary search, which settles one bit of the count at a time.
    let mut items = 0;
    for step in (0..=max_bytes.ilog2()).rev().map(|bit| 1 << bit) {
        if json_size(&noted(clipped(answer, items + step))) <= max_bytes {
            items += step;
        }
    }
    noted(clipped(answer, items))
}

/// A copy whose lists have at most so many items, and whose texts are cut in proportion.
fn clipped(value: &Value, items: usize) -> Value {
    const TEXT_BYTES_PER_ITEM: usize = 100;
    // Half of a path, or of an object of our own, would mislead. None is longer than these.
    const LONGEST_PATH: usize = 100;
    const MOST_OWN_KEYS: usize = 16;
    match value {
        Value::String(text) => {
            let end = text.floor_char_boundary(items.max(2).saturating_mul(TEXT_BYTES_PER_ITEM));
            match text.len() - end {
                0 => value.clone(),
                rest => json!(format!("{}… [{rest} more bytes]", &text[..end])),
            }
        }
        Value::Array(list) => {
            let is_path = list.first().is_some_and(Value::is_number);
            let kept = if is_path { items.max(LONGEST_PATH) } else { items };
            list.iter().take(kept).map(|item| clipped(item, items)).collect()
        }
        Value::Object(entries) => {
            let kept = entries.iter().take(items.max(MOST_OWN_KEYS));
            // With no items at all, only the plain values are left, and those always fit.
            let kept = kept.filter(|(_, entry)| items > 0 || !entry.is_object());
            kept.map(|(key, entry)| (key.clone(), clipped(entry, items))).collect()
        }
        _ => value.clone(),
    }
}
