//! The tools that find a place, and show people a bot at it.

use docmuster_document::edit;
use docmuster_document::edit::Selection;
use docmuster_document::input::Field;
use docmuster_document::model::Target;
use docmuster_engine::protocol::{StepResult, WorkState};
use serde_json::{Value, json};

use super::CallError;
use super::arguments::{Place, optional, read_place};
use super::presence::{Mode, Position, Presence};
use super::tools::Call;

impl Call<'_> {
    /// Gives the revision that it is in, and the selection with its path in the whole document.
    pub(crate) fn locate(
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

    pub(crate) fn show(&self, presence: Presence) {
        let company = &mut *self.room.company();
        company.bots.report(&self.actor, presence, &mut company.roster);
        self.server.pump.stir(&self.room);
    }

    pub(crate) fn inspect(&self) -> Result<Value, CallError> {
        Ok(match self.locate(&self.read(read_place)?)? {
            Ok((revision, selection, position)) => {
                self.show(Presence::new(WorkState::Focused, None, Some(position)));
                json!({ "result": StepResult::Reported, "revision": revision, "selection": selection })
            }
            Err(message) => json!({ "result": StepResult::Invalid, "message": message }),
        })
    }

    pub(crate) fn set_presence(&self) -> Result<Value, CallError> {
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
        self.show(Presence::new(state, activity.as_deref(), position));
        Ok(json!({}))
    }
}
