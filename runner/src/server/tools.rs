//! Carries out the tools: arguments in, a result out, and nothing out before it is durable.

use std::sync::Arc;

use serde_json::{Value, json};

use super::catalog::Tool;
use super::presence::{Mode, Position, Presence, WorkState};
use super::room::Room;
use super::{CallError, Caller, Server};
use crate::brief::{Brief, Known, Library, Scene};
use crate::edit::{self, Scope};
use crate::format::{Document, FileType, unified_diff};
use crate::host::{EditOutcome, HostError, LiveEdit};
use crate::input::{Field, Reader, Syntax, Table};
use crate::model::{Node, Target};
use crate::protocol::{
    Edit, Find, Profile, Selection, StepResult, Verification, read_heading, read_target,
};

const MOST_READERS: usize = 256;

/// When the file gets what a tool did.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Saving {
    /// Before the answer, since an agent may look at the file next.
    AtOnce,
    Soon,
}

/// What `edit_document` and `propose` both take.
pub(super) struct Batch {
    pub revision: u64,
    /// Edits that are malformed are an answer to learn from, like those that do not apply.
    pub edits: Result<Vec<Edit>, String>,
    pub request: Option<String>,
}

/// One call of a tool on a document.
pub(super) struct Call<'a> {
    pub server: &'a Server,
    pub room: Arc<Room>,
    pub caller: &'a Caller,
    pub actor: Profile,
    pub scope: Option<Scope>,
    /// Without the keys that every tool takes.
    arguments: Value,
}

pub(super) struct Place {
    pub target: Target,
    pub find: Option<Find>,
}

pub(super) fn read_place(table: &mut Table<'_>) -> Option<Place> {
    let (target, has_find) =
        (read_target(table, None), table.get("find").or(table.get("occurrence")).is_some());
    Some(Place { find: if has_find { Some(Find::read(table)?) } else { None }, target: target? })
}

/// Reads arguments as a manifest's keys are read, with the same help for slips.
pub(super) fn read_arguments<T>(
    arguments: &Value,
    read: impl FnOnce(&mut Table<'_>) -> Option<T>,
) -> Result<T, CallError> {
    let reader = Reader::new("arguments", &arguments.to_string(), Syntax::Json)
        .map_err(crate::input::Problems::from)?;
    let read = reader.root("arguments").table(|table| {
        table.allow_nulls();
        read(table)
    });
    Ok(reader.finish(read)?)
}

pub(super) fn new_key() -> String {
    format!("edit-{:012x}", fastrand::u64(..1 << 48))
}

pub(super) fn optional(table: &mut Table<'_>, key: &'static str) -> Option<String> {
    table.get(key).and_then(Field::filled).map(str::to_owned)
}

pub(super) fn needed(table: &mut Table<'_>, key: &'static str) -> Option<String> {
    table.need(key).and_then(Field::filled).map(str::to_owned)
}

impl Server {
    pub(super) async fn call(
        &self,
        caller: &Caller,
        tool: Tool,
        mut arguments: Value,
        saving: Saving,
    ) -> Result<Value, CallError> {
        if tool == Tool::ListDocuments {
            return Ok(self.listing());
        }
        let given = arguments
            .as_object_mut()
            .ok_or(CallError::BadRequest("the arguments must be an object".to_owned()))?;
        let common: Value = ["document", "identity", "profile", "scope"]
            .into_iter()
            .filter_map(|key| given.shift_remove_entry(key))
            .collect();
        let (name, identity, claimed, scope) = read_arguments(&common, |table| {
            let claimed = table.get("profile").and_then(|field| {
                field.table(|table| {
                    let mut profile = Profile::new(&needed(table, "id").unwrap_or_default());
                    profile.read_keys(table);
                    Some(profile)
                })
            });
            let scope = table
                .get("scope")
                .and_then(|field| field.one_or_more(read_heading))
                .map(Scope::new);
            let identity = optional(table, "identity");
            Some((needed(table, "document")?, identity, claimed, scope))
        })?;
        let room = self.room(&name)?;
        if identity.is_some_and(|identity| identity != room.identity) {
            return Err(CallError::OtherIdentity);
        }
        // The caller may just have written the file itself.
        if !matches!(tool, Tool::GetSchema | Tool::GetReceipt | Tool::SetPresence) {
            self.sync_file(&room, false).await;
        }
        let call =
            Call { server: self, room, caller, actor: caller.acting_as(claimed), scope, arguments };
        let result =
            call.finish(tool.only_reads() && tool != Tool::GetReceipt, call.run(tool)).await;
        if saving == Saving::AtOnce && !tool.only_reads() && call.room.host.has_unsaved() {
            self.sync_file(&call.room, true).await;
        }
        result
    }

    fn listing(&self) -> Value {
        let document = |(name, (number, _)): (&String, &(usize, _))| json!({ "name": name, "read_only": !self.plan.documents[*number].in_place });
        let bots = self.plan.bots.iter().map(|bot| json!({ "id": bot.id, "profile": bot.profile }));
        json!({
            "documents": self.rooms.iter().map(document).collect::<Value>(),
            "briefs": self.plan.briefs.iter().map(|(id, _)| id).collect::<Vec<_>>(),
            "bots": bots.collect::<Value>(),
            "missions": self.declared_tasks().map(|task| &task.id).collect::<std::collections::BTreeSet<_>>(),
        })
    }

    pub(super) fn brief(&self, id: &str) -> Result<&Arc<Brief>, CallError> {
        let known = || self.plan.briefs.iter();
        let unknown = || {
            CallError::NotFound(format!(
                "there is no brief `{id}`; {}",
                crate::names::suggest(id, known().map(|(id, _)| &**id))
            ))
        };
        known().find(|(own, _)| own == id).map(|(_, brief)| brief).ok_or_else(unknown)
    }

    /// Lets `work` verify a served document, with other files as they are now.
    pub(super) fn in_scene<T>(
        &self,
        room: &Room,
        brief: &Brief,
        before: Option<&Node>,
        work: impl FnOnce(Scene<'_>) -> T,
    ) -> T {
        let documents = self.rooms.values().map(|(number, _)| &self.plan.documents[*number]);
        let files: Vec<_> =
            documents.filter_map(|document| Some((&*document.name, document.file()?))).collect();
        let (library, own) = (
            Library::new(brief, &files, self.plan.fence.clone()),
            &self.plan.documents[room.number],
        );
        let (file, known) = (own.file(), Known::These(&[]));
        let folder = file.and_then(std::path::Path::parent).unwrap_or(&self.plan.folder);
        work(Scene {
            name: &own.name,
            file,
            folder,
            library: file.map_or(&library, |file| library.of(file)),
            known,
            before,
        })
    }
}

impl<'a> Call<'a> {
    /// For the server's own bots.
    pub fn new(
        server: &'a Server,
        room: Arc<Room>,
        caller: &'a Caller,
        actor: Profile,
        scope: Option<Scope>,
    ) -> Self {
        Self { server, room, caller, actor, scope, arguments: Value::Null }
    }

    /// Does some work in the room's turn, unless it only reads, and waits until that is durable.
    pub async fn finish<T>(
        &self,
        only_reads: bool,
        work: impl Future<Output = Result<T, CallError>>,
    ) -> Result<T, CallError> {
        let journal = &self.server.served.journal;
        let _turn = if only_reads { None } else { Some(self.room.turn.lock().await) };
        if !only_reads {
            // The caller before may have hung up before its receipt was stored.
            journal.durable().await?;
        }
        let result = work.await;
        self.server.pump.stir(&self.room);
        journal.durable().await?;
        result
    }

    pub fn read<T>(&self, read: impl FnOnce(&mut Table<'_>) -> Option<T>) -> Result<T, CallError> {
        read_arguments(&self.arguments, read)
    }

    async fn run(&self, tool: Tool) -> Result<Value, CallError> {
        match tool {
            Tool::ListDocuments => Ok(self.server.listing()),
            Tool::GetSchema => self.schema(),
            Tool::ReadDocument => self.read_document(),
            Tool::ReadChanges => self.read_changes(),
            Tool::EditDocument => self.edit_document(),
            Tool::Inspect => self.inspect(),
            Tool::Verify => self.verify(),
            Tool::Undo => self.undo().await,
            Tool::GetReceipt => {
                let receipt =
                    self.receipt(Some(&self.read(|table| needed(table, "request_id"))?))?;
                Ok(
                    json!({ "receipt": receipt.map(|revision| json!({ "result": StepResult::Confirmed, "revision": revision })) }),
                )
            }
            Tool::SetPresence => self.set_presence(),
            Tool::Comment => self.comment(),
            Tool::Reply => self.reply(),
            Tool::Resolve => self.resolve(),
            Tool::ListComments => Ok(json!({ "threads": self.room.host.threads()? })),
            Tool::Propose => self.propose(),
            Tool::ListProposals => Ok(json!({ "proposals": self.room.host.proposals()? })),
            Tool::Decide => self.decide(),
            Tool::ListAuthors => Ok(json!({ "spans": self.room.host.authors()? })),
        }
    }

    fn schema(&self) -> Result<Value, CallError> {
        let document = self.room.host.read(None)?.document;
        Ok(json!({
            "schema": document.schema().spec(),
            "custom": document.reading().schema.is_some(),
            "type": document.file_type(),
            "identity": self.room.identity,
            "read_only": self.room.path.is_none() || !self.actor.role.may_edit(),
        }))
    }

    /// Notes what the participant has now seen, and gives what it saw before.
    fn see(&self, document: &Document) -> Option<String> {
        let (markdown, seen) = (document.markdown(), &mut self.room.company().seen);
        if seen.len() >= MOST_READERS {
            seen.retain(|reader, _| *reader == self.actor.id);
        }
        seen.insert(self.actor.id.clone(), markdown)
    }

    fn read_document(&self) -> Result<Value, CallError> {
        let (wants_source, wants_nodes) =
            self.read(|table| Some((table.flag("source", false), table.flag("nodes", false))))?;
        let (read, whole) = self.room.host.read_with_whole(self.scope.as_ref())?;
        if wants_source {
            // A tree that the file cannot say has other paths than the file's text would give.
            let is_text = matches!(whole.file_type(), FileType::Markdown | FileType::Text)
                && whole.is_all_said();
            let (source_type, source) = if is_text {
                (whole.file_type(), whole.text().into_owned())
            } else {
                (FileType::Json, json!(whole.tree()).to_string())
            };
            return Ok(
                json!({ "revision": read.revision, "source": source, "source_type": source_type }),
            );
        }
        self.scope.is_none().then(|| self.see(&whole));
        let block = |(index, (markdown, node)): (usize, (String, &Arc<Node>))| {
            let mut block = json!({ "path": [index], "type": node.kind, "markdown": markdown });
            wants_nodes.then(|| block["node"] = json!(node));
            block
        };
        let blocks = read
            .document
            .block_texts()
            .into_iter()
            .zip(read.document.tree().children())
            .enumerate();
        Ok(
            json!({ "revision": read.revision, "markdown": read.document.markdown(), "blocks": blocks.map(block).collect::<Value>() }),
        )
    }

    fn read_changes(&self) -> Result<Value, CallError> {
        let read = self.room.host.read(None)?;
        let changes =
            self.see(&read.document).map(|seen| unified_diff(&seen, &read.document.markdown()));
        Ok(json!({ "revision": read.revision, "changes": changes }))
    }

    fn receipt(&self, request: Option<&str>) -> Result<Option<u64>, CallError> {
        let receipt = request.map(|request| {
            self.server.served.journal.receipt(self.room.number, &self.actor.id, request)
        });
        Ok(receipt.transpose()?.flatten())
    }

    /// Also reads one more key.
    pub fn read_edits(&self, key: &'static str) -> Result<(Batch, Option<String>), CallError> {
        let (revision, request, more) = self.read(|table| {
            let (request, more) = (optional(table, "request_id"), optional(table, key));
            let (revision, _) =
                (table.need("revision").and_then(Field::count), table.need("edits"));
            Some((revision? as u64, request, more))
        })?;
        let only_edits = json!({ "edits": self.arguments["edits"] });
        let edits = read_arguments(&only_edits, |table| {
            table.need("edits")?.some(|edit| Edit::read(edit, None))
        });
        Ok((Batch { revision, edits: edits.map_err(|error| error.to_string()), request }, more))
    }

    fn edit_document(&self) -> Result<Value, CallError> {
        let (Batch { revision, edits, request }, mission) = self.read_edits("mission")?;
        if let Some(revision) = self.receipt(request.as_deref())? {
            return self.outcome(Ok(EditOutcome::Confirmed { revision }));
        }
        let key = mission.unwrap_or_else(new_key);
        self.outcome(match edits {
            Ok(edits) => Ok(self.edit(&key, revision, &edits, request.as_deref())?),
            Err(malformed) => Err(malformed),
        })
    }

    pub fn edit(
        &self,
        key: &str,
        revision: u64,
        edits: &[Edit],
        request: Option<&str>,
    ) -> Result<EditOutcome, CallError> {
        let (Self { room, actor, .. }, scope) = (self, self.scope.as_ref());
        if room.path.is_none() || !actor.role.may_edit() {
            return Ok(EditOutcome::NotAllowed);
        }
        // An edit that is stale already needs no record.
        if room.host.read(scope).ok().is_none_or(|read| read.revision != revision) {
            return Ok(EditOutcome::Stale);
        }
        let record =
            self.server.served.journal.enroll((room.number, &room.name), &actor.id, key)?;
        let Some(record) = record else { return Ok(EditOutcome::NotAllowed) };
        Ok(room.host.edit_now(actor, &LiveEdit { record, scope, revision, edits, request })?)
    }

    /// The error is why the edits could not be read.
    pub fn outcome(&self, outcome: Result<EditOutcome, String>) -> Result<Value, CallError> {
        let (result, message) = match outcome {
            Ok(EditOutcome::Confirmed { revision }) => {
                return Ok(json!({ "result": StepResult::Confirmed, "revision": revision }));
            }
            Ok(EditOutcome::Stale) => (
                StepResult::Stale,
                "the document changed after it was read; read it again".to_owned(),
            ),
            Ok(EditOutcome::Invalid(refusal)) => (StepResult::Invalid, refusal.to_string()),
            Err(malformed) => (StepResult::Invalid, malformed),
            Ok(EditOutcome::NotAllowed) if self.room.path.is_none() => {
                (StepResult::Refused, "the document is a read-only copy".to_owned())
            }
            Ok(EditOutcome::NotAllowed) => {
                (StepResult::Refused, "a reviewer cannot edit".to_owned())
            }
        };
        let now =
            self.room.host.read(self.scope.as_ref()).or_else(|_| self.room.host.read(None))?;
        Ok(json!({ "result": result, "revision": now.revision, "message": message }))
    }

    /// Gives the revision that it is in, and the selection with its path in the whole document.
    fn locate(
        &self,
        place: &Place,
    ) -> Result<Result<(u64, Selection, Position), String>, CallError> {
        let (host, scope) = (&self.room.host, self.scope.as_ref());
        let (whole, read) = (host.read(None)?, host.read(scope)?);
        let offset = scope
            .and_then(|scope| scope.locate(whole.document.tree()).ok())
            .map_or(0, |body| body.start);
        let found = edit::select(&read.document, &place.target, place.find.as_ref())
            .map_err(|cause| cause.to_string());
        Ok(found.map(|found| {
            let mut selection = found.clone();
            selection.path.iter_mut().take(1).for_each(|index| *index += offset);
            (
                read.revision,
                found,
                Position { mode: Mode::Selection, revision: whole.revision, selection },
            )
        }))
    }

    pub fn show(&self, presence: Presence) {
        let company = &mut *self.room.company();
        company.bots.report(&self.actor, presence, &mut company.roster);
        self.server.pump.stir(&self.room);
    }

    fn inspect(&self) -> Result<Value, CallError> {
        Ok(match self.locate(&self.read(read_place)?)? {
            Ok((revision, selection, position)) => {
                self.show(Presence {
                    position: Some(position),
                    ..Presence::of(WorkState::Focused)
                });
                json!({ "result": StepResult::Reported, "revision": revision, "selection": selection })
            }
            Err(message) => json!({ "result": StepResult::Invalid, "message": message }),
        })
    }

    fn set_presence(&self) -> Result<Value, CallError> {
        let (state, activity, mode, revision, place) = self.read(|table| {
            let (state, activity) =
                (table.need("state").and_then(Field::choice), optional(table, "activity"));
            let (mode, revision) = (
                table.get("mode").and_then(Field::choice),
                table.get("revision").and_then(Field::count),
            );
            let place = read_place(table);
            Some((state?, activity, mode, revision, place?))
        })?;
        let has_place = place.find.is_some() || place.target != Target::default();
        let position = match mode.unwrap_or(if has_place {
            Mode::Selection
        } else {
            Mode::Document
        }) {
            Mode::Document => None,
            // A place in an older revision is dropped, as it would have been by now.
            _ if revision.is_some_and(|it| {
                self.room.host.read(self.scope.as_ref()).is_ok_and(|now| now.revision != it as u64)
            }) =>
            {
                None
            }
            mode => {
                Some(Position { mode, ..self.locate(&place)?.map_err(CallError::BadRequest)?.2 })
            }
        };
        let activity = activity.map(|text| text.chars().take(200).collect());
        self.show(Presence { state, activity, position });
        Ok(json!({}))
    }

    fn verify(&self) -> Result<Value, CallError> {
        let (server, named, none) =
            (self.server, self.read(|table| Some(optional(table, "brief")))?, Brief::default());
        let brief: &Brief = match (named, &server.plan.briefs[..]) {
            (Some(id), _) => server.brief(&id)?,
            (None, []) => &none,
            (None, [(_, only)]) => only,
            (None, several) => {
                return Err(CallError::BadRequest(format!(
                    "name a `brief`: one of {}",
                    crate::names::list(several.iter().map(|(id, _)| id))
                )));
            }
        };
        let read = self.room.host.read(self.scope.as_ref())?;
        let verification: Verification = server
            .in_scene(&self.room, brief, None, |scene| brief.verify_merged(&read.document, scene));
        let result = if verification.status.passes() {
            StepResult::Verified
        } else {
            StepResult::Unverified
        };
        Ok(
            json!({ "result": result, "revision": read.revision, "objective": brief.objective, "verification": verification }),
        )
    }

    async fn undo(&self) -> Result<Value, CallError> {
        let (key, is_dry) =
            self.read(|table| Some((optional(table, "mission"), table.flag("dry_run", false))))?;
        let (result, diff, message) =
            match self.take_back(key.as_deref(), !is_dry && self.actor.role.may_edit()).await {
                Ok(None) => ("already_undone", String::new(), None),
                Ok(Some(diff)) if diff.is_empty() => ("nothing_left", diff, None),
                Ok(Some(diff)) if !is_dry && !self.actor.role.may_edit() => {
                    ("refused", diff, Some("a reviewer cannot edit".to_owned()))
                }
                Ok(Some(diff)) => ("undone", diff, None),
                Err(error @ HostError::Entangled(_)) => {
                    ("refused", String::new(), Some(error.to_string()))
                }
                Err(error) => return Err(error.into()),
            };
        Ok(
            json!({ "result": result, "revision": self.room.host.read(None)?.revision, "diff": diff, "message": message }),
        )
    }

    /// As [`Host::undo_now`](crate::host::Host::undo_now), for the participant's edits under a key.
    pub async fn take_back(
        &self,
        key: Option<&str>,
        is_for_real: bool,
    ) -> Result<Option<String>, HostError> {
        match self.server.served.journal.find_record(self.room.number, &self.actor.id, key)? {
            Some(record) => {
                self.room.host.undo_now(&self.actor, record, self.scope.as_ref(), is_for_real).await
            }
            None => Ok(Some(String::new())),
        }
    }
}
