use nixie_testkit::*;
use reqwest::Method;
use serde_json::Value;

#[tokio::test]
async fn every_error_is_a_problem_document() {
    let world = World::start().await;
    let triager = world.acting("triager");
    for (path, status, words) in [
        ("/messages?limit=1001", 422, "1,000"),
        ("/messages?limit=0", 422, "1,000"),
        ("/messages?limit=many", 422, "limit"),
        ("/messages?cursor=x", 422, "cursor"),
        ("/messages?state=lost", 422, "state"),
        ("/messages?queue=%00", 404, "no queue"),
        ("/messages/999", 404, "no message"),
        ("/replays/not-an-id", 404, "no replay"),
        ("/nothing/here", 404, "no such route"),
        ("/replays/1/approve", 405, "another method"),
    ] {
        triager.get(path).await.refused(status, words);
    }
    Reply::to(triager.request(Method::POST, "/replays").body("{"))
        .await
        .refused(422, "JSON");
    Browser::new(&world)
        .open("/api/v1/queues")
        .await
        .refused(401, "Bearer");
}

#[tokio::test]
async fn the_openapi_document_is_public_and_whole() {
    fn references(value: &Value) -> Vec<&str> {
        match value {
            Value::Object(fields) => fields
                .values()
                .flat_map(references)
                .chain(fields.get("$ref").map(text))
                .collect(),
            Value::Array(items) => items.iter().flat_map(references).collect(),
            _ => vec![],
        }
    }
    let world = World::start().await;
    let document = Browser::new(&world).open("/api/v1/openapi.json").await.ok();
    for reference in references(&document) {
        assert!(
            document.pointer(&reference[1..]).is_some(),
            "{reference} is missing"
        );
    }
    insta::assert_snapshot!("openapi", format!("{document:#}"));
}
