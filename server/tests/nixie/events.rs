use std::time::Duration;

use nixie_testkit::*;
use reqwest::{Method, RequestBuilder, Response};
use serde_json::json;

pub struct Events(Response);

impl Events {
    pub async fn open(request: RequestBuilder) -> Self {
        let response = request.send().await.unwrap();
        assert_eq!(response.headers()["content-type"], "text/event-stream");
        Self(response)
    }

    /// Everything up to these words, or else to the end of the stream. The deadline only ends a test that has hung.
    pub async fn read_until(&mut self, words: Option<&str>) -> String {
        let mut read = String::new();
        let reading = async {
            while !words.is_some_and(|words| read.contains(words)) {
                match self.0.chunk().await.unwrap() {
                    Some(chunk) => read += str::from_utf8(&chunk).unwrap(),
                    None => return assert_eq!(words, None, "it ended after {read}"),
                }
            }
        };
        tokio::time::timeout(Duration::from_secs(90), reading)
            .await
            .unwrap();
        read
    }
}

#[tokio::test]
async fn a_page_hears_of_another_process_and_no_more_after_its_session() {
    let world = World::start().await;
    let browser = Browser::signed_in(&world, "viewer").await;
    // It watches no queue, so all intake is the first one's.
    world.write_config("listen = '127.0.0.1:0'");
    let second = Nixie::start(&mut world.command("serve")).await;
    let mut events = Events::open(browser.at(&second.url).get("/events")).await;
    events.read_until(Some(r#""parked":0"#)).await;
    world.park(&orders(0..3)).await;
    events.read_until(Some(r#""parked":3"#)).await;
    world.replay(json!({ "observe_seconds": 600 })).await;
    events.read_until(Some(r#""total":3,"sent":3"#)).await;

    browser.submit("/sign-out", &[]).await;
    world.park(&orders(3..10)).await;
    let rest = events.read_until(None).await;
    assert!(
        rest.ends_with("event: ended\ndata: {}\n\n") && !rest.contains(r#""parked":7"#),
        "{rest}"
    );
}

#[tokio::test]
async fn a_stream_ends_with_its_token_and_does_not_hold_up_a_stop() {
    let mut world = World::start().await;
    let open = async |name| Events::open(world.acting(name).request(Method::GET, "/events")).await;
    let (mut viewer, mut triager) = (open("viewer").await, open("triager").await);
    assert_eq!(
        world
            .acting("admin")
            .post("/accounts/viewer/disable", json!({}))
            .await
            .status,
        204
    );
    assert!(viewer.read_until(None).await.contains("event: ended"));

    assert_eq!(world.nixie.take().unwrap().terminate().await, Some(0));
    // A stream that was cut off at the end of the drain would be an error here.
    assert!(!triager.read_until(None).await.contains("event: ended"));
}
