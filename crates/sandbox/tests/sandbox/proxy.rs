use aws_sdk_sqs::{
    Client,
    error::{ProvideErrorMetadata, SdkError},
    operation::send_message_batch::builders::SendMessageBatchFluentBuilder,
    types::{DeleteMessageBatchRequestEntry, MessageAttributeValue, SendMessageBatchRequestEntry},
};
use nixie_sandbox::{Fault, Proxy, Sqs, client_for};

use crate::{drain, eventually};

const SEND: &str = "SendMessageBatch";

struct Rig {
    sqs: Sqs,
    proxy: Proxy,
    client: Client,
    url: String,
}

impl Rig {
    async fn with(action: &str, fault: Fault, times: usize) -> Rig {
        let sqs = Sqs::start().await.unwrap();
        let url = sqs.create_pair("jobs", 0, 100).await.unwrap().source;
        let proxy = Proxy::start(sqs.endpoint()).await.unwrap();
        proxy.inject(action, fault, times);
        Rig {
            client: client_for(proxy.endpoint()),
            sqs,
            proxy,
            url,
        }
    }

    fn batch(&self, bodies: &[&str]) -> SendMessageBatchFluentBuilder {
        let attribute = MessageAttributeValue::builder()
            .data_type("Binary.tag")
            .binary_value(vec![0, 255].into());
        let entries = bodies.iter().map(|&body| {
            let entry = SendMessageBatchRequestEntry::builder()
                .id(body)
                .message_body(body);
            entry
                .message_attributes("tag", attribute.clone().build().unwrap())
                .build()
                .unwrap()
        });
        self.client
            .send_message_batch()
            .queue_url(&self.url)
            .set_entries(Some(entries.collect()))
    }

    async fn arrived(&self) -> Vec<String> {
        drain(&self.sqs, &self.url)
            .await
            .into_iter()
            .filter_map(|message| message.body)
            .collect()
    }
}

#[tokio::test]
async fn refusals_are_not_forwarded_and_run_out() {
    for (fault, status, code) in [
        (Fault::Throttle, 400, "RequestThrottled"),
        (Fault::Deny, 403, "AccessDenied"),
        (Fault::ServerError, 500, "InternalError"),
    ] {
        let rig = Rig::with(SEND, fault, 2).await;
        for _ in 0..2 {
            let error = rig.batch(&["refused"]).send().await.unwrap_err();
            assert_eq!(error.code(), Some(code));
            assert_eq!(error.raw_response().unwrap().status().as_u16(), status);
        }
        rig.batch(&["accepted"]).send().await.unwrap();
        assert_eq!(rig.arrived().await, ["accepted"]);
        assert_eq!((rig.proxy.hits(), rig.proxy.calls(SEND)), (2, 3));
    }
}

#[tokio::test]
async fn a_lasting_fault_spares_other_actions_and_ends_when_cleared() {
    let rig = Rig::with(SEND, Fault::Throttle, usize::MAX).await;
    rig.client.list_queues().send().await.unwrap();
    for _ in 0..3 {
        let error = rig.batch(&["refused"]).send().await.unwrap_err();
        assert!(error.into_service_error().is_request_throttled());
    }
    rig.proxy.clear();
    rig.batch(&["accepted"]).send().await.unwrap();
    assert_eq!(rig.arrived().await, ["accepted"]);
}

#[tokio::test]
async fn a_lost_reply_hides_a_send_that_happened() {
    let rig = Rig::with(SEND, Fault::LoseReply, 1).await;
    let error = rig.batch(&["a"]).send().await.unwrap_err();
    assert!(matches!(error, SdkError::DispatchFailure(_)), "{error:?}");
    assert_eq!(rig.arrived().await, ["a"]);
    assert_eq!(rig.proxy.hits(), 1);
}

#[tokio::test]
async fn a_held_call_goes_unanswered_while_later_calls_pass() {
    for (fault, expected) in [
        (Fault::HoldRequest, &["later"][..]),
        (Fault::HoldReply, &["held", "later"]),
    ] {
        let rig = Rig::with(SEND, fault, 1).await;
        let held = tokio::spawn(rig.batch(&["held"]).send());
        eventually("the call is held", async || rig.proxy.hits() == 1).await;
        rig.batch(&["later"]).send().await.unwrap();
        assert_eq!(rig.arrived().await, expected);
        assert!(!held.is_finished());
    }
}

#[tokio::test]
async fn only_the_first_entry_fails() {
    for (sender_fault, code, bodies) in [
        (true, "InvalidMessageContents", &["a", "b", "c"][..]),
        (false, "InternalError", &["a"]),
    ] {
        let rig = Rig::with(SEND, Fault::FailFirstEntry { sender_fault }, 1).await;
        let reply = rig.batch(bodies).send().await.unwrap();
        let failed: Vec<_> = reply
            .failed()
            .iter()
            .map(|entry| (entry.id(), entry.code(), entry.sender_fault()))
            .collect();
        let successful: Vec<_> = reply.successful().iter().map(|entry| entry.id()).collect();
        assert_eq!(failed, [("a", code, sender_fault)]);
        assert_eq!(successful, bodies[1..]);
        assert_eq!(rig.arrived().await, bodies[1..]);
    }
}

#[tokio::test]
async fn a_pretended_send_has_true_digests_and_never_arrives() {
    let rig = Rig::with(SEND, Fault::PretendSuccess, 1).await;
    let pretended = rig.batch(&["a"]).send().await.unwrap().successful.remove(0);
    assert!(rig.arrived().await.is_empty());
    let real = rig.batch(&["a"]).send().await.unwrap().successful.remove(0);
    assert_eq!(pretended.md5_of_message_body, real.md5_of_message_body);
    assert_eq!(
        pretended.md5_of_message_attributes.unwrap(),
        real.md5_of_message_attributes.unwrap()
    );
}

#[tokio::test]
async fn a_pretended_delete_makes_a_redelivery() {
    let rig = Rig::with("DeleteMessageBatch", Fault::PretendSuccess, 1).await;
    rig.batch(&["a"]).send().await.unwrap();
    let received = rig
        .client
        .receive_message()
        .queue_url(&rig.url)
        .send()
        .await
        .unwrap();
    let entry = DeleteMessageBatchRequestEntry::builder().id("a");
    let entry = entry
        .receipt_handle(received.messages()[0].receipt_handle().unwrap())
        .build()
        .unwrap();
    let reply = rig
        .client
        .delete_message_batch()
        .queue_url(&rig.url)
        .entries(entry)
        .send()
        .await
        .unwrap();
    assert_eq!(reply.successful()[0].id(), "a");
    assert_eq!(rig.arrived().await, ["a"]);
}
