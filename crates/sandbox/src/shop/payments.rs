//! Payments, whose consumer records no error, and backs off until SQS moves a failure.

use serde_json::{Value, json};

use super::{
    causes::Fixes,
    consumer::Handler,
    message::{Message, timestamp},
    order::{Order, Snag},
};

pub const HANDLER: Handler = Handler::BacksOff(handle);

const CAPTURED: &str = "payment.captured";
const REFUND_REQUESTED: &str = "refund.requested";
const DISPUTE_OPENED: &str = "dispute.opened";

pub fn events(order: &Order) -> impl Iterator<Item = Message> {
    let sequel = match order.snag {
        Some(Snag::Refunded) => Some(event(order, REFUND_REQUESTED, Some("damaged_in_transit"))),
        Some(Snag::Disputed) => Some(event(order, DISPUTE_OPENED, Some("item_not_received"))),
        _ => None,
    };
    [event(order, CAPTURED, None)].into_iter().chain(sequel)
}

fn event(order: &Order, kind: &str, reason: Option<&str>) -> Message {
    let mut event = json!({
        "type": kind,
        "orderId": order.id,
        "customerId": order.customer(),
        "occurredAt": timestamp(),
        "amountCents": order.total_cents(),
        "currency": "USD",
        "card": { "brand": "visa", "number": "4242424242424242", "expires": "12/34" },
        "gateway": { "url": "https://pay.example.com/v1", "apiKey": "demo-key-not-a-real-secret" },
    });
    if let Some(reason) = reason {
        event["reason"] = reason.into();
    }
    Message::new(event)
        .fifo_group(order.customer())
        .attribute("eventType", "String", kind)
        .attribute("amount", "Number.cents", order.total_cents())
        .binary_attribute("ledgerRef", &u64::from(order.id).to_be_bytes())
}

fn handle(body: &str, fixes: &Fixes) -> bool {
    let event: Value = serde_json::from_str(body).unwrap_or_default();
    match event["type"].as_str() {
        Some(CAPTURED) => true,
        Some(REFUND_REQUESTED) => fixes.refunds.is_fixed(),
        _ => false,
    }
}
