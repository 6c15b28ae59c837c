use std::time::Duration;

use aws_sdk_lambda::{
    Client, Config,
    config::{Credentials, Region, retry::RetryConfig},
    error::{ProvideErrorMetadata, SdkError},
    operation::invoke::builders::InvokeFluentBuilder,
    primitives::Blob,
    types::InvocationType,
};
use nixie_sandbox::{Cloud, Fault, Proxy, REGION, Sqs};
use serde_json::{Value, json};

use crate::eventually;

struct Rig {
    cloud: Cloud,
    proxy: Proxy,
    client: Client,
}

impl Rig {
    async fn start() -> Rig {
        let cloud = Cloud::start(&Sqs::start().await.unwrap()).await.unwrap();
        cloud.add_function("echo", |payload| Ok(payload.into()));
        let proxy = Proxy::start(cloud.endpoint()).await.unwrap();
        let config = Config::builder()
            .endpoint_url(proxy.endpoint())
            .region(Region::from_static(REGION))
            .credentials_provider(Credentials::new("dummy", "dummy", None, None, "test"))
            .retry_config(RetryConfig::disabled())
            .http_client(aws_smithy_http_client::Builder::new().build_http());
        Rig {
            cloud,
            proxy,
            client: Client::from_conf(config.build()),
        }
    }

    fn invoke(&self, function: &str, payload: &str) -> InvokeFluentBuilder {
        self.client
            .invoke()
            .function_name(function)
            .payload(Blob::new(payload))
    }
}

#[tokio::test]
async fn a_function_gets_the_exact_payload_at_any_of_its_addresses() {
    let rig = Rig::start().await;
    let payload = r#"{ "b": 1.10, "a": 1e999, "é": 12345678901234567890123 }"#;
    for call in [
        rig.invoke("echo", payload),
        rig.invoke("echo:live", payload),
        rig.invoke("echo", payload).qualifier("7"),
        rig.invoke("000000000000:function:echo", payload),
        rig.invoke(
            "arn:aws:lambda:us-east-1:000000000000:function:echo",
            payload,
        ),
        rig.invoke(
            "arn:aws:lambda:us-east-1:000000000000:function:echo:$LATEST",
            payload,
        ),
    ] {
        let reply = call.send().await.unwrap();
        assert_eq!((reply.status_code, reply.function_error), (200, None));
        assert_eq!(reply.payload.unwrap().as_ref(), payload.as_bytes());
    }
    assert_eq!(rig.cloud.invocations("echo"), [payload; 6]);
    assert_eq!(rig.proxy.calls("Invoke"), 6);
}

#[tokio::test]
async fn a_function_error_is_a_successful_call() {
    let rig = Rig::start().await;
    rig.cloud
        .add_function("broken", |_| Err("no \"tax\"".into()));
    let reply = rig.invoke("broken", "{}").send().await.unwrap();
    assert_eq!(
        (reply.status_code, reply.function_error()),
        (200, Some("Unhandled"))
    );
    let error: Value = serde_json::from_slice(reply.payload.unwrap().as_ref()).unwrap();
    assert_eq!(
        error,
        json!({ "errorType": "Error", "errorMessage": "no \"tax\"" })
    );
}

#[tokio::test]
async fn a_bad_call_runs_nothing() {
    let rig = Rig::start().await;
    for (call, status, code) in [
        (
            rig.invoke("missing", "{}"),
            404,
            "ResourceNotFoundException",
        ),
        (
            rig.invoke("echo", "not json"),
            400,
            "InvalidRequestContentException",
        ),
        (
            rig.invoke("echo", "{}")
                .invocation_type(InvocationType::Event),
            400,
            "InvalidParameterValueException",
        ),
    ] {
        let error = call.send().await.unwrap_err();
        assert_eq!(error.code(), Some(code));
        assert_eq!(error.raw_response().unwrap().status().as_u16(), status);
    }
    assert!(rig.cloud.invocations("echo").is_empty());
}

#[tokio::test]
async fn a_slow_function_finishes_after_its_caller_hangs_up() {
    let rig = Rig::start().await;
    let (done, mut finished) = tokio::sync::mpsc::unbounded_channel();
    rig.cloud.add_function("slow", move |_| {
        done.send(()).unwrap();
        Ok("null".into())
    });
    rig.cloud.set_function_time("slow", Duration::from_secs(2));
    let call = tokio::spawn(rig.invoke("slow", "{}").send());
    eventually("it starts", async || {
        rig.cloud.invocations("slow").len() == 1
    })
    .await;
    assert!(finished.is_empty());
    call.abort();
    eventually("it finishes", async || finished.try_recv().is_ok()).await;
}

#[tokio::test]
async fn the_proxy_refuses_as_lambda_does() {
    let rig = Rig::start().await;
    for (fault, status, code) in [
        (Fault::Throttle, 429, "TooManyRequestsException"),
        (Fault::Deny, 403, "AccessDeniedException"),
        (Fault::ServerError, 500, "ServiceException"),
    ] {
        rig.proxy.inject("Invoke", fault, 1);
        let error = rig.invoke("echo", "{}").send().await.unwrap_err();
        assert_eq!(error.code(), Some(code));
        assert_eq!(error.raw_response().unwrap().status().as_u16(), status);
    }
    assert!(rig.cloud.invocations("echo").is_empty());
}

#[tokio::test]
async fn a_lost_or_held_reply_hides_an_invocation_that_happened() {
    let rig = Rig::start().await;
    rig.proxy.inject("Invoke", Fault::LoseReply, 1);
    rig.proxy.inject("Invoke", Fault::HoldReply, 1);
    let error = rig.invoke("echo", "1").send().await.unwrap_err();
    assert!(matches!(error, SdkError::DispatchFailure(_)), "{error:?}");
    let held = tokio::spawn(rig.invoke("echo", "2").send());
    eventually("the reply is held", async || rig.proxy.hits() == 2).await;
    assert!(!held.is_finished());
    assert_eq!(rig.cloud.invocations("echo"), ["1", "2"]);
}
