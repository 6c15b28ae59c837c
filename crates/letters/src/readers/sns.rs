//! An SNS notification that was not delivered raw.

use super::{Payload, Report};
use crate::{Attribute, AttributeValue, Letter, Remark, encodings::decode_base64, json::Object};

pub fn read(_: &Letter, body: &Object) -> Option<Report> {
    body.text("Type").filter(|kind| kind == "Notification")?;
    let (topic, message) = (body.string("TopicArn")?, body.get("Message")?);
    let attributes = body
        .get("MessageAttributes")
        .into_iter()
        .flat_map(|all| all.entries());
    Some(Report {
        format: "sns-wrapped",
        is_wrapper: true,
        wrapper_name: Some("sns"),
        origin: subscription(body).or(Some(topic)),
        payload: Payload::of(Some(message.text().into_owned())),
        subject: body.string("Subject"),
        attributes: attributes
            .filter_map(|(name, typed)| Some((name.into(), attribute(&typed.members())?)))
            .collect(),
        aliases: Vec::from_iter(body.string("MessageId")),
        remarks: vec![Remark::OneSubscriber],
        ..Report::default()
    })
}

/// Its ARN starts with the topic's.
fn subscription(body: &Object) -> Option<String> {
    let url = body.text("UnsubscribeURL")?;
    let mut query = form_urlencoded::parse(url.split_once('?')?.1.as_bytes());
    query.find_map(|(name, value)| (name == "SubscriptionArn").then(|| value.into()))
}

fn attribute(typed: &Object) -> Option<Attribute> {
    let (data_type, text) = (typed.string("Type")?, typed.string("Value")?);
    let value = if data_type.starts_with("Binary") {
        AttributeValue::Binary(decode_base64(text)?)
    } else {
        AttributeValue::Text(text)
    };
    Some(Attribute { data_type, value })
}
