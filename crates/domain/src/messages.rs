use crate::{ClassId, MessageId, Removal, Timestamp, keyword, wire};

keyword! {
    in "message_state":
    pub enum MessageState { Parked, Reserved, Replayed, InDoubt, Discarded }
}

wire! {
    pub struct Message {
        pub id: MessageId,
        /// The SQS id that it first arrived with.
        pub sqs_message_id: String,
        pub queue: String,
        pub class: ClassId,
        pub class_title: String,
        pub state: MessageState,
        pub business_keys: Vec<String>,
        /// The start of the masked payload.
        pub preview: String,
        /// How often it came back from a replay.
        pub returns: i32,
        /// Under `copy` intake: its SQS copy has gone, and Nixie did not delete it.
        pub vanished: bool,
        /// Whether it is discarded and an approver has confirmed that, which lets its payload expire.
        pub discard_confirmed: bool,
        /// Set once its payload is gone.
        pub removed: Option<Removal>,
        /// When it was first sent. Its age counts from here.
        pub sent_at: Timestamp,
        /// In a FIFO queue, where SQS resets that time, so that it may be older.
        pub age_is_at_least: bool,
        /// When it last failed. Null if that was before Nixie started watching.
        pub failed_at: Option<Timestamp>,
        /// When Nixie last took it in.
        pub arrived_at: Timestamp,
    }

    /// A message as it first arrived, with its secrets masked.
    pub struct MessageDetail {
        #[serde(flatten)]
        pub message: Message,
        #[serde(flatten)]
        pub contents: Contents,
        /// False where there is nothing inside that can be sent again.
        pub has_original: bool,
        /// What a replay would change in it, or has to watch for.
        pub remarks: Vec<String>,
        /// The latest failure that the message carried, or that was reported for it.
        pub failure: Failure,
        /// Why its payload cannot be opened, which leaves its contents and its failure empty.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub problem: Option<String>,
    }

    #[derive(Default)]
    pub struct Contents {
        pub body: String,
        pub attributes: Vec<ShownAttribute>,
        pub system_attributes: Vec<ShownAttribute>,
        /// The decoded payload, where the body is an envelope or a wrapper around one.
        pub payload: Option<String>,
        /// The text inside the payload's base64 fields, and inside binary attributes.
        pub decoded: Vec<DecodedText>,
    }

    pub struct DecodedText {
        /// The field's JSON Pointer, which is empty for the whole payload. Null for an attribute.
        pub pointer: Option<String>,
        /// The attribute's name. Null for a field.
        pub attribute: Option<String>,
        /// Protobuf is JSON here, and other binary is a JSON array of its runs of text.
        pub text: String,
    }

    pub struct ShownAttribute {
        pub name: String,
        pub data_type: String,
        pub value: String,
    }

    #[derive(Default)]
    pub struct Failure {
        pub format: String,
        /// Outermost first, such as `sns`, `base64`, `gzip` and `protobuf`.
        pub wrappers: Vec<String>,
        /// Whether the error comes from a log or a report, and not from the message.
        pub reported: bool,
        pub error_type: Option<String>,
        pub error_text: Option<String>,
        pub stack: Option<String>,
        pub attempts: Option<u32>,
        pub consumer_version: Option<String>,
        pub origin: Option<String>,
        /// The command that fetches the record, if the message only points at one in Kafka.
        pub fetch_command: Option<String>,
    }

    /// How many messages an action changed.
    pub struct Changed {
        pub count: i64,
    }
}

impl MessageDetail {
    /// Why it has no contents: they were removed, or cannot be opened.
    pub fn why_empty(&self) -> Option<String> {
        let removed = self.message.removed.map(|removal| removal.words().into());
        removed.or_else(|| self.problem.clone())
    }
}
