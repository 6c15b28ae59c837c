//! Turning what a drill saw into the observations of its report.

use nixie_aws::queue_name;
use nixie_domain::{
    AlertReport, Observation,
    Proof::{self, *},
    count, span,
};

use super::{DrillPlan, ParkedMessage, SeenArrivals, SendResult, SendResults};

pub struct Sightings<'a> {
    pub plan: &'a DrillPlan,
    pub sent: &'a SendResults,
    pub seen: &'a SeenArrivals,
    /// Why the source may still hold either message.
    pub undrained: Option<String>,
    /// Why intake may have missed one.
    pub blind_spot: Option<String>,
    /// The alert of the poison's class, and whether it fired during the drill.
    pub alert: Option<(&'a AlertReport, bool)>,
}

type Judgement = (Proof, String);

pub fn observations(sightings: &Sightings) -> Vec<Observation> {
    let of_poison =
        |judge: fn(&Sightings, &ParkedMessage) -> Judgement| match &sightings.seen.poison {
            Some(poison) => judge(sightings, poison),
            None => (NotObserved, "The poison message was not seen.".into()),
        };
    let claims = [
        ("poison-parked", poison_parked(sightings)),
        ("receives", of_poison(receives)),
        ("valid-not-parked", valid_not_parked(sightings)),
        ("source-drained", source_drained(sightings)),
        ("alert-fired", of_poison(alert_fired)),
    ];
    claims
        .map(|(claim, (result, words))| Observation {
            claim: claim.into(),
            result,
            words,
        })
        .into()
}

impl Sightings<'_> {
    fn source(&self) -> &str {
        queue_name(&self.plan.source_url)
    }

    /// Why not seeing a message proves nothing.
    fn why_unproven(&self, what: &str, sending: &SendResult) -> Option<String> {
        Some(
            match (
                sending,
                &self.undrained,
                &self.blind_spot,
                self.seen.nameless,
            ) {
                (SendResult::Refused(why), ..) => {
                    format!("The {what} message was not sent. {why}.")
                }
                (SendResult::Unknown, ..) => {
                    format!("Whether SQS took the {what} message is not known.")
                }
                (_, Some(_), ..) => format!(
                    "The {what} message was not seen parked, but may still be in {}.",
                    self.source()
                ),
                (_, _, Some(why), _) => format!("The {what} message was not seen parked. {why}"),
                (.., 0) => return None,
                (.., nameless) => format!(
                    "The {what} message was not recognised, but {} arrived without an original or an id.",
                    count(nameless, "dead letter")
                ),
            },
        )
    }
}

fn poison_parked(sightings: &Sightings) -> Judgement {
    let (plan, source) = (sightings.plan, sightings.source());
    let Some(poison) = &sightings.seen.poison else {
        return match sightings.why_unproven("poison", &sightings.sent.poison) {
            Some(why) => (NotObserved, why),
            None => (
                Failed,
                format!(
                    "The poison message left {source} and was not parked here. Its consumer \
                     drops what it cannot read, or sends it elsewhere."
                ),
            ),
        };
    };
    let is_known = poison
        .claimed_destination
        .as_ref()
        .map_or(plan.is_default_source, |claimed| claimed == source);
    let (proof, how) = match &poison.source_arn {
        Some(arn) if *arn == plan.source_arn => (Passed, format!("with its source {source}")),
        Some(arn) => (
            Failed,
            format!("but came from {arn}, so a replay would not go to {source}"),
        ),
        None if !poison.has_original => (
            Failed,
            "but without its original, so it could not be replayed".into(),
        ),
        None if is_known => (Passed, format!("and a replay would go to {source}")),
        None => (
            Failed,
            format!("but nothing says that it came from {source}"),
        ),
    };
    (
        proof,
        format!(
            "The poison was parked as message {}, {how}.",
            poison.message
        ),
    )
}

/// Receives count across queues, so on AWS Nixie's own is one more than the policy's.
fn receives(sightings: &Sightings, poison: &ParkedMessage) -> Judgement {
    if poison.source_arn.is_none() {
        let within = span(poison.after_seconds + 1);
        return match poison.attempts {
            Some(tries @ 2..) => (
                Failed,
                format!(
                    "Its consumer parked it only after {tries} tries, though none can cure a malformed message."
                ),
            ),
            _ => (Passed, format!("Its consumer parked it, within {within}.")),
        };
    }
    match (
        poison.receive_count.map(|count| count - 1),
        sightings.plan.max_receive_count,
    ) {
        (Some(receives), Some(most)) if receives == most => (
            Passed,
            format!("SQS moved it after exactly {}.", count(most, "receive")),
        ),
        (Some(receives), Some(most)) if receives > most => (
            NotObserved,
            format!(
                "SQS counts {}, and the policy says {most}. Any other look at the dead-letter queue counts too.",
                count(receives, "receive")
            ),
        ),
        (_, None) => (
            NotObserved,
            "SQS moved it, but the source's redrive policy names another queue.".into(),
        ),
        _ => (
            NotObserved,
            "SQS moved it, but its receive count did not carry over, as in some emulators.".into(),
        ),
    }
}

fn valid_not_parked(sightings: &Sightings) -> Judgement {
    match (
        &sightings.seen.valid,
        sightings.why_unproven("valid", &sightings.sent.valid),
    ) {
        (Some(valid), _) => (
            Failed,
            format!(
                "The valid message was parked too, as message {}.",
                valid.message
            ),
        ),
        (None, Some(why)) => (NotObserved, why),
        (None, None) => (Passed, "The valid message was not parked.".into()),
    }
}

fn source_drained(sightings: &Sightings) -> Judgement {
    match (&sightings.undrained, &sightings.sent.poison) {
        (Some(why), _) => (NotObserved, why.clone()),
        (None, SendResult::Refused(_)) => (NotObserved, "Nothing was sent.".into()),
        (None, _) => (
            Passed,
            format!("{} holds neither message any more.", sightings.source()),
        ),
    }
}

fn alert_fired(sightings: &Sightings, _: &ParkedMessage) -> Judgement {
    let Some((report, is_new)) = sightings.alert else {
        return (
            Failed,
            "No alert fired for the poison's class. It may be snoozed.".into(),
        );
    };
    let routes = Vec::from_iter(
        report
            .deliveries
            .iter()
            .map(|delivery| delivery.route.as_str()),
    )
    .join(", ");
    match report
        .deliveries
        .iter()
        .find(|delivery| !delivery.told_firing)
    {
        _ if routes.is_empty() => (
            Failed,
            "An alert fired, but no alert route hears of it.".into(),
        ),
        Some(undelivered) => (
            Failed,
            format!(
                "An alert fired, but did not reach {}. {}.",
                undelivered.route,
                undelivered
                    .problem
                    .as_deref()
                    .unwrap_or("It is still waiting")
            ),
        ),
        None if is_new => (Passed, format!("An alert fired, and reached {routes}.")),
        None => (
            NotObserved,
            format!(
                "The poison's class was failing already, so no new alert was due. The earlier one reached {routes}."
            ),
        ),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_moved_message_has_been_received_once_more_than_the_policy_says() {
        let (plan, sent, seen) = (
            DrillPlan {
                max_receive_count: Some(5),
                ..DrillPlan::default()
            },
            SendResults::default(),
            SeenArrivals::default(),
        );
        let sightings = Sightings {
            plan: &plan,
            sent: &sent,
            seen: &seen,
            undrained: None,
            blind_spot: None,
            alert: None,
        };
        let after = |count| {
            receives(
                &sightings,
                &ParkedMessage {
                    source_arn: Some("arn".into()),
                    receive_count: count,
                    ..ParkedMessage::default()
                },
            )
            .0
        };
        assert_eq!(
            [Some(6), Some(7), Some(5), Some(1), None].map(after),
            [Passed, NotObserved, NotObserved, NotObserved, NotObserved]
        );
    }
}
