use nixie_letters::{Failure, Mask, PastedTitle, Reading, read_failure};

use crate::{failure, reading, samples::samples};

fn names(text: &str, reading: &Reading) -> bool {
    PastedTitle::new(text).names(reading)
}

#[test]
fn the_title_of_each_sample_names_its_class_and_no_other() {
    let readings = Vec::from_iter(samples().map(|(_, letter)| reading(&letter)));
    for pasted in &readings {
        let title = PastedTitle::new(&pasted.title);
        for other in &readings {
            assert_eq!(
                title.names(other),
                pasted.fingerprint == other.fingerprint,
                "{} and {}",
                pasted.title,
                other.title
            );
        }
    }
}

#[test]
fn a_title_names_the_letters_of_its_class_that_have_another() {
    for (one, other) in [
        ("gave up after 1 retry", "gave up after 3 retries"),
        ("Error: no stock", "no stock"),
        ("shop.stock.StockError: none left", "StockError: none left"),
        ("name is blank; age is blank", "age is blank; name is blank"),
    ] {
        let (one, other) = (failure(one), failure(other));
        assert_eq!(one.fingerprint, other.fingerprint, "{}", one.title);
        assert_ne!(one.title, other.title);
        assert!(names(&one.title, &other), "{}", one.title);
        assert!(names(&other.title, &one), "{}", other.title);
    }
}

#[test]
fn a_title_can_be_of_a_root_cause_or_cut_short() {
    let wrapped = Failure {
        error_type: Some("ListenerException".into()),
        error_text: Some("Listener failed".into()),
        stack: Some("ListenerException: Listener failed\nCaused by: StockError: none left".into()),
    };
    let wrapped = read_failure(&wrapped, None, &Mask::default());
    assert!(
        names("StockError: none left", &wrapped),
        "{}",
        wrapped.title
    );

    let long = |start: &str| failure(&format!("{start} {}", "is very late and ".repeat(20)));
    let (short_mark, long_mark) = (long("order 48113"), long("order ord_8Kx2mQ"));
    assert!(short_mark.title.ends_with('…'));
    assert!(names(&short_mark.title, &long_mark));
    assert!(names(&long_mark.title, &short_mark));
    assert!(!names(&short_mark.title, &long("refund 48113")));
}

#[test]
fn part_of_a_title_counts_only_with_a_mark_or_a_cut() {
    let reading = failure("order 48113 timed out in the warehouse");
    for (text, expected) in [
        ("ORDER <N> TIMED OUT IN THE WAREHOUSE", true),
        ("<id> timed out", true),
        ("order <n> * warehouse", true),
        ("timed out in the ware…", true),
        ("order <n> timed out in the warehouse at <ti…", false),
        ("order <n> out", false),
        ("order", false),
        ("*", false),
        ("…", false),
    ] {
        assert_eq!(names(text, &reading), expected, "{text}");
    }
    assert!(!names(
        "order <n> timed out",
        &failure("order lookup timed out")
    ));
}
