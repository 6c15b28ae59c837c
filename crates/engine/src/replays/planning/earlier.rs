//! What a request takes over from an earlier one, or from a form that was left.

use nixie_domain::{
    Action, Actor, DraftId, Omission, Problem, ReplayId, ReplayRequest, Selection, SendMode,
    Subject, TypedRequest,
};
use serde::{Serialize, de::DeserializeOwned};

use super::Plans;
use crate::{
    Result,
    foundation::{
        accounts,
        keys::{Keyring, Sealed},
    },
    replays::store::{drafts, plans, views},
};

/// A replay, as the request that would make it again.
pub struct EarlierRequest {
    pub request: ReplayRequest,
    pub authors: Vec<i64>,
    /// Whether its edit is no longer stored, as after an erasure.
    pub has_lost_edit: bool,
    /// Whether it is no longer known which key lists left messages out of it.
    has_lost_lists: bool,
    /// Whether its `send` is a choice between the two forms of some of its messages.
    chose_a_form: bool,
}

pub fn seal(keys: &Keyring, name: &str, value: &impl Serialize) -> Sealed {
    let body = serde_json::to_string(value).expect("a request encodes");
    keys.seal_text(name, body)
}

fn open<T: DeserializeOwned>(keys: &Keyring, sealed: Sealed) -> Result<T> {
    Ok(serde_json::from_str(&keys.open_text(sealed)?).map_err(|_| Problem::Internal)?)
}

impl EarlierRequest {
    pub fn check_has_its_edit(&self, id: ReplayId) -> Result<(), Problem> {
        let lost = || {
            Problem::Conflict(format!(
                "The edit of replay {id} is no longer stored. Make a new request."
            ))
        };
        (!self.has_lost_edit).then_some(()).ok_or_else(lost)
    }
}

impl Plans {
    pub(super) async fn earlier(&self, actor: &Actor, id: ReplayId) -> Result<EarlierRequest> {
        self.db
            .authorize(actor, Action::RequestReplay, &Subject::Replay(id))
            .await?;
        let mut tx = self.db.read().await?;
        let replay = views::replay(&mut tx, id).await?;
        let (stored, plan) = (plans::request(&mut tx, id).await?, replay.plan);
        let has_lost_edit = stored.is_none() && plan.edit.is_some();
        let has_lost_lists = stored.is_none()
            && plan
                .left_out
                .iter()
                .any(|out| out.why == Omission::AlreadyApplied);
        let chose_a_form = plan.unsure.is_some();
        let asked: ReplayRequest = match stored {
            Some(sealed) => open(&self.keys, sealed)?,
            None => ReplayRequest {
                send: Some(plan.send),
                tolerance: Some(plan.tolerance),
                rate_per_second: Some(plan.rate_per_second),
                max_backlog: plan.max_backlog,
                pause_between_stages: plan.pause_between_stages,
                destination: plan
                    .destinations
                    .first()
                    .filter(|_| plan.redirected)
                    .map(|to| to.name.clone()),
                rehearsal: plan
                    .rehearsal
                    .map(|rehearsal| rehearsal.destination.messages),
                cause_fixed: true,
                consumer_idempotent: true,
                ..ReplayRequest::default()
            },
        };
        Ok(EarlierRequest {
            request: ReplayRequest {
                selection: Selection {
                    replay: Some(id),
                    ..Selection::default()
                },
                reason: replay.reason,
                // Its messages may have been read again since, and a default is no choice of form.
                send: asked
                    .send
                    .filter(|&send| chose_a_form || send != SendMode::Original),
                at_most: None,
                based_on: None,
                drop_edit: false,
                native: false,
                ..asked
            },
            authors: views::authors(&mut tx, id).await?,
            has_lost_edit,
            has_lost_lists,
            chose_a_form,
        })
    }

    /// The request with what it inherits from `based_on` filled in, and the authors of an inherited edit.
    pub(super) async fn with_inherited(
        &self,
        actor: &Actor,
        request: &ReplayRequest,
    ) -> Result<(ReplayRequest, Vec<i64>)> {
        let mut request = request.clone();
        let Some(id) = request.based_on else {
            return Ok((request, vec![]));
        };
        let earlier = self.earlier(actor, id).await?;
        if earlier.has_lost_lists && request.selection.replay != Some(id) {
            let why = format!(
                "Which key lists replay {id} had is no longer stored. Select that replay's messages, or name the lists."
            );
            return Err(Problem::Conflict(why).into());
        }
        request
            .already_applied
            .extend(&earlier.request.already_applied);
        request.already_applied.sort();
        request.already_applied.dedup();
        if request.drop_edit || request.patch.is_some() || request.body.is_some() {
            return Ok((request, vec![]));
        }
        earlier.check_has_its_edit(id)?;
        (request.patch, request.body) = (earlier.request.patch, earlier.request.body);
        if request.body.is_some() && request.selection.replay != Some(id) {
            let why = format!(
                "The edit of replay {id} is a new body for its one message. Select that replay, or drop the edit."
            );
            return Err(Problem::Invalid(why).into());
        }
        let is_edited = request.patch.is_some() || request.body.is_some();
        Ok((request, if is_edited { earlier.authors } else { vec![] }))
    }

    /// A request to replay the same messages again. An edit can hold secrets, so only its sole author is shown it.
    pub async fn request_like(&self, actor: &Actor, id: ReplayId) -> Result<ReplayRequest> {
        let EarlierRequest {
            mut request,
            authors,
            has_lost_edit,
            chose_a_form,
            ..
        } = self.earlier(actor, id).await?;
        let is_edited = request.patch.is_some() || request.body.is_some();
        let stays_unseen = is_edited && authors != [accounts::id_of(actor)?.0];
        if stays_unseen {
            (request.patch, request.body) = (None, None);
        }
        request.based_on = Some(id).filter(|_| stays_unseen || has_lost_edit);
        request.drop_edit = has_lost_edit;
        // The form may be why they came back, so it is chosen anew.
        request.send = request.send.filter(|_| !chose_a_form);
        Ok(request)
    }

    /// Keeps a form for a day, for whoever typed it.
    pub async fn save_draft(&self, actor: &Actor, form: &TypedRequest) -> Result<DraftId> {
        self.db
            .authorize(actor, Action::RequestReplay, &Subject::Replays)
            .await?;
        let account = accounts::id_of(actor)?;
        let sealed = seal(&self.keys, &drafts::name(account), form);
        drafts::add(&mut *self.db.pool().acquire().await?, account, &sealed).await
    }

    pub async fn saved_draft(&self, actor: &Actor, id: DraftId) -> Result<TypedRequest> {
        self.db
            .authorize(actor, Action::RequestReplay, &Subject::Replays)
            .await?;
        let sealed = drafts::find(&mut *self.db.read().await?, accounts::id_of(actor)?, id).await?;
        let gone = || {
            Problem::NotFound("That request form is no longer kept. Start the replay again.".into())
        };
        Ok(sealed
            .and_then(|sealed| open(&self.keys, sealed).ok())
            .ok_or_else(gone)?)
    }
}
