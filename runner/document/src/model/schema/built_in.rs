//! The schemas that documents have by their file type.

use std::sync::{Arc, LazyLock};

use serde_json::{Value, json};

use super::Schema;

impl Schema {
    /// It admits all that Markdown can say, under Tiptap's names.
    pub fn markdown() -> &'static Arc<Self> {
        static SCHEMA: LazyLock<Arc<Schema>> = LazyLock::new(|| built_in(markdown()));
        &SCHEMA
    }

    /// One paragraph for each line.
    pub fn plain_text() -> &'static Arc<Self> {
        static SCHEMA: LazyLock<Arc<Schema>> = LazyLock::new(|| {
            let nodes = json!({ "doc": { "content": "paragraph*" }, "paragraph": { "content": "text*" }, "text": {} });
            built_in(json!({ "topNode": "doc", "nodes": nodes, "marks": {} }))
        });
        &SCHEMA
    }
}

fn built_in(spec: Value) -> Arc<Schema> {
    Arc::new(Schema::from_spec(spec).expect("a built-in schema is valid"))
}

fn markdown() -> Value {
    let text = || json!({ "default": null, "validate": "string|null" });
    let one = || json!({ "default": 1, "validate": "number" });
    let cell = || json!({ "content": "block+", "attrs": { "align": text() } });
    let inline = |attrs: Value| json!({ "group": "inline", "inline": true, "attrs": attrs });
    json!({
        "topNode": "doc",
        "nodes": {
            "doc": { "content": "block*", "attrs": { "frontMatter": text() } },
            "paragraph": { "group": "block", "content": "inline*" },
            "heading": { "group": "block", "content": "inline*", "attrs": { "level": one() } },
            "bulletList": { "group": "block", "content": "listItem+" },
            "orderedList": { "group": "block", "content": "listItem+", "attrs": { "start": one() } },
            "listItem": { "content": "block*", "attrs": { "checked": { "default": null, "validate": "boolean|null" } } },
            "blockquote": { "group": "block", "content": "block*" },
            "codeBlock": {
                "group": "block", "content": "text*", "marks": "", "code": true,
                "attrs": { "language": text(), "meta": text() },
            },
            "table": { "group": "block", "content": "tableRow+" },
            "tableRow": { "content": "(tableHeader | tableCell)+" },
            "tableHeader": cell(),
            "tableCell": cell(),
            "horizontalRule": { "group": "block" },
            "htmlBlock": { "group": "block", "attrs": { "source": text() } },
            "footnoteDefinition": { "group": "block", "content": "block*", "attrs": { "label": text() } },
            "text": { "group": "inline" },
            "image": inline(json!({ "src": text(), "alt": text(), "title": text() })),
            "hardBreak": inline(json!({})),
            "htmlInline": inline(json!({ "source": text() })),
            "footnoteReference": inline(json!({ "label": text() })),
        },
        "marks": {
            "link": { "attrs": { "href": { "validate": "string" }, "title": text() } },
            "bold": {}, "italic": {}, "strike": {}, "code": {},
        },
    })
}
