//! Messages of which Nixie cannot tell the original: counting them, and showing both forms of one.

use nixie_domain::{
    Action, Actor, Forms, MessageId, ReplayId, ReplayRequest, SendMode, Subject, UnsureMessages,
};
use nixie_letters::{Remark, mask_for};
use sqlx::PgConnection;

use super::{
    Plans,
    store::candidates::{self, Candidate},
};
use crate::{
    Result,
    foundation::queues::{self, QueueId},
    replays::store::{edits, views},
};

const CHUNK: usize = 2000;

/// Whether the request decides this message's form. An earlier edit has its form already.
pub fn needs_choice(candidate: &Candidate, request: &ReplayRequest) -> bool {
    let goes_as_edit = request.send == Some(SendMode::Edited) && candidate.edited_before;
    candidate.is_unsure() && !goes_as_edit
}

pub fn has_chosen(request: &ReplayRequest) -> bool {
    matches!(request.send, Some(SendMode::Original | SendMode::Verbatim))
}

/// Takes note of a message that will be sent.
pub fn count(unsure: &mut Option<UnsureMessages>, candidate: &Candidate, request: &ReplayRequest) {
    if needs_choice(candidate, request) {
        let first = UnsureMessages {
            messages: 0,
            example: MessageId(candidate.id),
            chosen: has_chosen(request),
        };
        unsure.get_or_insert(first).messages += 1;
    }
}

/// The words on what either form changes take one of them for the original, and the plan has its own for the doubt.
pub fn shows(remark: Remark, candidate: &Candidate, send: SendMode) -> bool {
    match candidate.is_unsure() {
        true => remark != Remark::OriginalInDoubt && remark.applies(true) && remark.applies(false),
        false => remark.applies(send == SendMode::Verbatim),
    }
}

impl Plans {
    /// Whether the request's `verbatim` can be an answer to the choice of form, and so is no word on envelopes that
    /// Nixie is sure of. Nothing else lets a single replay go verbatim.
    pub(super) async fn chooses_whole(
        &self,
        actor: &Actor,
        request: &ReplayRequest,
        selected: &[i64],
    ) -> Result<bool> {
        if request.send != Some(SendMode::Verbatim) || request.native {
            return Ok(false);
        }
        for chunk in selected.chunks(CHUNK) {
            let mut tx = self.db.read().await?;
            if candidates::any_is_unsure(&mut tx, chunk).await? {
                return Ok(true);
            }
        }
        let first = Subject::Message(MessageId(selected[0]));
        self.db
            .authorize(actor, Action::RequestReplay, &first)
            .await?;
        Ok(false)
    }

    /// The example of what the requester chose between, unless there was no choice or its payload is gone.
    pub async fn forms(&self, actor: &Actor, id: ReplayId) -> Result<Option<Forms>> {
        self.db
            .authorize(actor, Action::Read, &Subject::Replay(id))
            .await?;
        let mut tx = self.db.read().await?;
        let replay = views::replay(&mut tx, id).await?;
        let queue = queues::id_of(&mut tx, &replay.queue).await?;
        let example = replay.plan.unsure.map(|unsure| unsure.example);
        self.forms_of(&mut tx, queue, example).await
    }

    pub(super) async fn forms_of(
        &self,
        db: &mut PgConnection,
        queue: QueueId,
        message: Option<MessageId>,
    ) -> Result<Option<Forms>> {
        let Some(message) = message else {
            return Ok(None);
        };
        let pointers = queues::pointers_of(db, queue).await?;
        let stored = edits::stored(db, &[(message.0, None)]).await?.pop();
        let Some(stored) = stored.filter(|stored| !stored.sealed.is_removed()) else {
            return Ok(None);
        };
        let whole = self.keys.open(stored.sealed)?;
        let mask = mask_for(&whole, &pointers);
        let masked = |text: &str| mask.text(text).into_owned();
        Ok(nixie_letters::original(&whole).map(|inner| Forms {
            message,
            whole: masked(&whole.body),
            inner: masked(&inner.body),
            dropped_attributes: (whole.attributes.keys())
                .filter(|name| !inner.attributes.contains_key(*name))
                .map(|name| masked(name))
                .collect(),
        }))
    }
}
