//! What an approver should know before a letter is sent.

use strum::{EnumIter, EnumString, IntoStaticStr};

/// The slugs are stored, so a variant keeps its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumIter, EnumString, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Remark {
    NoPayload,
    StreamPointer,
    FromTopic,
    ForTopicOrStream,
    BinaryEnvelope,
    PhpEnvelope,
    Truncated,
    ApiRequest,

    Unwrapped,
    PayloadOnly,
    EventOnly,
    MessageBodyOnly,
    DropsLambdaAttributes,
    DropsEventBridgeAttributes,
    DropsMassTransitHeaders,
    DropsNServiceBusHeaders,
    DropsRebusHeaders,
    DropsSymfonyStamps,
    DropsFailureAttributes,
    DropsCaughtError,

    KeepsEnvelope,
    KeepsFailureHeaders,
    KeepsFailureStamp,
    KeepsAttempts,
    KeepsCut,
    LacksRecordKey,

    OriginalInDoubt,
    FunctionNotNamed,
    TransportAlias,
    OneSubscriber,
    OneTarget,
    TargetNotAQueue,
    NoConsumer,

    /// Marks every pointer to S3, also one whose object has been read or checked.
    ObjectNotChecked,
    TestEvent,
    MayHaveExpired,
    Fragment,
    AlreadySucceeded,
}

#[derive(PartialEq)]
enum Category {
    /// Why there is no original.
    NoOriginal,
    /// How the original differs from the letter.
    Change,
    /// What comes of sending the letter in place of the original.
    Verbatim,
    /// Where the letter goes, which is not in question if SQS moved it.
    Route,
    /// Applies however the letter is sent, and from within any envelope.
    Content,
}

impl Remark {
    pub fn words(self) -> &'static str {
        self.entry().1
    }

    /// Whether it bears on a verbatim send, or else on sending the original.
    pub fn applies(self, verbatim: bool) -> bool {
        match self.entry().0 {
            Category::NoOriginal | Category::Change => !verbatim,
            Category::Verbatim => verbatim,
            Category::Route | Category::Content => true,
        }
    }

    pub(crate) fn is_about_content(self) -> bool {
        self.entry().0 == Category::Content
    }

    #[rustfmt::skip]
    fn entry(self) -> (Category, &'static str) {
        use Category::*;
        match self {
            Self::NoPayload => (NoOriginal, "The envelope holds no payload. Export it, or send the envelope verbatim to a configured queue."),
            Self::StreamPointer => (NoOriginal, "This only points at records in a stream, which must be read from there before they expire. Export it to get their positions, or send the pointer verbatim to a configured queue."),
            Self::FromTopic => (NoOriginal, "This came from a Kafka topic, to which Nixie does not publish, and its record key may have been lost in the bridge. Export it, or send it verbatim to a configured queue."),
            Self::ForTopicOrStream => (NoOriginal, "This was meant for a topic or a stream, where every subscriber would get it again. Export it, or send it verbatim to a configured queue."),
            Self::BinaryEnvelope => (NoOriginal, "Dropping Wolverine's failure headers would mean re-encoding its binary envelope. Export it, or send it verbatim to a configured queue, with its old attempt count."),
            Self::PhpEnvelope => (NoOriginal, "Dropping Symfony's failure stamps would mean re-encoding its PHP body, so use messenger:failed:retry or export it. It can be sent verbatim to a configured queue, but if it then fails, Symfony does not park it again."),
            Self::Truncated => (NoOriginal, "EventBridge Scheduler cut this payload short, so the original is not in it. Export it, or send what is left verbatim to a configured queue."),
            Self::ApiRequest => (NoOriginal, "This is a scheduled request to an AWS API, and holds no message for a queue. Export it, or send it verbatim to a configured queue."),

            Self::Unwrapped => (Change, "The SNS envelope, event or encoding around the failure record is taken off."),
            Self::PayloadOnly => (Change, "Only the envelope's payload is sent. A consumer that fails again writes a new envelope with a new message id."),
            Self::EventOnly => (Change, "Only the event in requestPayload is sent, without Lambda's record around it."),
            Self::MessageBodyOnly => (Change, "Only the message inside the scheduled SendMessage request is sent, with the request's attributes and group id."),
            Self::DropsLambdaAttributes => (Change, "Lambda's attributes RequestID, ErrorCode and ErrorMessage are dropped."),
            Self::DropsEventBridgeAttributes => (Change, "The attributes that EventBridge added, such as ERROR_CODE and TARGET_ARN, are dropped."),
            Self::DropsMassTransitHeaders => (Change, "MassTransit's attributes MT-Reason, MT-Fault-* and MT-Host-* are dropped. MT-Fault-Address is routing, and stays."),
            Self::DropsNServiceBusHeaders => (Change, "The NServiceBus headers Retries, FailedQ, TimeOfFailure and ExceptionInfo.* are cut out of the body or the header attribute. Every other byte stays."),
            Self::DropsRebusHeaders => (Change, "The Rebus headers rbs2-error-details, rbs2-source-queue and rbs2-delivery-count are cut out of the body. Every other byte stays."),
            Self::DropsSymfonyStamps => (Change, "Symfony's failure, redelivery, delay and error stamps are cut out of the X-Symfony-Messenger attribute."),
            Self::DropsFailureAttributes => (Change, "The attributes that describe the failure, such as its error and attempts, are dropped."),
            Self::DropsCaughtError => (Change, "The Error and Cause that Step Functions added are cut out of the input. Every other byte stays."),

            Self::KeepsEnvelope => (Verbatim, "The record of the failure is sent, and not the message that the consumer first received."),
            Self::KeepsFailureHeaders => (Verbatim, "The headers that describe the failure are sent along."),
            Self::KeepsFailureStamp => (Verbatim, "Symfony's failure stamp is sent along, so a message that fails again is not parked again and will not be seen to come back. messenger:failed:retry avoids this."),
            Self::KeepsAttempts => (Verbatim, "Wolverine's failure headers and old attempt count are sent along, which may leave the message no retries."),
            Self::KeepsCut => (Verbatim, "EventBridge Scheduler cut this payload short, and it is sent incomplete."),
            Self::LacksRecordKey => (Verbatim, "This goes to a queue and not to its Kafka topic, with its error headers. The record key may have been lost in the bridge."),

            Self::OriginalInDoubt => (Route, "This looks like a record of a failure with a message inside it, but Nixie cannot tell which of the two the consumer first received."),
            Self::FunctionNotNamed => (Route, "Lambda does not say which function failed, so check the destination."),
            Self::TransportAlias => (Route, "Symfony names its transport by an alias and not by a queue, so check the destination."),
            Self::OneSubscriber => (Route, "The SNS envelope goes as it is to the destination, which should be the queue that subscribed. It is not published again, because every subscriber would get it."),
            Self::OneTarget => (Route, "The event goes to the destination alone. It is not put on the bus again, because every matching rule would fire."),
            Self::TargetNotAQueue => (Route, "The rule's target is neither a queue nor a function, so a replay does not reach it. Another target of that rule may already have had this event."),
            Self::NoConsumer => (Route, "MassTransit skipped this because no consumer took its type. It is skipped again unless one does now."),

            Self::ObjectNotChecked => (Content, "The payload is in S3, and only the pointer is sent. Nixie never changes or deletes the object."),
            Self::TestEvent => (Content, "This is S3's test event, which has no Records and will just fail again."),
            Self::MayHaveExpired => (Content, "This has a deadline (Celery's expires, Laravel's retryUntil or Rebus's time to be received), which a replay does not move. Once that has passed, the consumer does not run it."),
            Self::Fragment => (Content, "This is one fragment of a Wolverine message, and all its fragments must be sent together."),
            Self::AlreadySucceeded => (Content, "Lambda recorded this invocation as a success, so a replay would run it a second time."),
        }
    }
}
