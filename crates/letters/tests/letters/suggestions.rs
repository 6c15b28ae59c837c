use nixie_letters::{PastedTitle, Suggestion, TitlePattern, suggest_merges};
use proptest::prelude::*;

use crate::{failure, seeded};

/// Each value, between bars, in place of the template's `{}`.
fn titles(template: &str, values: &str) -> Vec<String> {
    Vec::from_iter(values.split('|').map(|value| template.replace("{}", value)))
}

fn suggested(titles: &[String], messages: u64) -> Vec<Suggestion> {
    suggest_merges(&Vec::from_iter(
        titles.iter().map(|title| (title.as_str(), messages)),
    ))
}

/// Each pattern, and how many classes it takes.
fn patterns(titles: &[String], messages: u64) -> Vec<(String, usize)> {
    let suggestions = suggested(titles, messages).into_iter();
    suggestions
        .map(|one| (one.pattern, one.classes.len()))
        .collect()
}

#[test]
fn a_slot_with_data_is_offered() {
    for (template, values) in [
        (
            "no tax rate for {}",
            "Oslo|New York|São Paulo|Frankfurt am Main",
        ),
        (
            "{} may not approve expense <n>",
            "Ann Berg|Tom|Zoë van der Berg|Li Wei",
        ),
        (
            "kein Steuersatz für {} gefunden",
            "Köln|Bad Homburg|Ulm|Graz|Bern",
        ),
        (
            "не найден тариф для {}",
            "Москва|Казань|Нижний Новгород|Омск",
        ),
        ("找不到{}的税率", "北京|上海|深圳|成都|乌鲁木齐"),
        (
            "cannot convert {} to text",
            "my annual report.pdf|notes.docx|scan (<n>).png",
        ),
        (
            "webhook to {}.myshopify.com timed out",
            "acme|globex|blue-fern|initech|hooli",
        ),
        ("unknown tenant: {}", "acme|globex|initech|hooli"),
        ("no tax rate for {}", "<value>|Oslo"),
        ("card ending {} was refused", "<id>|FDWS"),
        ("lost <ip>:{}", "<n>|9000"),
        ("lost {}", "<ip>|peer.example.com"),
        ("peer <ip>:{} unreachable", "<n>|9000"),
        ("cannot pack {} today", "box <n>|box <n>, box <n>"),
        ("sold out of [{}]", "kettle|kettle, mug"),
        ("sold out of [{}]", "mug|kettle, mug"),
        ("sold out of {} today", "kettle|mug, lamp"),
        ("the {} is sold out", "<value>|kettle"),
        (
            "cannot pack {} today",
            "parcel <id>|parcel <id> parcel <id>",
        ),
        (
            "out of stock: [{}]",
            "Oslo|Oslo, Lyon|Ghent, Oslo, Bern|Lyon, Bern",
        ),
    ] {
        let titles = titles(template, values);
        let expected = (template.replace("{}", "<varies>"), titles.len());
        assert_eq!(patterns(&titles, 2), [expected], "{values}");
    }
}

#[test]
fn a_slot_that_names_causes_is_not_offered_even_with_one_message_each() {
    for (template, values) in [
        (
            "{}: the call did not work",
            "TypeError|KeyError|ValueError|IOError|OSError|Timeout",
        ),
        ("the tax service answered {}", "400|401|403|404|500|503|<n>"),
        (
            "the call ended with {}",
            "ECONNRESET|ETIMEDOUT|EPIPE|ENOTFOUND|RATE_LIMITED|NO_FUNDS",
        ),
        (
            "the event lacks {}",
            "customerId|orderId|unit_price|shipTo|vatNumber|createdAt",
        ),
        (
            "null in column \"{}\" of users",
            "nickname|colour|height|gender|avatar|bio",
        ),
        (
            "das Feld {} fehlt",
            "Vorname|Nachname|Ort|Betrag|Anrede|Menge",
        ),
        (
            "the parcel is already {}",
            "shipped|cancelled|paid|lost|pending|returned",
        ),
        (
            "failed to {} the invoice",
            "create|send|void|render|sign|frank",
        ),
        (
            "{} refused the call",
            "twilio|vonage|Stripe|Adyen|sinch|telnyx",
        ),
        ("connection to <ip>:{} refused", "5432|6379|443|3306|<n>"),
        (
            "pago rechazado: {}",
            "tarjeta caducada|sin fondos|robada|bloqueada|fraude|límite",
        ),
        ("order {} timed out", "<n>|lookup"),
        ("connection to <ip>:{} refused", "9042|<n>"),
        ("cannot reach {} today", "<ip>|api.stripe.com"),
        (
            "timeout calling {} today",
            "tax.internal|ledger.internal|fraud.internal|search.internal",
        ),
        (
            "could not load {} at start",
            "config.json|schema.json|rules.xml",
        ),
        ("cannot find {} by id", "Coupon|Payout|Parcel|Review|Tenant"),
        ("{} failed on <ip>", "PUBACK|SUBACK|CONNACK|PINGREQ|PUBREL"),
        (
            "Bestellung ist bereits {}",
            "storniert|bezahlt|versandt|geliefert|erstattet",
        ),
        ("the form needs {} filled", "vat|vat, iban"),
        ("KeyError: {}", "Oslo|Lyon|Ghent|Porto|Bern|Graz"),
    ] {
        let found = patterns(&titles(template, values), 1);
        assert!(found.is_empty(), "{found:?}");
    }
}

#[test]
fn values_with_many_messages_each_must_be_many() {
    let names = |count: u32| {
        let letter = |number: u32| char::from(b'a' + (number % 26) as u8);
        let name = |n: u32| format!("Xq{}{}{}o", letter(n), letter(n / 26), letter(n / 676));
        Vec::from_iter((0..count).map(|n| format!("no tax rate for {}", name(n))))
    };
    for (count, messages, is_offered) in [
        (3, 1, false),
        (4, 3, true),
        (7, 12, false),
        (8, 12, true),
        (19, 1000, false),
        (5000, 1000, true),
    ] {
        let found = patterns(&names(count), messages);
        let expected = is_offered.then(|| ("no tax rate for <varies>".to_owned(), count as usize));
        assert_eq!(found, Vec::from_iter(expected), "{count} × {messages}");
    }
}

#[test]
fn one_peer_under_two_names_is_offered_however_often_it_fails() {
    for (template, values) in [
        ("lost <ip>:{}", "<n>|9000"),
        ("lost {}", "<ip>|db.internal"),
        ("lost {}", "<ip>|localhost"),
        ("lost {}", "<ip>|worker-a"),
        ("lost {}", "<ip>|ec2-<id>-<id>.compute.amazonaws.com"),
    ] {
        let expected = (template.replace("{}", "<varies>"), 2);
        assert_eq!(
            patterns(&titles(template, values), 500),
            [expected],
            "{values}"
        );
    }
}

#[test]
fn causes_that_stand_beside_the_data_get_a_merge_each() {
    let people = "Ann|Tom|Priya|Olga|Kwame";
    let both = [
        titles("card of {} Gesperrt", people),
        titles("card of {} Abgelaufen", people),
    ];
    assert_eq!(
        patterns(&both.concat(), 1),
        [
            ("card of <varies> Abgelaufen".to_owned(), 5),
            ("card of <varies> Gesperrt".to_owned(), 5)
        ]
    );
}

#[test]
fn a_text_that_is_cut_at_a_varying_place_is_offered() {
    let cuts = titles(
        "the carrier replied that {}",
        "no dep|no depot serves th|no depot serves this area on Sun",
    );
    assert_eq!(
        patterns(&cuts, 2),
        [("the carrier replied that no <cut>".to_owned(), 3)]
    );

    let longer = titles(
        "the carrier did not {}",
        "reply|reply in time|reply in time to us",
    );
    assert!(patterns(&longer, 2).is_empty());
}

#[test]
fn a_pattern_names_whole_titles_with_a_value_in_the_slot() {
    for (pattern, error, expected) in [
        (
            "no tax rate for <varies>",
            "no tax rate for Rio de Janeiro",
            true,
        ),
        (
            "no tax rate for <varies>",
            "Error: no tax rate for Oslo",
            true,
        ),
        ("no tax rate for <varies>", "no tax rate for 48113", true),
        ("no tax rate for <varies>", "no tax rate for", false),
        (
            "no tax rate for <varies>",
            "refund failed: no tax rate for Oslo",
            false,
        ),
        (
            "no tax rate for <varies>",
            "no tax rate for Oslo: timeout",
            false,
        ),
        (
            "no tax rate for <varies>",
            "no tax rate for Oslo was cached",
            false,
        ),
        (
            "<varies> is not allowed",
            "the manager of Ann is not allowed",
            false,
        ),
        ("a * b failed for <varies>", "a * b failed for Oslo", true),
        ("a * b failed for <varies>", "a or b failed for Oslo", false),
        (
            "<varies> gave up after <n> retries",
            "Ann gave up after 1 retry",
            true,
        ),
        (
            "shop.StockError: none in <varies>",
            "StockError: none in Oslo",
            true,
        ),
    ] {
        let reading = failure(error);
        assert_eq!(
            PastedTitle::new(pattern).names(&reading),
            expected,
            "{pattern} on {}",
            reading.title
        );
    }
    let no_error = crate::reading(&crate::letter(r#"{"type":"refund"}"#));
    assert!(!PastedTitle::new("No error known: <varies>").names(&no_error));
}

fn any_titles() -> impl Strategy<Value = Vec<String>> {
    let value = "Oslo|Lyon|Ann|Tom|Berg|acme|<id>|<ip>|<n>|<varies>|9000|…|税|é|, |: | |\\*|\\.";
    let title = format!("(no rate for |lost peer |)({value}){{0,3}}( was found|)");
    let titles = prop::collection::btree_set(prop::string::string_regex(&title).unwrap(), 0..60);
    titles.prop_map(Vec::from_iter)
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn a_pattern_matches_exactly_its_classes_whatever_their_order(titles in any_titles()) {
        let mut taken = vec![];
        for suggestion in suggested(&titles, 1) {
            let pattern = TitlePattern::new(&suggestion.pattern).unwrap();
            let matched = Vec::from_iter((0..titles.len()).filter(|&class| pattern.matches(&titles[class])));
            let mut classes = Vec::from_iter(suggestion.classes.iter().map(|(class, _)| *class));
            classes.sort_unstable();
            prop_assert_eq!(&matched, &classes, "{}", suggestion.pattern);
            prop_assert!(classes.iter().all(|class| !taken.contains(class)));
            taken.append(&mut classes);
        }
        let reversed = Vec::from_iter(titles.iter().rev().cloned());
        prop_assert_eq!(patterns(&reversed, 1), patterns(&titles, 1));
    }
}
