//! One reader for each way in which a message gets parked or wrapped.
//!
//! A reader looks at one unmasked layer, and knows nothing of masking, limits or classes. It must
//! be sure before it claims a letter, or else say so with `Remark::OriginalInDoubt`, because a
//! payload mistaken for an envelope would be replayed in part.

mod addresses;
mod base64_text;
mod carrier;
mod celery;
mod cloudevents;
mod context_envelope;
mod decoded_letter;
mod eventbridge_pipes;
mod eventbridge_rule;
mod eventbridge_scheduler;
mod extended_client;
mod gzip_base64;
mod job_ids;
mod kafka_connect;
mod kafka_position;
mod lambda_async_dlq;
mod lambda_destination;
mod lambda_stream;
mod laravel;
mod limit;
mod masstransit;
mod nservicebus;
mod rebus;
mod rebus_time;
mod report;
mod s3_notification;
mod sns;
mod spring_cloud_aws;
mod spring_kafka;
mod step_functions;
mod symfony_json;
mod symfony_php;
mod symfony_stamps;
mod wolverine;

pub use decoded_letter::DecodedLetter;
pub use extended_client::{S3Object, s3_object};
use kafka_position::KafkaPosition;
pub use limit::Limit;
use report::Payload;
pub use report::{Original, Report};

use crate::{Letter, json::Object};

/// The object has the members of the body, and is empty if the body is not a JSON object.
type Reader = fn(&Letter, &Object) -> Option<Report>;

/// The first that claims a layer reads it.
const READERS: &[Reader] = &[
    // These add their attributes to any body, also to one of the formats below.
    lambda_async_dlq::read,
    eventbridge_scheduler::read,
    eventbridge_rule::read,
    kafka_connect::read,
    spring_kafka::read,
    masstransit::read,
    nservicebus::read,
    symfony_php::read,
    symfony_json::read,
    wolverine::read,
    context_envelope::read_attributes,
    // These are known by their body.
    sns::read,
    lambda_destination::read,
    lambda_stream::read,
    eventbridge_pipes::read,
    rebus::read,
    celery::read,
    laravel::read,
    read_any_shape,
    cloudevents::read,
    s3_notification::read,
    extended_client::read,
    gzip_base64::read,
    base64_text::read,
    // Its attributes say only who sent the body.
    spring_cloud_aws::read,
    // It adds only aliases.
    job_ids::read,
];

/// These look all through a body, so they only get one that speaks of a failure.
fn read_any_shape(letter: &Letter, body: &Object) -> Option<Report> {
    if body.keys().next().is_none() || !context_envelope::speaks_of_failure(&letter.body) {
        return None;
    }
    carrier::read(letter, body)
        .or_else(|| step_functions::read(letter, body))
        .or_else(|| context_envelope::read(letter, body))
}
