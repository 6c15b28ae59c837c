//! One message in full: masked for everyone, and in the clear for an approver who gives a reason.

use std::{
    collections::{HashMap, hash_map::Entry},
    sync::Arc,
};

use base64::{Engine as _, prelude::BASE64_STANDARD};
use nixie_domain::{
    Action, Actor, AuditAction, Contents, DecodedText, Failure, Message, MessageDetail, MessageId,
    ShownAttribute, Subject,
};
use nixie_letters::{Attribute, AttributeValue, Letter, Mask, ParsedLetter, Pointers, Reading};
use sqlx::PgConnection;

use crate::{
    Error, Result,
    classes::failures::{self, StoredFailure},
    foundation::{
        audit,
        database::{Database, column},
        keys::Keyring,
        queues::{self, QueueId, Queues},
        text,
    },
    messages::{
        objects,
        stored::{self, SealedArrivals},
    },
};

/// Opens stored messages.
#[derive(Clone)]
pub struct Details {
    pub(crate) db: Database,
    pub(crate) keys: Arc<Keyring>,
    pub(crate) queues: Queues,
}

impl Details {
    pub async fn message(&self, actor: &Actor, id: MessageId) -> Result<MessageDetail> {
        self.db
            .authorize(actor, Action::Read, &Subject::Message(id))
            .await?;
        let mut found = self.load(&mut *self.db.read().await?, &[id.0]).await?;
        Ok(found.next().ok_or_else(|| id.not_found())?)
    }

    /// The messages in the order of their ids. All of their stored bytes are in memory at once, but each payload is
    /// decoded to be shown only when its turn comes.
    pub(crate) async fn load(
        &self,
        db: &mut PgConnection,
        ids: &[i64],
    ) -> Result<impl Iterator<Item = MessageDetail> + Send + use<>> {
        let messages = stored::load(db, ids).await?;
        let kept = messages.iter().filter(|message| message.removed.is_none());
        let kept = Vec::from_iter(kept.map(|message| message.id.0));
        let sealed = stored::arrivals(db, &kept).await?;
        let mut objects = objects::remarks(db, &self.queues, &kept).await?;
        let (mut pointers_by_queue, mut opened) = (HashMap::new(), vec![]);
        let mut problems = HashMap::new();
        for (id, arrivals) in kept.into_iter().zip(sealed) {
            if let Entry::Vacant(unknown) = pointers_by_queue.entry(arrivals.queue) {
                unknown.insert(Arc::new(queues::pointers_of(db, arrivals.queue).await?));
            }
            let pointers = pointers_by_queue[&arrivals.queue].clone();
            match Opened::new(&self.keys, arrivals, pointers) {
                Ok(one) => opened.push(one),
                Err(error) => _ = problems.insert(id, why_unopened(id, &error)),
            }
        }
        let names = column(&opened, |one| {
            (
                one.deciding_queue,
                one.deciding_id.as_str(),
                self.keys.id_digests(&one.reading.aliases),
            )
        });
        let reported = failures::of_arrivals(db, &names).await?;
        let mut opened = opened.into_iter().zip(reported);
        Ok(messages.into_iter().map(move |message: Message| {
            let problem = problems.remove(&message.id.0);
            if message.removed.is_none() && problem.is_none() {
                let (opened, reported) = opened.next().expect("each other message was opened");
                let mut detail = opened.describe(message, reported);
                detail.remarks.extend(objects.remove(&detail.message.id.0));
                detail
            } else {
                MessageDetail {
                    message,
                    contents: Contents::default(),
                    has_original: false,
                    remarks: vec![],
                    failure: Failure::default(),
                    problem,
                }
            }
        }))
    }

    /// The message as it first arrived. Nothing is shown unless the event has been committed.
    pub async fn reveal(&self, actor: &Actor, id: MessageId, reason: &str) -> Result<Contents> {
        let subject = Subject::Message(id);
        self.db.authorize(actor, Action::Reveal, &subject).await?;
        let reason = text::required("reason", reason)?;
        let mut tx = self.db.write().await?;
        let arrivals = stored::arrivals(&mut tx, &[id.0]).await?.pop();
        let arrivals = arrivals.ok_or_else(|| id.not_found())?;
        let pointers = queues::pointers_of(&mut tx, arrivals.queue).await?;
        let letter = self.keys.open(arrivals.first)?;
        let seq = audit::record(
            &mut tx,
            actor,
            AuditAction::Reveal {},
            &subject,
            Some(&reason),
        )
        .await?;
        audit::link_to_event(&mut tx, &[id.0], seq).await?;
        tx.commit().await?;
        Ok(contents(&ParsedLetter::new(&letter, &pointers), None))
    }
}

fn why_unopened(id: i64, error: &Error) -> String {
    tracing::error!(%error, "a message cannot be opened");
    let why = match error {
        Error::Setup(_) => "this Nixie process lacks its key",
        _ => "its stored record is damaged",
    };
    format!("Message {id} cannot be read: {why}.")
}

/// A message whose payload is still kept.
struct Opened {
    pointers: Arc<Pointers>,
    first: Letter,
    /// The arrival that decides its class, unless that is the first.
    later: Option<Letter>,
    deciding_queue: QueueId,
    deciding_id: String,
    reading: Reading,
}

impl Opened {
    fn new(keys: &Keyring, arrivals: SealedArrivals, pointers: Arc<Pointers>) -> Result<Self> {
        let deciding_id = arrivals
            .deciding
            .as_ref()
            .unwrap_or(&arrivals.first)
            .name
            .clone();
        let first = keys.open(arrivals.first)?;
        let later = arrivals
            .deciding
            .map(|deciding| keys.open(deciding))
            .transpose()?;
        Ok(Self {
            reading: nixie_letters::read(later.as_ref().unwrap_or(&first), &pointers),
            deciding_queue: arrivals.deciding_queue,
            pointers,
            first,
            later,
            deciding_id,
        })
    }

    fn describe(self, message: Message, reported: Option<StoredFailure>) -> MessageDetail {
        let Self {
            pointers,
            first,
            later,
            reading,
            ..
        } = self;
        let parsed = ParsedLetter::new(&first, &pointers);
        let mask = parsed.mask();
        let reported = reported.filter(|_| !reading.names_its_cause());
        let reported = reported.map(|failure| match &later {
            None => failure.masked(parsed.payload(), &mask).1,
            Some(later) => {
                let later = ParsedLetter::new(later, &pointers);
                failure.masked(later.payload(), &later.mask()).1
            }
        });
        let error = reported.as_ref().unwrap_or(&reading);
        let failure = Failure {
            format: reading.format.into(),
            wrappers: reading
                .wrappers
                .iter()
                .map(|&wrapper| wrapper.into())
                .collect(),
            reported: reported.is_some(),
            error_type: error.error_type.clone(),
            error_text: error.error_text.clone(),
            stack: error.stack.clone(),
            attempts: reading.attempts,
            consumer_version: reading.consumer_version,
            origin: reading.origin,
            fetch_command: reading.fetch_command,
        };
        let remarks = match later {
            None => reading.remarks,
            Some(_) => parsed.read().remarks,
        };
        // Where the original is a guess, what a replay changes is up to its requester.
        let is_unsure = remarks.contains(&nixie_letters::Remark::OriginalInDoubt);
        MessageDetail {
            message,
            contents: contents(&parsed, Some(&mask)),
            has_original: nixie_letters::original(&first).is_some(),
            remarks: remarks
                .into_iter()
                .filter(|remark| remark.applies(false) && remark.applies(is_unsure))
                .map(|remark| remark.words().into())
                .collect(),
            failure,
            problem: None,
        }
    }
}

/// In the clear if there is no mask.
fn contents(parsed: &ParsedLetter, mask: Option<&Mask>) -> Contents {
    let letter = parsed.letter();
    let show =
        |text: &str| mask.map_or_else(|| text.to_owned(), |mask| mask.text(text).into_owned());
    let show_value = |name: &str, attribute: &Attribute| match (mask, &attribute.value) {
        (Some(mask), _) => mask.attribute(name, attribute),
        (None, AttributeValue::Text(text)) => text.clone(),
        (None, AttributeValue::Binary(bytes)) => BASE64_STANDARD.encode(bytes),
    };
    let decoded = mask.map_or_else(
        || parsed.revealed_texts(),
        |mask| parsed.decoded_texts(mask),
    );
    let decoded = decoded.into_iter().map(|decoded| DecodedText {
        pointer: (!decoded.is_attribute).then(|| decoded.name.clone()),
        attribute: decoded.is_attribute.then_some(decoded.name),
        text: decoded.text,
    });
    let attributes = letter
        .attributes
        .iter()
        .map(|(name, attribute)| ShownAttribute {
            name: show(name),
            data_type: show(&attribute.data_type),
            value: show_value(name, attribute),
        });
    let system_attributes = letter.system.iter().map(|(name, value)| ShownAttribute {
        name: name.clone(),
        data_type: "String".into(),
        value: show(value),
    });
    Contents {
        body: show(&letter.body),
        attributes: attributes.collect(),
        system_attributes: system_attributes.collect(),
        payload: (parsed.payload())
            .filter(|payload| *payload != letter.body)
            .map(show),
        decoded: decoded.collect(),
    }
}
