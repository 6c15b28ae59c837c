//! A rule matches what its author meant, or its preview says why not.

use nixie_testkit::*;
use serde_json::{Value, json};

async fn world_with_orders() -> World {
    let world = World::start().await;
    let order = |id: u32, sku: &str, error: &str| {
        letter(json!({ "orderId": id, "lines": [{ "sku": "pen" }, { "sku": sku }] }))
            .failed_with(error)
    };
    world
        .park(&[
            order(1, "ink", "order 48113 timed out").with("eventType", "String", "Placed"),
            order(2, "nib", "order 48114 timed out"),
            order(3, "nib", "order lookup timed out"),
        ])
        .await;
    world
}

fn rule(when: &[&Value]) -> Value {
    json!({ "queue": "orders", "title": "By rule", "when": when })
}

#[tokio::test]
async fn a_rule_takes_a_name_in_any_case_any_index_and_a_title_or_says_why_not() {
    let world = world_with_orders().await;
    let admin = world.acting("admin");
    let preview = async |when: &[&Value]| admin.post("/rules/preview", rule(when)).await.ok();
    let event = json!({ "on": "attribute", "name": "eventtype", "matches": "placed" });
    let nib = json!({ "on": "pointer", "name": "/lines/*/SKU", "matches": "nib" });
    let title = json!({ "on": "error", "matches": "order <n> timed out" });
    for (condition, moved) in [(&event, 1), (&nib, 2), (&title, 2)] {
        assert_eq!(preview(&[condition]).await["moved"], moved, "{condition}");
    }

    let misplaced = json!({ "on": "pointer", "name": "/sku", "matches": "nib" });
    let missed = preview(&[&title, &misplaced]).await;
    let (first, second) = (&missed["conditions"][0], &missed["conditions"][1]);
    assert_eq!((&first["met"], &second["met"]), (&json!(2), &json!(0)));
    assert!(text(&second["hint"]).contains("seen: /lines/*/sku"));
    let apart = preview(&[&event, &nib]).await;
    assert!(text(&apart["hint"]).contains("no message meets them all"));

    admin.post("/rules", rule(&[&title])).await.ok();
    assert_eq!(world.until_regrouped().await["moved"], 2);
    let shadowed = preview(&[&event]).await;
    assert_eq!(shadowed["moved"], 0);
    assert!(text(&shadowed["hint"]).contains("“By rule” takes 1"));
}

#[tokio::test]
async fn the_form_keeps_and_names_a_half_filled_condition_and_explains_a_miss() {
    let world = world_with_orders().await;
    let browser = Browser::signed_in(&world, "admin").await;
    let open = async |second: &str| {
        let path = format!(
            "/rules/new?queue=orders&on1=error&matches1=timed&{second}&on3=error&name3=&matches3="
        );
        browser.open(&path).await.text
    };
    for (second, kept, fault) in [
        (
            "on2=attribute&name2=region&matches2=",
            r#"value="region""#,
            "Condition 2 has no text to match",
        ),
        (
            "on2=attribute&name2=&matches2=acme",
            r#"value="acme""#,
            "Condition 2 names no attribute",
        ),
    ] {
        let page = open(second).await;
        assert!(page.contains(kept) && page.contains(fault), "{page}");
        assert!(!page.contains("Add this rule"), "{page}");
    }

    let page = open("on2=attribute&name2=region&matches2=north").await;
    for words in [
        "It would move 0",
        "3 messages where the error",
        "No message has this attribute",
    ] {
        assert!(page.contains(words), "{words}: {page}");
    }
}
