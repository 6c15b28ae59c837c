//! E-mail, whose consumer parks its failures in the two ways that Lambda does.

use serde_json::{Value, json};

use super::{
    causes::Fixes,
    consumer::Handler,
    message::{Message, timestamp},
    order::{Order, Snag},
};
use crate::{
    ids::uuid,
    sqs::{ACCOUNT, REGION},
};

pub const HANDLER: Handler = Handler::Parks(handle);

const SHIPPED: &str = "order-shipped";
const INVOICE: &str = "invoice-pdf";

pub fn requested(order: &Order) -> Message {
    let template = match order.snag {
        Some(Snag::Untracked) => SHIPPED,
        Some(Snag::WantsInvoice) => INVOICE,
        _ => "order-confirmed",
    };
    let items = order
        .lines
        .iter()
        .map(|line| json!({ "name": line.name, "quantity": line.quantity }));
    Message::new(json!({
        "type": "email.requested",
        "orderId": order.id,
        "to": order.email(),
        "template": template,
        "locale": "en",
        "data": { "items": items.collect::<Value>(), "totalCents": order.total_cents(), "currency": "USD" },
    }))
}

fn handle(body: &str, fixes: &Fixes) -> Result<(), Message> {
    let email: Value = serde_json::from_str(body).unwrap_or_default();
    let untracked = email["data"]["shipment"].is_null();
    match email["template"].as_str() {
        Some(SHIPPED) if untracked && !fixes.templates.is_fixed() => Err(type_error_record(body)),
        Some(INVOICE) => Err(timed_out(body)),
        _ => Ok(()),
    }
}

/// What Lambda sends to a function's dead-letter queue: the event, with three attributes.
fn timed_out(body: &str) -> Message {
    let request_id = uuid();
    let error = format!(
        "{} {request_id} Task timed out after 30.0{} seconds",
        timestamp(),
        fastrand::u8(..10)
    );
    Message::new(body)
        .attribute("RequestID", "String", request_id)
        .attribute("ErrorCode", "Number", 200)
        .attribute("ErrorMessage", "String", error)
}

/// What Lambda sends to an on-failure destination: a record with the event's exact text inside.
fn type_error_record(body: &str) -> Message {
    let now = timestamp();
    let error = "Cannot read properties of undefined (reading 'trackingUrl')";
    let request = json!({
        "requestId": uuid(),
        "functionArn": format!("arn:aws:lambda:{REGION}:{ACCOUNT}:function:send-email:$LATEST"),
        "condition": "RetriesExhausted",
        "approximateInvokeCount": 3,
    });
    let response =
        json!({ "statusCode": 200, "executedVersion": "$LATEST", "functionError": "Unhandled" });
    let failure = json!({
        "errorType": "TypeError",
        "errorMessage": error,
        "trace": [
            format!("TypeError: {error}"),
            "    at trackingLink (/var/task/templates/order-shipped.js:27:31)",
            "    at render (/var/task/render.js:54:18)",
            "    at Runtime.handler (/var/task/index.js:19:22)",
        ],
    });
    Message::new(format!(
        r#"{{"version":"1.0","timestamp":"{now}","requestContext":{request},"requestPayload":{body},"responseContext":{response},"responsePayload":{failure}}}"#
    ))
}
