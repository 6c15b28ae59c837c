use nixie_letters::{value_at, values_at, values_in_any_case};
use proptest::{collection::vec, prelude::*, sample::select};

use crate::seeded;

const ORDER: &str = r#"{
    "lines": [{"sku": "A\u00e9", "cost": 1.50}, {"cost": null}, {"sku": "B", "sku": "C"}, 7],
    "grid": [[1, 2], [], [12345678901234567890123]],
    "map": {"*": "star", "0": "zero", "a/b": {"c": [ true ]}},
    "id": "lower", "ID": "upper", "Größe": "L", "gone": null, "Gone": "here"
}"#;

#[test]
fn a_star_is_any_index_and_values_keep_their_text() {
    for (pointer, expected) in [
        ("/lines/*/sku", vec!["Aé", "C"]),
        ("/lines/*/cost", vec!["1.50", "null"]),
        ("/lines/3", vec!["7"]),
        ("/grid/*/*", vec!["1", "2", "12345678901234567890123"]),
        ("/map/*", vec!["star"]),
        ("/map/0", vec!["zero"]),
        ("/map/a~1b", vec![r#"{"c": [ true ]}"#]),
        ("", vec![ORDER]),
        ("/Lines/*/sku", vec![]),
        ("/lines/sku", vec![]),
        ("/id/*", vec![]),
        ("id", vec![]),
    ] {
        assert_eq!(values_at(ORDER, pointer), expected, "{pointer}");
    }
    assert!(values_at("not JSON", "").is_empty());
}

#[test]
fn another_letter_case_counts_only_where_the_exact_key_is_missing() {
    for (pointer, expected) in [
        ("/LINES/*/Sku", vec!["Aé", "B", "C"]),
        ("/lines/*/cost", vec!["1.50"]),
        ("/GRÖßE", vec!["L"]),
        ("/id", vec!["lower"]),
        ("/Id", vec!["lower", "upper"]),
        ("/gone", vec![]),
    ] {
        assert_eq!(values_in_any_case(ORDER, pointer), expected, "{pointer}");
    }
}

const STEPS: &[&str] = &[
    "/lines", "/map", "/sku", "/id", "/ID", "/0", "/2", "/*", "/",
];

proptest! {
    #![proptest_config(seeded(1024))]

    #[test]
    fn a_pointer_that_leads_to_a_value_gives_only_that(steps in vec(select(STEPS), 0..4)) {
        let pointer = steps.concat();
        if let Some(value) = value_at(ORDER, &pointer) {
            prop_assert_eq!(values_at(ORDER, &pointer), [value.as_str()]);
            prop_assert_eq!(values_in_any_case(ORDER, &pointer), [value.as_str()]);
        }
    }
}
