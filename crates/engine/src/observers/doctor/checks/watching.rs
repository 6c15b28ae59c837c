//! Whether each queue has an owner, an alarm that works and an alert route.

use std::collections::{BTreeMap, HashMap};

use nixie_aws::{AGE, Alarm, VISIBLE, queue_name};
use nixie_domain::{AlertKind, Finding, IntakeMode, Pair, Severity::Silence};

use super::{Check, exactly};
use crate::{
    foundation::queues::QueueSettings,
    observers::{
        alerts::Audience,
        doctor::{
            fix::Fix,
            survey::{Survey, Surveyed},
        },
    },
};

const OLD_SECONDS: i64 = 3600;
const UNROUTED: &str = "Nixie empties this queue, which keeps its CloudWatch alarm quiet. Its \
    alerts first_message, new_class and came_back take over, and not all of them have a route.";
const BLIND_FIX: &str = "# Give Nixie's `oldest_age` alert a route in `alert_routes`, then take this \
    queue's age out of the alarm.";

pub fn findings(survey: &Survey) -> Vec<Finding> {
    let alarms = survey.alarms.as_deref().map(Alarms::new);
    let check = |queue| {
        [
            no_owner(survey, queue),
            alarms.as_ref().and_then(|alarms| alarms.lacking(queue)),
            alarms.as_ref().and_then(|alarms| alarms.blinded(queue)),
        ]
    };
    survey.queues.values().flat_map(check).flatten().collect()
}

fn no_owner(survey: &Survey, queue: &Surveyed) -> Option<Finding> {
    let target = queue.facts.dead_letter_arn.as_ref();
    let is_covered_by_its_target =
        !queue.is_dead_letter_queue() && target.is_some_and(|target| !survey.gone.contains(target));
    let is_unknown = survey
        .sources_of(queue)
        .chain([queue])
        .any(|each| each.tags_are_unknown);
    if is_covered_by_its_target || is_unknown || survey.owner_of(queue).is_some() {
        return None;
    }
    let message = "No owner tag or config line says who answers for its failures. Put your team's name in the fix.";
    Some(queue.finding(
        Check::NoOwner,
        Silence,
        message.into(),
        Fix::owner(&queue.facts),
    ))
}

struct Alarms<'a> {
    by_watch: HashMap<(&'a str, Option<&'a str>), Vec<&'a Alarm>>,
    /// The SNS topic that most alarms on queues notify.
    usual_topic: Option<&'a str>,
}

impl<'a> Alarms<'a> {
    fn new(alarms: &'a [Alarm]) -> Self {
        let (mut by_watch, mut topics) = (HashMap::<_, Vec<_>>::new(), BTreeMap::<_, usize>::new());
        for alarm in alarms {
            by_watch
                .entry((alarm.metric.as_str(), alarm.queue.as_deref()))
                .or_default()
                .push(alarm);
            for topic in alarm
                .actions
                .iter()
                .filter(|action| action.contains(":sns:"))
            {
                *topics.entry(topic.as_str()).or_default() += 1;
            }
        }
        let usual_topic = topics
            .into_iter()
            .max_by_key(|(_, uses)| *uses)
            .map(|(topic, _)| topic);
        Self {
            by_watch,
            usual_topic,
        }
    }

    fn lacking(&self, queue: &Surveyed) -> Option<Finding> {
        let facts = &queue.facts;
        let old = OLD_SECONDS.min(facts.retention_seconds / 2);
        let (metric, ending, above, risk) = match queue.is_dead_letter_queue() {
            true => (VISIBLE, "not-empty", 0, "dead letters can wait unseen"),
            false => (
                AGE,
                "too-old",
                old,
                "messages behind a stopped consumer can wait unseen",
            ),
        };
        let watches = [Some(facts.name()), None]
            .into_iter()
            .filter_map(|name| self.by_watch.get(&(metric, name)));
        let watching = Vec::from_iter(watches.flatten());
        if queue.is_foreign || watching.iter().any(|alarm| !alarm.actions.is_empty()) {
            return None;
        }
        let mut message = format!(
            "Nothing alarms on its {metric}, so {risk} until they expire after {}.",
            exactly(facts.retention_seconds)
        );
        if let Some(mute) = watching.first() {
            message += &format!(
                " The alarm {} watches it, but has no action that is enabled.",
                mute.name
            );
        }
        let placeholder = facts.address().beside("sns", "alerts");
        if self.usual_topic.is_none() {
            message += " In the fix, put an SNS topic that reaches a person in place of `alerts`.";
        }
        Some(queue.finding(
            Check::NoAlarm,
            Silence,
            message,
            Fix::alarm(
                facts,
                (metric, ending),
                above,
                self.usual_topic.unwrap_or(&placeholder),
            ),
        ))
    }

    /// An alarm on the age of every queue is there for the sources, so only one that names this queue counts.
    fn blinded(&self, queue: &Surveyed) -> Option<Finding> {
        if queue.is_foreign || !queue.is_age_hidden_by_sweeps() {
            return None;
        }
        let watching = self.by_watch.get(&(AGE, Some(queue.facts.name())))?;
        let alarm = watching.iter().find(|alarm| !alarm.actions.is_empty())?;
        let message = format!(
            "The alarm {} watches its {AGE}, and is blind under `copy` intake. Each sweep receives \
             every message, and SQS leaves a message out of that metric after three receives.",
            alarm.name
        );
        let fix = Fix {
            command: BLIND_FIX.into(),
            terraform: String::new(),
        };
        Some(queue.finding(Check::BlindAgeAlarm, Silence, message, fix))
    }
}

pub fn unrouted(
    configured: &[&QueueSettings],
    audiences: &[&Audience],
    pairs: &[Pair],
) -> Vec<Finding> {
    let is_routed = |settings: &QueueSettings| {
        let is_heard = |kind| {
            audiences
                .iter()
                .any(|audience| audience.hears(settings, kind))
        };
        [
            AlertKind::FirstMessage,
            AlertKind::NewClass,
            AlertKind::CameBack,
        ]
        .into_iter()
        .all(is_heard)
    };
    let finding = |settings: &&QueueSettings| Finding {
        check: Check::NoAlertRoute.to_string(),
        queue: queue_name(&settings.url).into(),
        dead_letter_queue: Some(queue_name(&settings.url).into()),
        pair: pairs
            .iter()
            .find(|pair| pair.queue.as_ref() == Some(&settings.name))
            .map(|pair| pair.arn.clone()),
        severity: Silence,
        message: UNROUTED.into(),
        fix: "# Add a route to `alert_routes` in the config file.".into(),
        terraform: String::new(),
    };
    configured
        .iter()
        .filter(|settings| settings.intake == IntakeMode::Move && !is_routed(settings))
        .map(finding)
        .collect()
}
