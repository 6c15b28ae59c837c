use nixie_testkit::*;
use serde_json::json;

#[tokio::test]
async fn only_a_large_letter_has_its_summary_stored_and_both_show_the_same() {
    let world = World::start().await;
    for (id, padding) in [(1, 10), (2, 5000)] {
        let body = format!(
            r#"{{"orderId":{id},"city":"Ulm{id}","notes":"{}"}}"#,
            "x ".repeat(padding)
        );
        world.park(&[letter(body.as_str())]).await;
    }
    let stored: Vec<bool> =
        sqlx::query_scalar("SELECT summary IS NOT NULL FROM arrivals ORDER BY id")
            .fetch_all(world.db.pool())
            .await
            .unwrap();
    assert_eq!(stored, [false, true]);

    let listed = world.list("/messages").await;
    assert_eq!(listed.len(), 2);
    for (id, message) in (1..).zip(listed) {
        assert_eq!(message["business_keys"], json!([format!("{id}")]));
        assert!(text(&message["preview"]).contains(&format!("Ulm{id}")));
    }
}
