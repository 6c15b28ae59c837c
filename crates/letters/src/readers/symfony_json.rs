//! A Symfony Messenger message from the JSON serializer, with its stamps in one attribute.

use super::{Original, Report, symfony_stamps};
use crate::{
    Letter, Remark,
    json::{Json, Object},
};

const HEADERS_ATTRIBUTE: &str = "X-Symfony-Messenger";
const STAMP_PREFIX: &str = "X-Message-Stamp-";

pub fn read(letter: &Letter, _: &Object) -> Option<Report> {
    let text = letter.text_attribute(HEADERS_ATTRIBUTE)?;
    let json = Json::parse(text)?;
    let headers = json.members();
    let (report, is_parked) =
        symfony_stamps::report(|class| headers.string(&[STAMP_PREFIX, class].concat()));
    let cut = json.remove_members(text, |name| {
        name.strip_prefix(STAMP_PREFIX)
            .is_some_and(symfony_stamps::is_failure_stamp)
    });
    let verbatim = if is_parked {
        Remark::KeepsFailureStamp
    } else {
        Remark::KeepsFailureHeaders
    };
    Some(Report {
        format: "symfony-json",
        kind: letter.header("type"),
        original: cut.map_or(Original::Unchanged, |cut| {
            Original::Changed(
                letter.with_attribute(HEADERS_ATTRIBUTE, cut),
                [Remark::DropsSymfonyStamps, verbatim],
            )
        }),
        ..report
    })
}
