//! A drill is on the record before it sends, and sends each message at most once.

use std::collections::BTreeMap;

use nixie_aws::{Accepted, Aws, Fault, MAX_ATTRIBUTES, Outgoing, QueueFacts, queue_name};
use nixie_domain::{
    Action, Actor, AuditAction, Drill, DrillId, MAX_WATCH_SECONDS, NewDrill, Problem, Subject,
    number,
};
use nixie_letters::{Attribute, AttributeValue, Letter};

use super::{ATTRIBUTE, DrillPlan, Drills, SendResult, SendResults, store};
use crate::{
    Error, Result,
    foundation::{
        audit,
        keys::random,
        queues::{self, QueueHandle, QueueSettings},
        text,
    },
    replays::{planning, returns::payload_digest, store::watches},
};

impl Drills {
    pub async fn start(&self, actor: &Actor, new: &NewDrill) -> Result<Drill> {
        self.db
            .authorize(actor, Action::Drill, &Subject::Queue(new.queue.clone()))
            .await?;
        let reason = text::optional("reason", &new.reason)?;
        let queue = queues::id_of(&mut *self.db.read().await?, &new.queue).await?;
        let Some(QueueHandle { settings, aws, .. }) = self
            .queues
            .find_configured(queue)
            .filter(|queue| queue.settings.drill)
        else {
            let why = format!(
                "A drill sends real messages, so {} has to opt in. Add drill = true to it in the config file.",
                new.queue
            );
            return Err(Problem::Conflict(why).into());
        };

        let (source, is_default_source) =
            source_to_drill(aws, settings, new.source.as_deref()).await?;
        let leads_here = source.dead_letter_arn == Some(aws.facts(&settings.url).await?.arn);
        let plan = DrillPlan {
            source_url: source.url.clone(),
            source_arn: source.arn.clone(),
            max_receive_count: source.max_receive_count.filter(|_| leads_here),
            is_default_source,
            mark: hex::encode(random::<6>()),
            valid_digest: payload_digest(&self.keys, &new.valid_message),
        };
        let poison = outgoing(&plan, &source, "poison", plan.poison(), &BTreeMap::new());
        let valid = outgoing(
            &plan,
            &source,
            "valid",
            new.valid_message.clone(),
            &new.attributes,
        );
        check(new, &valid.letter, &source)?;
        let taken = watches::failure_history(&mut *self.db.read().await?, queue)
            .await?
            .seconds_to_fail;
        // On a FIFO queue, the valid one waits behind the poison, and may then fail as often.
        let usual_watch = planning::watch_seconds(&source, taken) * if source.fifo { 2 } else { 1 };

        let mut tx = self.db.write().await?;
        let running = || {
            Problem::Conflict(format!(
                "A drill of {} is running. Wait for its report.",
                new.queue
            ))
        };
        let id = store::begin(
            &mut tx,
            queue,
            &plan,
            new.observe_seconds.unwrap_or(usual_watch),
        )
        .await
        .map_err(|error: Error| error.on_constraint("queue_has_one_drill", running))?;
        let action = AuditAction::StartDrill {
            queue: new.queue.clone(),
            source: source.name().into(),
            valid_digest: hex::encode(self.keys.digest_key().content_digest(&valid.letter)),
        };
        audit::record(
            &mut tx,
            actor,
            action,
            &Subject::Drill(id),
            reason.as_deref(),
        )
        .await?;
        tx.commit().await?;
        // A caller who hangs up must not leave it half sent.
        tokio::spawn(self.clone().send_both(aws.clone(), id, plan, poison, valid))
            .await
            .expect("sending does not panic")?;
        self.get(actor, id).await
    }

    async fn send_both(
        self,
        aws: Aws,
        id: DrillId,
        plan: DrillPlan,
        poison: Outgoing,
        valid: Outgoing,
    ) -> Result<()> {
        let poison = send_one(&aws, &plan, &poison).await;
        let valid = match poison {
            SendResult::Taken(_) => send_one(&aws, &plan, &valid).await,
            _ => SendResult::Refused("SQS did not confirm the poison message".into()),
        };
        let is_over = matches!(poison, SendResult::Refused(_));
        store::note_sent(
            &mut *self.db.pool().acquire().await?,
            id,
            &SendResults { poison, valid },
            is_over,
        )
        .await
    }
}

/// The source, and whether it is where a message that names none goes.
async fn source_to_drill(
    aws: &Aws,
    settings: &QueueSettings,
    asked: Option<&str>,
) -> Result<(QueueFacts, bool)> {
    if let Some(url) = settings
        .source
        .as_ref()
        .filter(|url| asked.is_none_or(|asked| asked == queue_name(url)))
    {
        return Ok((aws.facts(url).await?, true));
    }
    let sources = aws.sources_of(&settings.url).await?;
    let names = Vec::from_iter(sources.iter().map(QueueFacts::name)).join(", ");
    let why = match (&sources[..], asked) {
        ([only], None) => return Ok((only.clone(), true)),
        (_, Some(asked)) => match sources.iter().find(|source| source.name() == asked) {
            Some(source) => {
                return Ok((
                    source.clone(),
                    sources.len() == 1 && settings.source.is_none(),
                ));
            }
            None => format!("“{asked}” is not a source of this queue."),
        },
        ([], None) => {
            "No queue's redrive policy names this one. Set its `source` in the config file.".into()
        }
        (_, None) => format!("This queue has several sources. Choose one of: {names}."),
    };
    Err(Problem::Invalid(why).into())
}

async fn send_one(aws: &Aws, plan: &DrillPlan, message: &Outgoing) -> SendResult {
    match aws.send(&plan.source_url, &[message]).await.pop() {
        Some(Ok(Accepted::Queued(id))) => SendResult::Taken(id),
        Some(Err(error)) if error.fault != Fault::Unknown => SendResult::Refused(error.to_string()),
        _ => SendResult::Unknown,
    }
}

/// On a FIFO queue both are in a group of their own, so the poison blocks no real message.
fn outgoing(
    plan: &DrillPlan,
    source: &QueueFacts,
    part: &str,
    body: String,
    attributes: &BTreeMap<String, String>,
) -> Outgoing {
    let mark = format!("{}-{part}", plan.mark);
    let text = |(name, text)| {
        (
            name,
            Attribute {
                data_type: "String".into(),
                value: AttributeValue::Text(text),
            },
        )
    };
    let attributes = attributes
        .clone()
        .into_iter()
        .chain([(ATTRIBUTE.to_owned(), mark.clone())]);
    let group = source.fifo.then(|| {
        (
            "MessageGroupId".into(),
            format!("nixie-drill-{}", plan.mark),
        )
    });
    Outgoing {
        letter: Letter {
            body,
            attributes: attributes.map(text).collect(),
            system: group.into_iter().collect(),
            fetched: None,
        },
        deduplication_id: source.fifo.then_some(mark),
    }
}

fn check(new: &NewDrill, valid: &Letter, source: &QueueFacts) -> Result<(), Problem> {
    let is_forbidden = |character| {
        matches!(
            character,
            '\0'..='\u{8}' | '\u{b}' | '\u{c}' | '\u{e}'..='\u{1f}' | '\u{fffe}' | '\u{ffff}'
        )
    };
    Err(Problem::Invalid(if valid.body.trim().is_empty() {
        "The valid message is empty.".into()
    } else if valid.body.contains(is_forbidden) {
        "The valid message has a control character that SQS refuses.".into()
    } else if valid.size() > source.max_message_size as usize {
        format!(
            "The valid message is {} bytes with its attributes, and {} takes {}.",
            number(valid.size() as i64),
            source.name(),
            number(source.max_message_size.into())
        )
    } else if let Some((name, _)) = new.attributes.iter().find(|(name, value)| {
        !is_attribute_name(name) || value.is_empty() || value.contains(is_forbidden)
    }) {
        format!("SQS would refuse the name or the value of the attribute “{name}”.")
    } else if valid.attributes.len() > MAX_ATTRIBUTES {
        "The valid message can have 9 attributes, since the drill adds its own.".into()
    } else if new
        .observe_seconds
        .is_some_and(|seconds| !(1..=MAX_WATCH_SECONDS).contains(&seconds))
    {
        "A drill watches for 1 to 1,209,600 seconds.".into()
    } else {
        return Ok(());
    }))
}

fn is_attribute_name(name: &str) -> bool {
    let is_word = |word: &str| {
        !word.is_empty()
            && word
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
    };
    let is_reserved = ["aws.", "amazon."]
        .iter()
        .any(|start| name.to_lowercase().starts_with(start));
    name.len() <= 256 && name.split('.').all(is_word) && !is_reserved
}
