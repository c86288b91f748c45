use std::io::{self, Write};
use std::path::Path;

use docmuster_document::files::Fence;
use docmuster_document::format::{Document, FileType, Reading, load_schema};
use docmuster_document::input::{Problem, Problems};
use docmuster_document::model::{Attrs, Node};
use docmuster_document::names::quoted;
use docmuster_engine::report::{Inert, inert_source};

use super::args::{ReadingArgs, ShowFormat};
use super::exit::{Exit, Failure};
use super::output;

pub(super) fn open(path: &Path, args: &ReadingArgs) -> Result<Document, Failure> {
    let reading = Reading {
        schema: args
            .schema
            .as_deref()
            .map(|path| load_schema(path, &Default::default()))
            .transpose()?,
        fragment: args.fragment.as_deref().map(Into::into),
    };
    Document::open(path, &reading, &Fence::default()).map_err(|error| {
        let problem = Problem::new(format!("cannot read `{}`: {error}", path.display()));
        let is_a_document = path.is_file() && FileType::of(path).is_some();
        if is_a_document { Failure::NotDone(problem) } else { Problems::from(problem).into() }
    })
}

pub(super) fn show(
    path: &Path,
    format: ShowFormat,
    reading: &ReadingArgs,
) -> Result<Exit, Failure> {
    let document = open(path, reading)?;
    output::print(|out| match format {
        ShowFormat::Outline => outline(&document, out),
        ShowFormat::Json => {
            serde_json::to_writer_pretty(&mut *out, document.tree())?;
            writeln!(out)
        }
        ShowFormat::Markdown if io::IsTerminal::is_terminal(&io::stdout()) => {
            out.write_all(inert_source(&document.markdown()).as_bytes())
        }
        ShowFormat::Markdown if matches!(document.file_type(), FileType::Json | FileType::Yjs) => {
            out.write_all(document.markdown().as_bytes())
        }
        ShowFormat::Markdown => out.write_all(document.text().as_bytes()),
    })?;
    Ok(Exit::Passed)
}

fn outline(document: &Document, out: &mut impl Write) -> io::Result<()> {
    let mut rows: Vec<(String, usize, &Node)> = Vec::new();
    document.tree().walk(&mut Vec::new(), &mut |path, node| {
        rows.push((format!("{path:?}"), path.len(), node))
    });
    let width = rows.iter().map(|(path, ..)| path.len()).max().unwrap_or(0);
    for (path, depth, node) in rows {
        let attrs = node.attrs.iter().map(|(name, value)| match value.as_str() {
            _ if name == Attrs::FRONT_MATTER => " with front matter".to_owned(),
            Some(text) => format!(" {name}={}", quoted(text)),
            None => format!(" {name}={value}"),
        });
        let text = node.inline().map(|inline| format!(" {}", quoted(&inline.plain())));
        let details: String = attrs.chain(text).collect();
        writeln!(
            out,
            "{path:width$}  {:indent$}{}{}",
            "",
            node.kind,
            Inert(&details),
            indent = 2 * depth
        )?;
    }
    Ok(())
}
