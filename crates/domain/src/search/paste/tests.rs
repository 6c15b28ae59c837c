use proptest::{prelude::*, test_runner::RngSeed};

use super::{ListOrWords::*, *};

const STORED: [&str; 16] = [
    "7",
    "ABCDEF",
    "48113",
    "48000",
    "48001",
    "#1001",
    "2",
    "503",
    "101",
    "102",
    "alice",
    "ACME 11",
    "INV/2026/0042",
    "+4915112345",
    "１２３４５",
    "ae5b5d1c-42d8-413b-8b8a-d16e2ad99343",
];

/// As the engine looks keys up: in any letter case, and with or without a `#`.
fn read(text: &str, stored: &[&str]) -> Result<PastedKeys, Problem> {
    let bare = |key: &str| key.strip_prefix('#').unwrap_or(key).to_lowercase();
    let stored = HashSet::<String>::from_iter(stored.iter().map(|key| bare(key)));
    let paste = Paste::new(text);
    let mut known = HashSet::from_iter(paste.candidates());
    known.retain(|key| stored.contains(&bare(key)));
    paste.read(&known, &["/orderId".into()])
}

#[track_caller]
fn assert_keys(cases: &[(&str, &str)]) {
    let misread = cases.iter().filter_map(|(text, keys)| {
        let pasted = read(text, &STORED).unwrap();
        let is_right = pasted.keys.join("|") == *keys && pasted.reading != Words;
        (!is_right).then(|| format!("{text:?}: {:?} {:?}\n", pasted.reading, pasted.keys))
    });
    assert_eq!(String::from_iter(misread), "");
}

#[test]
fn a_list_is_read_however_it_was_copied() {
    let lists = [
        "48113 99998\r\n48000\t",
        "48113,99998; 48000.",
        "orderId\n48113\n99998\n48000",
        "Order ID:\r\n\r\n48113\r\n99998\r\n48000\r\n48113\r\n",
        "Fehlgeschlagene Bestellungen (3)\n48113\n99998\n48000",
        "- 48113\n* 99998\n• 48000",
        "-48113\n-99998\n-48000",
        "1. 48113\n2. 99998\n3. 48000",
        "1) 48113 2) 99998 3) 48000",
        "1.\t48113\n2.\t99998\n3.\t48000",
        "1 48113\n2 99998\n3 48000",
        "“48113”, ‘99998’ and «48000»",
        "#48113 #99998 (#48000)",
        "**48113**, `99998` & _48000_",
        r#"["48113", "99998",48000]"#,
        "[\n  48113,\n  99998,\n  48000\n]",
        r#"[{"orderId":48113,"qty":2},{"orderId":99998,"total":1999},{"orderId":48000}]"#,
        "SELECT * FROM orders WHERE id IN ('48113','99998','48000') LIMIT 10;",
        "\u{feff}48113\u{200b}\u{a0}99\u{200b}998\u{202f}\u{200e}48000",
        "４８１１３、９９９９８，４８０００。",
        "注文48113と99998、48000を確認",
        "48,113\n99,998\n48,000",
        "48,113, 99,998 and 48,000",
        "48.113\n99\u{a0}998\n48'000",
        "48113.0\n=\"99998\"\n'48000",
        "48113/99998/48000",
        "Orders (2):\n48113\n99998\n48000",
        "Orders for 2026\n48113\n99998\n48000",
        "Top 1000 orders\n48113\n99998\nFailed in 2025\n48000",
        "48113,99998,\n48000,48113",
        "order#48113 orderId:99998 https://shop.example/orders/48000?tab=items",
    ];
    assert_keys(&lists.map(|list| (list, "48113|99998|48000")));
}

#[test]
fn only_the_keys_of_a_sentence_count() {
    assert_keys(&[
        ("48113 and 99999", "48113|99999"),
        ("Hi, could you check order #48113, thanks", "48113"),
        ("can you check 99999?", "99999"),
        ("Order no. 77 never arrived", "77"),
        ("Kunde fragt nach 48113 bitte schnell", "48113"),
        (
            "Hi,\n2 orders failed on 12 March 2026 at 10:30, 48113, 99999\nThanks, Bob",
            "48113|99999",
        ),
        (
            "48113 was charged $19999 on 2026-03-01, and so was 99999.",
            "48113|99999",
        ),
        (
            "Hi,could you check 48113,and also 99999\nThanks,Bob",
            "48113|99999",
        ),
        (
            "Hi,\n99999,and the orders around 48113\nThanks,Bob",
            "99999|48113",
        ),
        ("These failed today: 99998, 99999", "99998|99999"),
        (
            "Hello, orders 48113 and 100234 have not arrived",
            "48113|100234",
        ),
        ("Orders 48113, 48000 and 9999 are late", "48113|48000|9999"),
        ("Late again: 100234 and 48113, 2 parcels", "100234|48113"),
        ("customer says 99999 never arrived", "99999"),
        ("Order 48113—still missing", "48113"),
        ("Order no.48113", "48113"),
        ("Order No:48113", "48113"),
        ("48113’s status", "48113"),
        ("Order 7\n48113", "7|48113"),
        (
            "Hi, please check 48113 and 48000.\nThanks,\nBob\n+44 20 7946 0958\n10115 Berlin",
            "48113|48000",
        ),
        (
            "Check 48113\nKind regards\nBob, 10115 Berlin\nPS: order 99999 too",
            "48113|99999",
        ),
    ]);
}

#[test]
fn a_table_gives_its_column_of_keys() {
    let tables = [
        "Order\tCustomer\tTotal\n48113\t70001\t19.99\n99998\t70002\t5.00\n",
        "#\tName\tQty\tNo\n1\tAlice Ng\t2\t48,113\n2\tBob\t2\t99,998",
        "\t48113\t2026-03-01\t2\n\t99998\t2026-03-02\t7",
        "Failed orders\n\nqty,order_id,note\n2,48113,\"late, again\"\n2,99998,\n",
        "order_id,name,qty\n48113, Alice Ng ,2\n99998,Bob,1",
        "Betrag;Bestellung\n19,99;48.113\n5,00;99.998",
        "| id | total |\n|---|---|\n| 48113 | 10000 |\n| 99998 | 20000 |",
        " id    | qty\n-------+----\n 48113 |   2\n 99998 |   1\n(2 rows)",
        "Order\tName\tTotal 48113\tBob\t19.99 99998\tEve\t5.00",
    ];
    assert_keys(&tables.map(|table| (table, "48113|99998")));
    assert_keys(&[
        ("48113\tAlice\t19.99", "48113"),
        ("99999\tAlice\t19.99", "99999"),
        (
            "Customer ID\tOrder ID\n90210\t99998\n10115\t99999",
            "99998|99999",
        ),
        ("48113\t48000\n99998\t99999", "48113|48000|99998|99999"),
        ("Zip\tOrder ID\n10115\t99998\n10117\t99999", "99998|99999"),
    ]);
    let ignored = read(tables[0], &STORED).unwrap().ignored;
    assert_eq!(
        ignored,
        ["the column “Customer”", "the column “Total”", "Order"]
    );
}

#[test]
fn a_key_keeps_the_punctuation_that_it_is_stored_with() {
    assert_keys(&[
        ("1001, #1001, #1002", "1001|1002"),
        ("ACME 11\nACME 12", "ACME 11|ACME 12"),
        (
            "INV/2026/0042, INV/2026/48113.",
            "INV/2026/0042|INV/2026/48113",
        ),
        ("(+4915112345), １２３４５", "+4915112345|１２３４５"),
        (
            "AE5B5D1C-42D8-413B-8B8A-D16E2AD99343; a.b@example.com",
            "AE5B5D1C-42D8-413B-8B8A-D16E2AD99343|a.b@example.com",
        ),
        ("101,102,103", "101|102|103"),
        ("ABCDEF, GHIJKL", "ABCDEF|GHIJKL"),
        ("Please check GHIJKL and ABCDEF today", "GHIJKL|ABCDEF"),
        ("bob, alice", "bob|alice"),
        ("98, 99", "98|99"),
        ("Users\nalice\nbob", "alice|bob"),
    ]);
}

#[test]
fn words_stay_words() {
    for (text, reading) in [
        ("tax quote 503", Words),
        ("the tax service gave HTTP 503 again", Words),
        ("timeout 48113", Words),
        ("timed out after 30000 ms at 10.0.0.1:5432", Words),
        ("ABCDEF timeout", Words),
        ("\"48113 48000\"", Words),
        ("404", Words),
        ("1.8.2 2026-03-01 12:30 %41", Words),
        ("Order ID and", Words),
        ("", Words),
        ("48113", ListUnlessOneMessageHasAll),
        ("99999", ListUnlessOneMessageHasAll),
        ("504 48113", ListUnlessOneMessageHasAll),
        (
            "TaxError: no quote was given for 48113",
            ListUnlessOneMessageHasAll,
        ),
        ("order 48113", List),
        ("48113 48000 99999", List),
    ] {
        assert_eq!(read(text, &STORED).unwrap().reading, reading, "{text}");
    }
}

#[test]
fn a_key_that_a_spreadsheet_rounded_is_refused() {
    for text in ["Order\n4.81130E+15", "48113\n4,8113E+15"] {
        let why = read(text, &STORED).unwrap_err().to_string();
        assert!(why.contains("Format its column as text"), "{why}");
    }
}

#[test]
fn ten_thousand_ids_are_read_from_a_numbered_list() {
    let ids = Vec::from_iter((0..10_000_u32).map(|n| {
        format!(
            "{:08x}-42d8-413b-8b8a-{n:012}",
            n.wrapping_mul(2_654_435_761)
        )
    }));
    let lines = Vec::from_iter((1..).zip(&ids).map(|(n, id)| format!("{n}. {id}")));
    let pasted = read(&lines.join("\n"), &[ids[7].as_str()]).unwrap();
    assert_eq!((pasted.reading, pasted.keys), (List, ids));
}

/// Writes the keys in the style that these numbers choose.
fn dressed(keys: &[String], [heading, wrapping, separator]: [usize; 3]) -> String {
    let heading = [
        "",
        "orderId\n",
        "Hi, please check ",
        "Betroffene Kunden:\n\n",
    ][heading % 4];
    let wrappings = [
        ("", ""),
        ("“", "”"),
        ("'", "'"),
        ("#", ""),
        ("• ", "."),
        ("\u{200b}", "\u{a0}"),
    ];
    let (before, after) = wrappings[wrapping % wrappings.len()];
    let separator = ["\n", "\r\n", ", ", ",", ";", " ", " and ", "\t"][separator % 8];
    let keys = Vec::from_iter(keys.iter().map(|key| format!("{before}{key}{after}")));
    format!("{heading}{}", keys.join(separator))
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn any_keys_are_read_in_any_style_whichever_are_stored(
        keys in prop::collection::btree_set("[1-9][0-9]{3,15}|[A-Z]{2,3}-[0-9]{3,6}|ord_[0-9][a-z0-9]{5}", 1..8),
        style in prop::array::uniform3(0..24_usize),
        stored in 0..8_usize,
    ) {
        let keys = Vec::from_iter(keys);
        let stored = Vec::from_iter(keys.iter().take(stored).map(String::as_str));
        prop_assert_eq!(&read(&dressed(&keys, style), &stored).unwrap().keys, &keys);
    }

    #[test]
    fn any_text_gives_keys_that_can_be_searched_for(text in "(48113|order|[0-9a,;.:#/|\"“ \t\n、１é*()-]){0,40}") {
        let keys = read(&text, &STORED).unwrap().keys;
        prop_assert!(keys.iter().all(|key| key.contains(char::is_alphanumeric) && !key.contains('\n')));
    }
}
