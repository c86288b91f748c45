//! Files that look like documents, and that a folder or a glob passes over because of their type.

use std::path::Path;

/// Pictures and source code are left out, since nobody expects them to be checked.
const EXTENSIONS: [&str; 28] = [
    "adoc", "asciidoc", "dita", "doc", "docx", "htm", "html", "ipynb", "livemd", "markdoc", "mdc",
    "mdoc", "mdown", "mdwn", "mdx", "mkd", "mkdn", "odt", "org", "pod", "qmd", "rdoc", "rmd",
    "rst", "tex", "textile", "txt", "typ",
];

/// The extension in lower case, if it is that of a document which is not Markdown.
pub fn other_document_extension(file: &Path) -> Option<&'static str> {
    let extension = file.extension()?;
    EXTENSIONS.into_iter().find(|known| extension.eq_ignore_ascii_case(known))
}
