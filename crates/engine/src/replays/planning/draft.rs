//! Going through a selection, and deciding for each message whether it is sent, as what, and where.

use std::{collections::BTreeMap, sync::Arc};

use nixie_aws::Aws;
use nixie_domain::{
    Action, Actor, DEFAULT_REHEARSAL, Difference, IntakeMode, LeftOut, MessageId, MessageState,
    Omission, Plan, Problem, Rehearsal, Remark, ReplayId, ReplayRequest, SendMode, Subject,
    WarningKind,
};

use super::{
    Plans,
    canary_order::CanaryOrder,
    editing::Editor,
    routing::{Route, Router},
    store::candidates::{self, Candidate},
    warnings::{RouteFacts, WarningCounter},
};
use crate::{
    Result,
    foundation::queues::{self, QueueHandle, QueueId, QueueSettings},
    messages::key_lists,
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
    pub(super) through: MessageId,
    pub(super) kinds: i64,
    pub(super) edited_before: i64,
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
        let readable = self
            .db
            .authorize(actor, Action::Read, &Subject::KeyLists)
            .await?;
        let mut tx = self.db.read().await?;
        let QueueHandle { settings, aws, .. } = self.queues.handle(&mut tx, selected.queue).await?;
        let pointers = queues::pointers_of(&mut tx, selected.queue).await?;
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
            WarningCounter::new(request, &settings, keys_under_way),
            CanaryOrder::default(),
        );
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
            for candidate in chunk {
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
                if warnings.leaves_out(&candidate, RouteFacts { ordered, filtered }) {
                    continue;
                }
                editor.count(&candidate);
                let own = candidate
                    .remarks()
                    .filter(|remark| remark.applies(plan.send == SendMode::Verbatim));
                for text in own
                    .map(|remark| remark.words())
                    .chain(is_diverted.then_some(DIVERTED))
                    .chain(route.remarks())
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
        plan.warnings = warnings.warnings();
        plan.remarks = remarks
            .into_iter()
            .map(|(text, messages)| Remark {
                text: text.into(),
                messages,
            })
            .collect();
        plan.rehearsal = rehearsal(&aws, request, &settings, &plan, &entries).await?;
        if plan.native {
            check_native(&plan, &router).await?;
        }
        let rehearsed = rehearsed(&plan, &entries);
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
            edited_before,
            editable,
            differences,
        })
    }
}

async fn rehearsal(
    aws: &Aws,
    request: &ReplayRequest,
    settings: &QueueSettings,
    plan: &Plan,
    entries: &[PlanEntry],
) -> Result<Option<Rehearsal>> {
    let wanted = request
        .rehearsal
        .unwrap_or(if settings.policy.require_rehearsal {
            DEFAULT_REHEARSAL
        } else {
            0
        });
    if wanted == 0 || entries.is_empty() || plan.native {
        return Ok(None);
    }
    let staging = settings
        .staging
        .as_ref()
        .ok_or_else(|| Problem::invalid("This queue has no `staging` queue to rehearse on."))?;
    let (queue, dead_letters) = (
        aws.facts(&staging.url).await?,
        aws.facts(&staging.dead_letter_url).await?,
    );
    let Route {
        mut destination,
        watch_seconds,
        ..
    } = Route::to_queue(&queue);
    destination.messages = wanted.min(
        entries
            .iter()
            .filter(|entry| entry.has_group || !destination.fifo)
            .count() as i64,
    );
    let why = if plan
        .destinations
        .iter()
        .any(|real| real.arn == destination.arn)
    {
        "The staging queue is also this replay's destination, so a rehearsal would send messages twice."
    } else if queue
        .dead_letter_arn
        .is_some_and(|real| real != dead_letters.arn)
    {
        "The staging queue's redrive policy names another queue than `staging.dlq`, so Nixie would not see a copy fail."
    } else if destination.messages == 0 {
        "The staging queue is a FIFO queue, and none of these messages has a group id."
    } else {
        let observe_seconds = request
            .observe_seconds
            .unwrap_or(watch_seconds.max(settings.policy.min_observe_seconds));
        return Ok(Some(Rehearsal {
            destination,
            dead_letter_url: staging.dead_letter_url.clone(),
            observe_seconds,
        }));
    };
    Err(Problem::invalid(why).into())
}

/// The first that the staging queue can take.
fn rehearsed(plan: &Plan, ranked: &[PlanEntry]) -> Vec<PlanEntry> {
    let Some(Rehearsal { destination, .. }) = &plan.rehearsal else {
        return vec![];
    };
    let fit = ranked
        .iter()
        .filter(|entry| entry.has_group || !destination.fifo);
    fit.take(destination.messages as usize).copied().collect()
}

async fn check_native(plan: &Plan, router: &Router<'_>) -> Result<()> {
    let omitted = plan
        .left_out
        .iter()
        .filter(|out| out.why != Omission::NotInSqs);
    let unwanted = plan.warnings.iter().filter(|warning| warning.left_out);
    let mut moved_anyway = omitted
        .map(LeftOut::words)
        .chain(unwanted.map(|warning| warning.words()));
    let why = if plan.destinations.len() > 1 && router.needed_settings() {
        "Some messages name no source, and AWS can be given only one destination. Choose one, or \
         use a staged replay."
            .into()
    } else if let Some(words) = moved_anyway.next() {
        format!("AWS can leave nothing out, and Nixie would have to. {words}")
    } else if !router.has_a_source().await? {
        "AWS redrives only a queue that another queue's redrive policy points at, and Nixie sees \
         none. Use a staged replay."
            .into()
    } else {
        return Ok(());
    };
    Err(Problem::Invalid(why).into())
}

/// What the request leaves open comes from the queue's policy.
fn plan_settings(request: &ReplayRequest, settings: &QueueSettings) -> Plan {
    let policy = settings.policy;
    let rate_per_second = request
        .rate_per_second
        .unwrap_or(policy.default_rate(settings.capacity));
    Plan {
        send: if request.native {
            SendMode::Verbatim
        } else {
            request.send.unwrap_or_default()
        },
        tolerance: request.tolerance.unwrap_or(0.0),
        observe_seconds: request
            .observe_seconds
            .unwrap_or(policy.min_observe_seconds),
        least_seconds: Some(
            request
                .observe_seconds
                .unwrap_or(policy.min_observe_seconds),
        ),
        keeps_order: !request.include.contains(&WarningKind::BehindGroup),
        rate_per_second: if request.native {
            rate_per_second.floor().clamp(1.0, 500.0)
        } else {
            rate_per_second
        },
        max_backlog: request
            .max_backlog
            .or(policy.max_backlog)
            .filter(|_| !request.native),
        pause_between_stages: request.pause_between_stages || policy.pause_between_stages,
        approvers: policy.approvers,
        native: request.native,
        redirected: request.destination.is_some(),
        ..Plan::default()
    }
}

/// Where a message can go, or why it cannot.
async fn admit<'a>(
    candidate: &Candidate,
    request: &ReplayRequest,
    router: &'a mut Router<'_>,
) -> Result<Result<&'a Route, Omission>> {
    Ok(Err(match candidate.size {
        _ if candidate.held => Omission::Held,
        _ if candidate.applied => Omission::AlreadyApplied,
        _ if request.native && !candidate.in_sqs => Omission::NotInSqs,
        None => Omission::NoOriginal,
        _ if candidate.edit_failure.is_some() => Omission::EditFails,
        Some(size) => match router.route(candidate).await? {
            None => Omission::NoDestination,
            Some(route) if size > route.destination.max_message_size => Omission::TooLarge,
            Some(route) if route.destination.fifo && candidate.group_digest.is_none() => {
                Omission::NoGroup
            }
            Some(route) => return Ok(Ok(route)),
        },
    }))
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
