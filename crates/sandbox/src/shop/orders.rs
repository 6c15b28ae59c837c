//! Checkout, whose consumer parks its failures in a context envelope.

use serde_json::{Value, json};

use super::{
    causes::Fixes,
    consumer::Handler,
    message::{Message, timestamp},
    order::{Order, Snag},
};

pub const HANDLER: Handler = Handler::Parks(handle);

/// Country, city and postal code. Only the United States needs the tax service.
type Address = (&'static str, &'static str, &'static str);
const UNITED_STATES: [Address; 3] = [
    ("US", "Portland", "97205"),
    ("US", "Austin", "78701"),
    ("US", "Chicago", "60607"),
];
const ELSEWHERE: [Address; 3] = [
    ("GB", "Leeds", "LS1 4AP"),
    ("DE", "Leipzig", "04109"),
    ("NL", "Utrecht", "3511 LX"),
];

pub fn placed(order: &Order) -> Message {
    let addresses = if order.snag == Some(Snag::NeedsSalesTax) {
        UNITED_STATES
    } else {
        ELSEWHERE
    };
    let (country, city, postal_code) = addresses[order.id as usize % addresses.len()];
    let lines = order.lines.iter().map(|line| {
        json!({ "sku": line.sku, "name": line.name, "quantity": line.quantity, "unitCents": line.unit_cents })
    });
    let mut event = json!({
        "type": "order.placed",
        "orderId": order.id,
        "placedAt": timestamp(),
        "email": order.email(),
        "lines": lines.collect::<Value>(),
        "totalCents": order.total_cents(),
        "currency": "USD",
        "shipTo": { "country": country, "city": city, "postalCode": postal_code },
    });
    if order.snag == Some(Snag::GuestCheckout) {
        event["guest"] = true.into();
    } else {
        event["customerId"] = order.customer().into();
    }
    let mut body = event.to_string();
    if order.snag == Some(Snag::Truncated) {
        body.truncate(body.floor_char_boundary(body.len() / 2));
    }
    Message::new(body)
        .attribute("eventType", "String", "order.placed")
        .attribute("schemaVersion", "Number", 4)
}

fn handle(body: &str, fixes: &Fixes) -> Result<(), Message> {
    let order: Value = serde_json::from_str(body).unwrap_or_default();
    let version = if fixes.schema.is_fixed() {
        "1.8.3"
    } else {
        "1.8.2"
    };
    let Some(id) = order["orderId"].as_u64() else {
        let error = format!(
            "cannot deserialise order: malformed record of {} bytes",
            body.len()
        );
        return Err(envelope("DeserializationError", &error, version, 1, None));
    };
    if order["customerId"].is_null() && !fixes.schema.is_fixed() {
        let error = "schema validation failed: missing customerId";
        return Err(envelope("ValidationError", error, version, 1, Some(body)));
    }
    if order["shipTo"]["country"] == "US" && !fixes.tax.is_fixed() {
        let error = format!(
            "tax service returned HTTP 503 for order {id} after {} ms: POST https://tax.example.com/v2/orders/{id}/quote",
            fastrand::u32(180..2900),
        );
        return Err(envelope("TaxServiceError", &error, version, 3, Some(body)));
    }
    Ok(())
}

fn envelope(
    class: &str,
    error: &str,
    version: &str,
    attempts: u32,
    payload: Option<&str>,
) -> Message {
    let original = json!({
        "topic": "orders",
        "partition": fastrand::u32(..6),
        "offset": fastrand::u32(1_040_000..1_060_000),
    });
    let error = json!(error);
    // Spliced in as text, because parsing the payload and writing it again could change its bytes.
    let payload = payload
        .map(|payload| format!(r#","payload":{payload}"#))
        .unwrap_or_default();
    Message::new(format!(
        r#"{{"original":{original},"error":{error},"errorClass":"{class}","consumerVersion":"{version}","attempts":{attempts}{payload}}}"#
    ))
}
