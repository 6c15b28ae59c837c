//! Going through a selection, and deciding for each message whether it is sent, as what, and where.

use std::{collections::BTreeMap, sync::Arc};

use nixie_domain::{
    Action, Actor, Difference, IntakeMode, LeftOut, MessageId, MessageState, Omission, Plan,
    Problem, Remark, ReplayId, ReplayRequest, Subject,
};
use time::OffsetDateTime;

use super::{
    Plans,
    admission::{admit, check_native},
    canary_order::CanaryOrder,
    defaults::plan_settings,
    editing::Editor,
    forms,
    object_checks::ObjectChecks,
    rehearsal,
    routing::{Route, Router},
    shapes::ShapeCheck,
    store::candidates,
    warnings::{RouteFacts, WarningCounter},
};
use crate::{
    Result,
    foundation::queues::{self, QueueHandle, QueueId, QueueSettings},
    messages::key_lists,
    replays::store::restores,
};

const CHUNK: usize = 2000;
/// Chunks are smaller when editing, which holds the messages' bytes in memory.
const EDITING_CHUNK: usize = 25;
const DIVERTED: &str = "The message names a destination that is not configured, so it goes to the queue's source. \
                        Check that this is where it belongs, or add that one to `destinations`.";

/// A plan that reserves nothing yet.
pub struct Draft {
    pub queue: QueueId,
    pub settings: Arc<QueueSettings>,
    pub plan: Plan,
    /// Stage after stage. Within a stage they are in the order of arrival, as their rows are on disk.
    pub entries: Vec<PlanEntry>,
    /// Those of which the rehearsal sends a copy.
    pub rehearsed: Vec<PlanEntry>,
    /// The stored edit of each message that is sent as one.
    pub edits: BTreeMap<i64, i64>,
    pub classes: BTreeMap<i64, i64>,
    /// The restore that its warnings know of.
    pub(super) restored_at: Option<OffsetDateTime>,
    pub(super) through: MessageId,
    pub(super) kinds: i64,
    pub(super) edited_before: i64,
    /// The first selected message of which Nixie cannot tell the original, whether or not it is sent.
    pub(super) first_unsure: Option<MessageId>,
    pub(super) editable: Option<String>,
    pub(super) differences: Vec<Difference>,
}

/// One message of a plan. It is kept to sixteen bytes, since a plan holds up to a million.
#[derive(Clone, Copy)]
pub struct PlanEntry {
    pub message: i64,
    /// An index into the plan's destinations.
    pub destination: u16,
    pub has_group: bool,
    /// How often it had come back when it was drafted, up to 255.
    pub returns: u8,
    rank: u32,
}

impl Plans {
    /// A plan that `revises` another takes that one's messages. If `new_edits` is given, edited letters are stored and
    /// their ids are added to it.
    pub(super) async fn draft(
        &self,
        actor: &Actor,
        request: &ReplayRequest,
        revises: Option<ReplayId>,
        new_edits: Option<&mut Vec<i64>>,
    ) -> Result<Draft> {
        request.check_settings()?;
        let state = revises.map_or(MessageState::Parked, |_| MessageState::Reserved);
        let selected = self
            .search
            .select(actor, request.action(), &request.selection, state)
            .await?;
        let chooses_whole = self.chooses_whole(actor, request, &selected.ids).await?;
        let readable = self
            .db
            .authorize(actor, Action::Read, &Subject::KeyLists)
            .await?;
        let mut tx = self.db.read().await?;
        let QueueHandle { settings, aws, .. } = self.queues.handle(&mut tx, selected.queue).await?;
        let pointers = queues::pointers_of(&mut tx, selected.queue).await?;
        let restored_at = restores::mark_of(&mut tx, selected.queue).await?;
        let keys_under_way = match pointers.business_keys.is_empty() {
            true => Default::default(),
            false => candidates::keys_under_way(&mut tx, selected.queue, revises).await?,
        };
        for &list in &request.already_applied {
            key_lists::check_is_for(&mut tx, &readable, list, selected.queue).await?;
        }
        drop(tx);
        if request.native && settings.intake != IntakeMode::Copy {
            return Err(Problem::invalid(
                "AWS can redrive only messages that are still in SQS, which needs intake = \
                 \"copy\".",
            )
            .into());
        }

        let mut plan = plan_settings(request, &settings);
        let mut router = Router::new(&aws, &settings, request)?;
        let mut editor = Editor::new(
            self,
            request,
            plan.send,
            selected.ids.len(),
            pointers,
            new_edits,
        )?;
        let (mut warnings, mut canary_order) = (
            WarningCounter::new(request, &settings, keys_under_way, chooses_whole),
            CanaryOrder::default(),
        );
        let mut objects = ObjectChecks::new(self, selected.queue);
        let mut shapes = ShapeCheck::new(self, request, plan.send, selected.queue, &selected.ids);
        let mut first_unsure = None;
        let mut entries = Vec::with_capacity(selected.ids.len());
        let (mut edits, mut classes, mut left_out) =
            (BTreeMap::new(), BTreeMap::new(), BTreeMap::new());
        let (mut edited_before, mut remarks) = (0, BTreeMap::new());
        for chunk in selected.ids.chunks(if editor.reads_bytes() {
            EDITING_CHUNK
        } else {
            CHUNK
        }) {
            let mut tx = self.db.read().await?;
            let mut chunk =
                candidates::load(&mut tx, chunk, plan.send, &request.already_applied).await?;
            warnings.learn_classes(&mut tx, &chunk).await?;
            drop(tx);
            editor.edit(&mut chunk).await?;
            objects.check(&mut chunk).await?;
            shapes.learn(&chunk, &editor).await?;
            for candidate in chunk {
                if candidate.is_unsure() {
                    first_unsure.get_or_insert(MessageId(candidate.id));
                }
                edited_before += i64::from(candidate.edited_before);
                let is_diverted = router.diverts(&candidate);
                let route = match admit(&candidate, request, &mut router).await? {
                    Ok(route) => route,
                    Err(why) => {
                        let lack = candidate
                            .remarks()
                            .next()
                            .filter(|_| why == Omission::NoOriginal)
                            .map(|remark| remark.words());
                        let example = lack.map(String::from).or(candidate
                            .edit_failure
                            .filter(|_| why == Omission::EditFails));
                        left_out
                            .entry((why, lack))
                            .or_insert(LeftOut {
                                why,
                                messages: 0,
                                example,
                            })
                            .messages += 1;
                        continue;
                    }
                };
                let ordered = route.destination.fifo || settings.url.ends_with(".fifo");
                let filtered = editor
                    .edited(&candidate)
                    .is_some_and(|edited| route.filters_out(edited));
                let facts = RouteFacts {
                    ordered,
                    filtered,
                    unfamiliar: shapes.is_unfamiliar(&candidate),
                };
                if warnings.leaves_out(&candidate, facts) {
                    continue;
                }
                editor.count(&candidate);
                forms::count(&mut plan.unsure, &candidate, request);
                let own = candidate
                    .remarks()
                    .filter(|&remark| forms::shows(remark, &candidate, plan.send));
                for text in own
                    .map(|remark| remark.words())
                    .chain(is_diverted.then_some(DIVERTED))
                    .chain(route.remarks())
                    .chain(objects.remark(candidate.id))
                {
                    *remarks.entry(text).or_default() += 1;
                }
                *classes.entry(candidate.class_id).or_default() += 1;
                edits.extend(candidate.edit_id.map(|edit| (candidate.id, edit)));
                entries.push(PlanEntry {
                    message: candidate.id,
                    destination: add_to(&mut plan, route, request),
                    has_group: candidate.group_digest.is_some(),
                    returns: u8::try_from(candidate.returns).unwrap_or(u8::MAX),
                    rank: canary_order.rank(
                        (candidate.class_id, candidate.source_arn),
                        candidate.group_digest.filter(|_| ordered),
                    ),
                });
            }
        }
        entries.sort_unstable_by_key(|entry| (entry.rank, entry.message));

        plan.stages = request.stage_sizes(entries.len() as i64);
        plan.left_out = left_out.into_values().collect();
        plan.warnings = warnings.warnings(shapes.detail().await?);
        plan.remarks = remarks
            .into_iter()
            .map(|(text, messages)| Remark {
                text: text.into(),
                messages,
            })
            .collect();
        plan.rehearsal =
            rehearsal::plan(&aws, request, &settings, &plan, &entries, &objects).await?;
        if plan.native {
            check_native(&plan, &router).await?;
        }
        let rehearsed = rehearsal::entries(&plan, &entries, &objects);
        let mut rest = &mut entries[..];
        for &size in &plan.stages {
            rest.split_off_mut(..size as usize)
                .expect("the stages add up")
                .sort_unstable_by_key(|entry| entry.message);
        }
        let (edit, editable, differences) = editor.finish();
        Ok(Draft {
            queue: selected.queue,
            through: MessageId(*selected.ids.last().expect("a selection is never empty")),
            plan: Plan { edit, ..plan },
            kinds: canary_order.kinds() as i64,
            settings,
            entries,
            rehearsed,
            edits,
            classes,
            restored_at,
            edited_before,
            first_unsure,
            editable,
            differences,
        })
    }
}

/// Counts one more message for a destination, and gives its index.
fn add_to(plan: &mut Plan, route: &Route, request: &ReplayRequest) -> u16 {
    let known = &mut plan.destinations;
    let index = known
        .iter()
        .position(|known| known.arn == route.destination.arn)
        .unwrap_or_else(|| {
            known.push(route.destination.clone());
            known.len() - 1
        });
    known[index].messages += 1;
    if request.observe_seconds.is_none() {
        plan.observe_seconds = plan.observe_seconds.max(route.watch_seconds);
    }
    u16::try_from(index).expect("each destination is a queue or function that exists")
}
