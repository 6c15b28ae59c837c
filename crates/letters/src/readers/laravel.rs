//! A Laravel job, which names no error: that goes to the `failed_jobs` table.

use super::{Payload, Report};
use crate::{Letter, Remark, json::Object, php};

pub fn read(_: &Letter, body: &Object) -> Option<Report> {
    let (handler, name) = (body.text("job")?, body.string("displayName")?);
    if handler != r"Illuminate\Queue\CallQueuedHandler@call"
        && !(body.has("uuid") && body.keys().any(|key| key == "maxTries"))
    {
        return None;
    }
    // An encrypted command is not PHP, and is shown within its `data`.
    let command = body
        .object("data")
        .text("command")
        .and_then(|command| php::to_json(command.as_bytes()));
    Some(Report {
        format: "laravel",
        payload: Payload::of(command.or_else(|| Some(body.get("data")?.raw().into()))),
        kind: Some(name),
        aliases: Vec::from_iter(body.string("uuid")),
        remarks: Vec::from_iter(body.has("retryUntil").then_some(Remark::MayHaveExpired)),
        ..Report::default()
    })
}
