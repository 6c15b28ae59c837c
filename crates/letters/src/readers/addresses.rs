//! The names and positions inside the addresses that letters carry.

use crate::json::Object;

/// The name in a Lambda function's ARN, without its version or alias.
pub fn function_name(arn: &str) -> Option<&str> {
    arn.split_once(":function:")?.1.split(':').next()
}

/// The `sqs` of `arn:aws:sqs:…`.
pub fn service(arn: &str) -> Option<&str> {
    arn.strip_prefix("arn:")?.split(':').nth(1)
}

/// The queue's name at the end of a URL, an ARN or a framework's address.
pub fn queue_name(address: &str) -> Option<String> {
    let path = address.split('?').next()?;
    path.rsplit(['/', ':'])
        .find(|part| !part.is_empty())
        .map(String::from)
}

/// Replaces the characters that SQS forbids, as NServiceBus and Celery do.
pub fn legal_queue_name(name: &str) -> String {
    let stem = name.strip_suffix(".fifo").unwrap_or(name);
    stem.replace(
        |char: char| !char.is_ascii_alphanumeric() && char != '_',
        "-",
    ) + &name[stem.len()..]
}

/// Such as `topic orders, partition 2`, of the parts that have a value.
pub fn position<'a>(parts: impl IntoIterator<Item = (&'a str, Option<String>)>) -> Option<String> {
    let known = parts
        .into_iter()
        .filter_map(|(label, value)| Some([label, " ", &value?].concat()));
    Some(known.collect::<Vec<_>>().join(", ")).filter(|position| !position.is_empty())
}

/// Where the records of a failed Kinesis or DynamoDB batch are.
pub fn shard_position(record: &Object) -> Option<String> {
    let batch = record
        .get("KinesisBatchInfo")
        .or(record.get("DDBStreamBatchInfo"))?
        .members();
    let parts = [
        ("stream", "streamArn"),
        ("shard", "shardId"),
        ("from", "startSequenceNumber"),
        ("to", "endSequenceNumber"),
    ];
    position(parts.map(|(label, key)| (label, batch.string(key))))
}
