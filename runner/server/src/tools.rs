//! Carries out the tools: arguments in, a result out, and nothing out before it is durable.

pub(super) mod fitting;

use std::sync::Arc;

use docmuster_document::edit::Scope;
use docmuster_document::input::Table;
use docmuster_document::replica::Origin;
use docmuster_document::targeting::read_heading;
use docmuster_engine::protocol::{Profile, StepResult};
use serde_json::{Map, Value, json};

use self::fitting::Window;
use super::arguments::{needed, optional, read_arguments};
use super::catalog::Tool;
use super::room::Room;
use super::{CallError, Caller, Server};

const MOST_PROFILE: usize = 2048;

/// When the file gets what a tool did.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Saving {
    /// Before the answer, since an agent may look at the file next.
    AtOnce,
    Soon,
}

/// One call of a tool on a document.
pub(super) struct Call<'a> {
    pub server: &'a Server,
    pub room: Arc<Room>,
    pub caller: &'a Caller,
    pub actor: Profile,
    /// Whether a bot or a person speaks.
    pub origin: Origin,
    pub scope: Option<Scope>,
    /// Without the keys that every tool takes.
    pub arguments: Value,
    /// The size that the answer has to keep to, if the caller has a limit.
    pub max_bytes: Option<usize>,
}

impl Server {
    pub(super) async fn call(
        &self,
        caller: &Caller,
        tool: Tool,
        arguments: Value,
        saving: Saving,
    ) -> Result<Value, CallError> {
        let Value::Object(mut given) = arguments else {
            return Err(CallError::BadRequest("the arguments must be an object".to_owned()));
        };
        let window = Window::take(tool, &mut given)?;
        let answer = match tool {
            Tool::ListDocuments => self.listing(),
            _ => {
                self.call_on_document(caller, tool, given, saving, window.bytes_for_tool()).await?
            }
        };
        Ok(window.fit(answer))
    }

    async fn call_on_document(
        &self,
        caller: &Caller,
        tool: Tool,
        mut given: Map<String, Value>,
        saving: Saving,
        max_bytes: Option<usize>,
    ) -> Result<Value, CallError> {
        let common: Value = ["document", "identity", "origin", "profile", "scope"]
            .into_iter()
            .filter_map(|key| given.shift_remove_entry(key))
            .collect();
        let (name, identity, origin, claimed, scope) = read_arguments(&common, |table| {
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
            let origin = table.get("origin").and_then(|field| match field.choice()? {
                Origin::System => field
                    .reject("only docmuster itself is the `system`", "write \"agent\" or \"user\""),
                origin => Some(origin),
            });
            Some((
                needed(table, "document")?,
                identity,
                origin.unwrap_or(Origin::Agent),
                claimed,
                scope,
            ))
        })?;
        let room = self.room(&name)?;
        if identity.is_some_and(|identity| identity != room.identity) {
            return Err(CallError::OtherIdentity);
        }
        // The caller may just have written the file itself.
        if !matches!(tool, Tool::GetSchema | Tool::GetReceipt | Tool::SetPresence) {
            self.sync_file(&room, None).await;
        }
        if json!(claimed).to_string().len() > MOST_PROFILE {
            return Err(CallError::BadRequest(format!(
                "the profile has more than {MOST_PROFILE} bytes"
            )));
        }
        let call = Call {
            server: self,
            room,
            caller,
            actor: caller.acting_as(claimed),
            origin,
            scope,
            arguments: given.into(),
            max_bytes,
        };
        let mut result =
            call.do_durably(tool.only_reads() && tool != Tool::GetReceipt, call.run(tool)).await;
        let is_saving =
            saving == Saving::AtOnce && !tool.only_reads() && call.room.host.has_unsaved();
        if is_saving
            && !self.sync_file(&call.room, Some(saving)).await
            && let Ok(result) = &mut result
        {
            result["warning"] = json!(*call.room.trouble.lock().await);
        }
        result
    }

    fn listing(&self) -> Value {
        let document = |(name, (number, _)): (&String, &(usize, _))| json!({ "name": name, "read_only": !self.plan.documents[*number].in_place });
        json!({
            "documents": self.rooms.iter().map(document).collect::<Value>(),
            "briefs": self.plan.briefs.iter().map(|(id, _)| id).collect::<Vec<_>>(),
        })
    }
}

impl<'a> Call<'a> {
    /// For the server's own bots.
    pub(crate) fn new(
        server: &'a Server,
        room: Arc<Room>,
        caller: &'a Caller,
        actor: Profile,
        scope: Option<Scope>,
    ) -> Self {
        Self {
            server,
            room,
            caller,
            actor,
            origin: Origin::Agent,
            scope,
            arguments: Value::Null,
            max_bytes: None,
        }
    }

    /// Does some work in the room's turn, unless it only reads, and waits until that is durable.
    pub(crate) async fn do_durably<T>(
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

    pub(crate) fn read<T>(
        &self,
        read: impl FnOnce(&mut Table<'_>) -> Option<T>,
    ) -> Result<T, CallError> {
        read_arguments(&self.arguments, |table| {
            // So that a slip is told of it.
            table.get("scope");
            read(table)
        })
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
                let receipt = self
                    .receipt(Some(&self.read(|table| needed(table, "request_id"))?))?
                    .map(|(revision, _)| revision);
                Ok(
                    json!({ "receipt": receipt.map(|revision| json!({ "result": StepResult::Confirmed, "revision": revision })) }),
                )
            }
            Tool::SetPresence => self.set_presence(),
            Tool::Comment => self.comment(),
            Tool::Reply => self.reply(),
            Tool::Resolve => self.resolve(),
            Tool::Retract => self.retract(),
            Tool::ListComments => Ok(json!({ "threads": self.room.host.review().threads()? })),
            Tool::Propose => self.propose(),
            Tool::ListProposals => self.list_proposals(),
            Tool::Decide => self.decide(),
            Tool::Reconsider => self.reconsider().await,
            Tool::ListAuthors => Ok(json!({ "spans": self.room.host.authors()? })),
        }
    }
}
