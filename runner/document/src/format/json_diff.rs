use serde_json::Value;

use super::unified_diff;

/// A unified diff of two values' outlines.
pub fn json_diff(old: &Value, new: &Value) -> String {
    unified_diff(&outline(old, new), &outline(new, new))
}

/// A value as one line for each leaf, and for each line of a text, so that a diff is easy to read.
/// Keys come in the order that `model` has them.
fn outline(value: &Value, model: &Value) -> String {
    fn add(out: &mut String, name: &str, value: &Value, model: &Value) {
        match value {
            Value::Object(fields) => {
                let known = model
                    .as_object()
                    .into_iter()
                    .flatten()
                    .filter_map(|(key, _)| fields.get_key_value(key));
                for (key, value) in
                    known.chain(fields.iter().filter(|(key, _)| model.get(key).is_none()))
                {
                    add(out, format!("{name}.{key}").trim_start_matches('.'), value, &model[key]);
                }
            }
            Value::Array(items) if items.iter().any(Value::is_object) => {
                for (index, item) in items.iter().enumerate() {
                    add(out, &format!("{name}[{index}]"), item, &model[index]);
                }
            }
            Value::Array(lines) if name.ends_with("markdown") => {
                out.extend(
                    lines
                        .iter()
                        .filter_map(Value::as_str)
                        .flat_map(|line| [name, " | ", line, "\n"]),
                );
            }
            Value::String(text) if text.contains('\n') => {
                out.extend(text.lines().flat_map(|line| [name, " | ", line, "\n"]));
            }
            _ => out.push_str(&format!("{name}: {value}\n")),
        }
    }
    let mut out = String::new();
    add(&mut out, "", value, model);
    out
}
