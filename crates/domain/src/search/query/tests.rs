use proptest::{prelude::*, sample::select, test_runner::RngSeed};

use super::*;

/// Words, filters, and what is left out, with `|` between the parts of each.
fn described(search: &SearchQuery) -> [String; 3] {
    let filters = search.filters.iter();
    let filters = Vec::from_iter(filters.map(|(filter, value)| format!("{filter}={value}")));
    [
        search.words.join("|"),
        filters.join("|"),
        search.typed_without().join("|"),
    ]
}

#[test]
fn a_search_is_words_and_filters_of_which_a_minus_negates_any() {
    for (typed, expected) in [
        ("tax  Queue:orders 503", ["tax|503", "queue=orders", ""]),
        (
            r#"field:"/city=New York" key:1,,"2 b",3"#,
            ["", "field=/city=New York|key=1|key=2 b|key=3", ""],
        ),
        ("field:“/city=New York”", ["", "field=/city=New York", ""]),
        (
            r#""state:closed" "NOT" "a ""b"" -c""#,
            [r#"state:closed|NOT|a "b" -c"#, "", ""],
        ),
        (
            "tax -503 -lacks:/shipTo has:/lines/*",
            ["tax", "has=/lines/*", "lacks:/shipTo|503"],
        ),
        (
            r#"-key:1,2 -"timed out""#,
            ["", "", r#"key:1,2|"timed out""#],
        ),
        ("–timeout \u{200b}-key:7\u{200b}", ["", "", "key:7|timeout"]),
        ("a - b --force ->c", ["a|-|b|--force|->c", "", ""]),
        (r#"{"note":"1 -2"}"#, [r#"{"note":"1 -2"}"#, "", ""]),
    ] {
        let search = SearchQuery::parse(typed).unwrap();
        assert_eq!(described(&search), expected, "{typed}");
    }
}

#[test]
fn ordinary_text_is_words_whatever_its_punctuation() {
    for typed in [
        "invalid state: closed",
        "Key: 48113",
        "TypeError: cannot read properties of undefined",
        "Error:timeout",
        "https://tax.example/quote?id=1 100%_",
        "arn:aws:sqs:eu-west-1:123456789012:orders",
        "12:30:45 2026-03-01T12:30:45Z",
        "connect ECONNREFUSED redis:6379",
        r"Handler.java:42 std::io::Error C:\temp mailto:a@b.example köy:1",
        "NOT NULL constraint failed: orders.id",
        "SELECT * FROM orders WHERE a = 1 AND b = 2;",
        r#"Unexpected end of input: {"orderId": 7, "note": "cut sh"#,
        "timed out or refused, not 5\" wide",
    ] {
        let search = SearchQuery::parse(typed).unwrap_or_else(|why| panic!("{typed}: {why}"));
        let [_, filters, without] = described(&search);
        assert_eq!([filters, without], ["", ""], "{typed}");
    }
}

#[test]
fn syntax_from_elsewhere_is_refused_with_a_hint() {
    for (typed, hint) in [
        ("NOT timeout", "Put a minus"),
        ("tax service timed out NOT retry", "Put a minus"),
        ("not lacks:/shipTo", "Put a minus"),
        (
            "Error: the tax quote failed NOT lacks:/shipTo",
            "Put a minus",
        ),
        ("!timeout", "put a minus"),
        ("- lacks:/shipTo", "no space after the minus"),
        ("-(tax timeout)", "no brackets"),
        ("(queue:orders)", "no brackets"),
        ("1 OR 2 OR 3 OR 4 OR 5", "no OR"),
        ("queue:a or queue:b", "no OR"),
        ("tax AND timeout", "needs no AND"),
        ("481*", "no wildcards"),
        ("*", "no wildcards"),
        ("-time*", "no wildcards"),
        ("-key:481*", "no wildcards"),
        ("field:/sku=A*", "no wildcards"),
        ("field:/country!=US", "Only age: compares"),
        ("version:>1.8", "Only age: compares"),
        ("status:parked", "Write state:parked"),
        ("tax -Status:parked", "Write state:parked"),
        ("before:2026-03-01T10:00", "Write age:"),
        ("qeue:orders", "The filters are queue, state"),
        ("class:12", "no filter “class”"),
        ("has:/shipTo,", "takes one value"),
        ("age>2h", "Put a colon"),
        ("queue: orders", "needs its value"),
        ("queue:orders key:", "needs its value"),
        ("tax -key:", "needs its value"),
        ("-key:,", "needs its value"),
        (r#"-kind:"""#, "needs its value"),
        ("-key:1, 2", "no space after a comma"),
        (r#"tax "timed out"#, "not closed"),
        (r#"kind:"never closed"#, "not closed"),
    ] {
        for refused in [
            SearchQuery::parse(typed).err(),
            SearchQuery::pasted(typed).err(),
        ] {
            let why = refused.map(|why| why.to_string()).unwrap_or_default();
            assert!(why.contains(hint), "{typed}: {why}");
        }
    }
}

#[test]
fn a_minus_that_came_with_pasted_text_negates_nothing() {
    for (typed, without, laid_out) in [
        ("-48113\n-48114\n", "", "-48113\n-48114"),
        ("1\t-5.00\tOR\n2\t-7\tWA", "", "1\t-5.00\tOR\n2\t-7\tWA"),
        (
            "Failed: it exited with code -1",
            "",
            "Failed: it exited with code -1",
        ),
        (
            "Failed: it exited early -retry",
            "retry",
            "Failed: it exited early ",
        ),
        ("1\n2 -state:discarded", "state:discarded", "1\n2 "),
        ("tax -503", "503", "tax "),
        ("timeout\n-tax", "tax", "timeout\n"),
        ("-Tax\ntimeout\n-retry", "Tax|retry", "\ntimeout\n"),
        ("Users:\n-alice\n-bob", "", "Users:\n-alice\n-bob"),
        ("Bookings\n-ABCDEF", "", "Bookings\n-ABCDEF"),
        ("check 48113\n-Bob", "", "check 48113\n-Bob"),
        ("ls -l\n1\n2 -timeout", "timeout", "ls -l\n1\n2 "),
    ] {
        let (search, text) = SearchQuery::pasted(typed).unwrap();
        assert_eq!(
            [search.typed_without().join("|"), text],
            [without, laid_out]
        );
    }
}

#[test]
fn a_short_search_that_may_be_syntax_has_a_hint_for_when_it_finds_nothing() {
    for (typed, hint) in [
        ("orderStatus:failed", "no filter “orderStatus”"),
        ("error-type:Timeout", "no filter"),
        ("tax shipTo.country:US", "no filter"),
        ("Foo:bar", "no filter"),
        ("attempts:10", "no filter"),
        ("amount>100", "Only age: compares"),
        ("amount >= 100", "Only age: compares"),
        ("not timeout", "Put a minus"),
        ("tax or timeout", "no OR"),
    ] {
        let doubt = SearchQuery::doubt(typed).unwrap_or_default();
        assert!(doubt.contains(hint), "{typed}: {doubt}");
    }
    for typed in [
        "tax timeout -not",
        r#""Foo:bar""#,
        "https://tax.example/quote?id=1 redis:6379 12:30",
        "arn:aws:sqs:eu-west-1:1:orders List<String>",
        "<order id=\"7\"> </title><img",
        "the tax service did not answer",
    ] {
        assert_eq!(SearchQuery::doubt(typed), None, "{typed}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn any_search_survives_being_typed(
        filters in prop::array::uniform2(prop::collection::vec((select(Filter::ALL), "[a,:\" \nü%*=!“-]{1,6}"), 0..4)),
        words in prop::array::uniform2(prop::collection::vec("(NOT|key:|is:|[a\", ü*(“-]){0,4}", 0..3)),
    ) {
        let ([filters, without_filters], [words, without_words]) = (filters, words);
        let search = SearchQuery { words, filters, without_words, without_filters };
        prop_assert_eq!(SearchQuery::parse(&search.to_string()), Ok(search));
    }
}
