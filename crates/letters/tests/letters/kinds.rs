//! The kind of a payload that has no error. The cases are model-written.

use nixie_letters::Letter;
use serde_json::{Value, json};

use crate::{letter, reading, with_attributes};

fn kind(letter: &Letter) -> String {
    reading(letter).title.replace("No error known: ", "")
}

fn notice(subject: &str, message: Value) -> Letter {
    let message = message.to_string();
    letter(
        json!({ "Type": "Notification", "TopicArn": "t", "Subject": subject, "Message": message }),
    )
}

#[test]
fn a_kind_is_found_in_any_spelling() {
    let record = |source: &str, name: &str| json!({ "Records": [{ "eventSource": source, "eventName": name }] });
    for (body, expected) in [
        (
            json!({ "job_class": "ChargeCardJob", "arguments": [7] }),
            "ChargeCardJob",
        ),
        (json!({ "event_name": "order.placed" }), "order.placed"),
        (json!({ "MESSAGE-TYPE": "Refund" }), "Refund"),
        (json!({ "notificationType": "Bounce" }), "Bounce"),
        (json!({ "class": "Shop::SyncWorker" }), "Shop::SyncWorker"),
        (
            json!({ "class": "JobWrapper", "wrapped": "DigestJob" }),
            "DigestJob",
        ),
        (json!({ "Task": "send_email" }), "send_email"),
        (
            json!({ "type": "command", "commandName": "Reindex" }),
            "Reindex",
        ),
        (
            json!({ "type": "paid", "notificationType": "email" }),
            "paid",
        ),
        (
            json!({ "header": { "EventType": "Packed" }, "class": "economy" }),
            "Packed",
        ),
        (json!({ "_meta": { "type": "Packed" } }), "Packed"),
        (
            json!({ "job_class": "ActionMailer::MailDeliveryJob", "arguments": ["UserMailer", "welcome", "deliver_now"] }),
            "UserMailer#welcome",
        ),
        (record("aws:dynamodb", "INSERT"), "dynamodb:INSERT"),
        (
            record("aws:kinesis", "aws:kinesis:record"),
            "kinesis:record",
        ),
        (
            record("aws:s3", "s3:ObjectCreated:Put"),
            "s3:ObjectCreated:Put",
        ),
        (
            json!({ "Records": [{ "EventSource": "aws:sns" }] }),
            "Records of sns",
        ),
        (json!({ "evtType": "Paid" }), "Paid"),
        (json!({ "MsgType": 3 }), "type 3"),
        (json!({ "__typename": "Order" }), "Order"),
        (json!({ "pattern": "order_paid", "data": {} }), "order_paid"),
        (json!({ "event": { "type": "Paid" } }), "Paid"),
        (
            json!({ "type": "Paid", "data": { "type": "card" } }),
            "Paid",
        ),
        (json!([{ "event": "bounce" }]), "JSON array of bounce"),
        (
            json!({ "records": [{ "eventSource": "aws:ses" }] }),
            "Records of ses",
        ),
        (json!({ "records": [{ "n": 1 }] }), "JSON {records}"),
        (json!({ "job": 7 }), "JSON {job}"),
        (json!({ "task": "Buy milk for Ana" }), "JSON {task}"),
        (
            json!({ "job": "7f0c2a52-1b7e-4f4c-9d0e-3a6b8c1d2e4f" }),
            "JSON {job}",
        ),
        (
            json!({ "fileName": "a", "transactionType": "debit" }),
            "JSON {fileName, transactionType}",
        ),
    ] {
        assert_eq!(kind(&letter(&body)), expected, "{body}");
    }
    let labelled = with_attributes(letter("{}"), &[("X-Event-Type", "Packed")]);
    assert_eq!(kind(&labelled), "Packed");
}

#[test]
fn a_subject_is_a_kind_without_its_values() {
    for (subject, expected) in [
        ("OrderPlaced", "OrderPlaced"),
        ("Order Cancelled", "Order Cancelled"),
        ("Order - Shipped", "Order Shipped"),
        ("Order #48113 shipped", "Order <value> shipped"),
        ("Welcome, Ana Lopez!", "Welcome <value>"),
        ("New message from bob", "New message from <value>"),
        ("Ana Lopez signed up", "<value> signed up"),
        ("Ana sent you a parcel", "<value> sent you a parcel"),
        ("Invoice Ines", "Invoice <value>"),
        ("Ines", "JSON {customer}"),
    ] {
        assert_eq!(
            kind(&notice(subject, json!({ "customer": "Ines" }))),
            expected
        );
    }
    assert_eq!(kind(&notice("News", json!({ "type": "paid" }))), "paid");
}
