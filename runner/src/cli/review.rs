//! `review list`, `review accept` and `review reject`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use docmuster_document::files::{RealPaths, shown};
use docmuster_engine::batch;
use docmuster_engine::batch::{Answer, Pending};
use docmuster_engine::protocol::{Proposal, Thread};
use docmuster_engine::report::{Inert, write_diff};
use docmuster_engine::store::{InPlace, Store};
use serde_json::{Value, json};

use super::args::{ListFormat, ReviewCommand, StateArgs};
use super::exit::{Exit, Failure};
use super::output::{self, say};
use super::session::{block_on, note};

pub(super) fn review(
    command: &ReviewCommand,
    format: ListFormat,
    state: &StateArgs,
) -> Result<Exit, Failure> {
    match command {
        ReviewCommand::List { document, comments } => {
            list(document.as_deref(), *comments, format, state)
        }
        ReviewCommand::Accept { ids } => answer(ids, true, format, state),
        ReviewCommand::Reject { ids } => answer(ids, false, format, state),
    }
}

fn gather(
    store: Option<&Store>,
    only: Option<&Path>,
    state: &StateArgs,
) -> Result<Vec<(InPlace, Pending)>, Failure> {
    let Some(store) = store else { return Ok(Vec::new()) };
    let mut found = Vec::new();
    for document in store.awaiting_review()? {
        if only.is_some_and(|path| path != document.file.path) {
            continue;
        }
        match batch::pending(store, &document) {
            Ok(pending) => found.push((document.file, pending)),
            Err(error) if only.is_some() => return Err(state.failure(error)),
            // It may be on another branch for now, which must not hold up the others.
            Err(error) => note(&format!("Left out: {}", Inert(&error.to_string()))),
        }
    }
    Ok(found)
}

fn real_path(path: &Path) -> Result<PathBuf, Failure> {
    let file = std::path::absolute(path).ok().filter(|path| path.is_file());
    file.map(|path| RealPaths::default().of(&path)).ok_or_else(|| {
        let message = format!("there is no file `{}`", path.display());
        Failure::bad_input(message, "name a document, or leave it out to see all")
    })
}

fn list(
    only: Option<&Path>,
    with_comments: bool,
    format: ListFormat,
    state: &StateArgs,
) -> Result<Exit, Failure> {
    let only = only.map(real_path).transpose()?;
    let found = gather(state.store()?.as_ref(), only.as_deref(), state)?;
    if let ListFormat::Json = format {
        return output::print_json_list(found.iter().flat_map(|(file, pending)| {
            let threads = pending.threads.iter().filter(move |_| with_comments);
            let proposals = pending.proposals.iter().map(|it| item("proposal", file, json!(it)));
            proposals.chain(threads.map(|it| item("thread", file, json!(it))))
        }));
    }
    if found.iter().all(|(_, it)| it.proposals.is_empty() && it.threads.is_empty()) {
        note("There is nothing to review");
    }
    output::print_styled(|out| {
        found.iter().try_for_each(|(file, Pending { proposals, threads })| {
            let name = shown(&file.path);
            proposals.iter().try_for_each(|proposal| write_proposal(&name, proposal, out))?;
            threads.iter().try_for_each(|thread| write_thread(&name, thread, out))
        })
    })?;
    Ok(Exit::Passed)
}

fn item(kind: &str, file: &InPlace, mut fields: Value) -> Value {
    (fields["kind"], fields["document"]) = (kind.into(), shown(&file.path).into());
    fields
}

fn place(file: &str, path: Option<&Vec<usize>>, is_outdated: bool) -> String {
    let path = path.filter(|path| !path.is_empty()).map(|path| format!(" {path:?}"));
    let outdated = if is_outdated { " (outdated)" } else { "" };
    format!("{}{}{outdated}", Inert(file), path.unwrap_or_default())
}

fn write_proposal(file: &str, proposal: &Proposal, out: &mut Vec<u8>) -> io::Result<()> {
    let Proposal { id, author, key, message, path, diff, outdated, .. } = proposal;
    let place = place(file, path.as_ref(), *outdated);
    writeln!(out, "{}  {place}, by {} in {}", Inert(id), Inert(author), Inert(key))?;
    for line in message.iter().flat_map(|message| message.lines()) {
        writeln!(out, "  {}", Inert(line))?;
    }
    write_diff(diff, usize::MAX, out)?;
    writeln!(out)
}

fn write_thread(file: &str, thread: &Thread, out: &mut Vec<u8>) -> io::Result<()> {
    writeln!(out, "{}  {}", Inert(&thread.id), place(file, thread.path.as_ref(), thread.outdated))?;
    for line in thread.quote.lines() {
        writeln!(out, "  > {}", Inert(line))?;
    }
    for message in &thread.messages {
        for line in format!("{}: {}", message.author, message.text).lines() {
            writeln!(out, "  {}", Inert(line))?;
        }
    }
    writeln!(out)
}

fn answer(
    ids: &[String],
    accepts: bool,
    format: ListFormat,
    state: &StateArgs,
) -> Result<Exit, Failure> {
    let store = state.store()?;
    let found = gather(store.as_ref(), None, state)?;
    let mut chosen = Vec::new();
    for (_, id) in ids.iter().enumerate().filter(|(at, id)| !ids[..*at].contains(id)) {
        let home = found.iter().find(|(_, it)| it.proposals.iter().any(|it| it.id == *id));
        let Some((store, (file, _))) = store.as_ref().zip(home) else {
            let message = format!("there is no pending proposal `{id}`");
            let help = format!("`{}` shows those that there are", state.command("review list"));
            return Err(Failure::bad_input(message, help));
        };
        chosen.push((store, file, id));
    }
    let person = std::env::var("USER").unwrap_or_else(|_| "user".to_owned());
    let (verb, status) = if accepts { ("Accepted", "accepted") } else { ("Rejected", "rejected") };
    block_on(async |cancel| {
        let (mut worst, mut results) = (Exit::Passed, Vec::new());
        for (store, file, id) in chosen {
            if cancel.is_cancelled() {
                worst = Exit::Interrupted;
                break;
            }
            let answer = Answer { proposal: id.clone(), person: person.clone(), accepts };
            let done = batch::answer(store, file, &answer).await;
            let (name, status) = (shown(&file.path), if done.is_ok() { status } else { "failed" });
            results.push(json!({ "id": id, "document": name, "status": status }));
            let told = done.map_err(|error| state.failure(error)).and_then(|()| match format {
                ListFormat::Human => say(&format!("{verb} {id} in {name}")),
                ListFormat::Json => Ok(Exit::Passed),
            });
            worst = worst.max(told.unwrap_or_else(Failure::print));
        }
        match format {
            ListFormat::Human => worst,
            ListFormat::Json => {
                worst.max(output::print_json(&results).unwrap_or_else(Failure::print))
            }
        }
    })
}
