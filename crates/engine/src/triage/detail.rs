//! One message in full: masked for everyone, and in the clear for an approver who gives a reason.

use base64::{Engine as _, prelude::BASE64_STANDARD};
use nixie_domain::{
    Action, Actor, Contents, Deed, Failure, Message, MessageDetail, MessageId, ShownAttribute,
};
use nixie_letters::{Attribute, AttributeValue, Letter};
use sqlx::PgConnection;

use super::store::messages;
use crate::{Engine, Result, audit, failures, grouping, queues, text};

impl Engine {
    pub async fn message(&self, actor: &Actor, id: MessageId) -> Result<MessageDetail> {
        self.db
            .authorize(actor, Action::Read, &format!("message/{id}"))
            .await?;
        let mut tx = self.db.read().await?;
        let message = messages::load(&mut tx, &[id.0])
            .await?
            .pop()
            .ok_or_else(|| id.not_found())?;
        self.detail(&mut tx, message).await
    }

    pub(super) async fn detail(
        &self,
        db: &mut PgConnection,
        message: Message,
    ) -> Result<MessageDetail> {
        if message.removed.is_some() {
            return Ok(MessageDetail {
                message,
                contents: Contents::default(),
                has_original: false,
                remarks: vec![],
                failure: Failure::default(),
            });
        }
        let queue = queues::id_of(db, &message.queue).await?;
        let pointers = grouping::pointers_of(db, queue).await?;
        let (first, (telling_queue, telling)) =
            messages::first_and_telling_arrival(db, message.id).await?;
        let (telling_id, first, telling) = (
            telling.sqs_message_id.clone(),
            self.keys.open(first)?,
            self.keys.open(telling)?,
        );

        let reading = nixie_letters::read(&telling, &pointers);
        let reported = failures::of_arrivals(db, &[(telling_queue, &telling_id, &reading.aliases)])
            .await?
            .remove(0);
        let reported = reported
            .filter(|_| !reading.names_its_cause())
            .map(|failure| {
                failure
                    .masked(&nixie_letters::mask_for(&telling, &pointers.masked))
                    .1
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
        };
        let remarks = if first == telling {
            reading.remarks
        } else {
            nixie_letters::read(&first, &pointers).remarks
        };
        let mask = nixie_letters::mask_for(&first, &pointers.masked);
        Ok(MessageDetail {
            message,
            contents: contents(
                &first,
                |text| mask.text(text).into(),
                |name, attribute| mask.attribute(name, attribute),
            ),
            has_original: nixie_letters::original(&first).is_some(),
            remarks: remarks
                .into_iter()
                .filter(|remark| remark.applies(false))
                .map(|remark| remark.words().into())
                .collect(),
            failure,
        })
    }

    /// The message as it first arrived. Nothing is shown unless the event has been committed.
    pub async fn reveal(&self, actor: &Actor, id: MessageId, reason: &str) -> Result<Contents> {
        let subject = format!("message/{id}");
        self.db.authorize(actor, Action::Reveal, &subject).await?;
        let reason = text::required("reason", reason)?;
        let mut tx = self.db.write().await?;
        let letter = self
            .keys
            .open(messages::first_and_telling_arrival(&mut tx, id).await?.0)?;
        let seq = audit::record(&mut tx, actor, Deed::Reveal {}, &subject, Some(&reason)).await?;
        messages::link_to_event(&mut tx, &[id.0], seq).await?;
        tx.commit().await?;
        Ok(contents(
            &letter,
            str::to_owned,
            |_, attribute| match &attribute.value {
                AttributeValue::Text(text) => text.clone(),
                AttributeValue::Binary(bytes) => BASE64_STANDARD.encode(bytes),
            },
        ))
    }
}

fn contents(
    letter: &Letter,
    show: impl Fn(&str) -> String,
    show_value: impl Fn(&str, &Attribute) -> String,
) -> Contents {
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
        payload: nixie_letters::payload(letter)
            .filter(|payload| *payload != letter.body)
            .map(|payload| show(&payload)),
    }
}
