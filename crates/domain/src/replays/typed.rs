use std::{collections::BTreeMap, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::{Capacity, JsonText, Problem, ReplayRequest, WarningKind, percent};

/// A request as a person types it into the form. An empty field means its default.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TypedRequest {
    /// JSON.
    pub selection: String,
    pub at_most: String,
    /// Ids, with spaces between them.
    pub already_applied: String,
    pub based_on: String,
    pub drop_edit: bool,
    pub native: bool,
    pub reason: String,
    pub cause_fixed: bool,
    pub consumer_idempotent: bool,
    pub send: String,
    pub destination: String,
    pub leave_out: BTreeMap<String, WarningKind>,
    pub include: BTreeMap<String, WarningKind>,
    pub patch: String,
    pub body: Option<String>,
    /// Empty is one stage.
    pub stages: String,
    pub tolerance_percent: String,
    pub observe_seconds: String,
    pub rate_per_second: String,
    pub max_backlog: String,
    pub rehearsal: String,
    pub pause_between_stages: bool,
    pub workers: String,
    pub seconds_per_message: String,
    pub live_per_day: String,
}

/// Unset values become empty fields, which `parse` reads as defaults. The exception is `stages`, where empty means one stage.
impl From<&ReplayRequest> for TypedRequest {
    fn from(request: &ReplayRequest) -> Self {
        fn typed(values: impl IntoIterator<Item = impl ToString>, between: &str) -> String {
            Vec::from_iter(values.into_iter().map(|value| value.to_string())).join(between)
        }
        let ticked =
            |kinds: &[WarningKind]| kinds.iter().map(|&kind| (kind.to_string(), kind)).collect();
        Self {
            selection: serde_json::to_string(&request.selection).expect("a selection encodes"),
            already_applied: typed(&request.already_applied, " "),
            based_on: typed(request.based_on, ""),
            drop_edit: request.drop_edit,
            native: request.native,
            reason: request.reason.clone(),
            send: typed(request.send, ""),
            destination: typed(&request.destination, ""),
            leave_out: ticked(&request.leave_out),
            include: ticked(&request.include),
            patch: typed(request.patch.as_ref().map(JsonText::text), ""),
            body: request.body.clone(),
            stages: typed(request.stages.iter().flatten(), ", "),
            tolerance_percent: typed(request.tolerance.map(percent), ""),
            observe_seconds: typed(request.observe_seconds, ""),
            rate_per_second: typed(request.rate_per_second, ""),
            max_backlog: typed(request.max_backlog, ""),
            rehearsal: typed(request.rehearsal.filter(|&copies| copies > 0), ""),
            pause_between_stages: request.pause_between_stages,
            ..Self::default()
        }
    }
}

impl TypedRequest {
    pub fn parse(&self) -> Result<ReplayRequest, Problem> {
        let percent: Option<f64> = field(
            self.tolerance_percent.trim().trim_end_matches('%'),
            "The tolerance is a percentage",
        )?;
        let patch = Some(self.patch.trim())
            .filter(|patch| !patch.is_empty())
            .map(JsonText::parse)
            .transpose();
        let request = ReplayRequest {
            selection: serde_json::from_str(&self.selection)
                .map_err(|_| Problem::invalid("The form has no selection. Reload the page."))?,
            at_most: field(&self.at_most, "The count of messages is a whole number")?,
            already_applied: self
                .already_applied
                .split_whitespace()
                .map(str::parse)
                .collect::<Result<_, _>>()?,
            based_on: field(&self.based_on, "A replay has a number")?,
            drop_edit: self.drop_edit,
            native: self.native,
            reason: self.reason.clone(),
            cause_fixed: self.cause_fixed,
            consumer_idempotent: self.consumer_idempotent,
            send: field(&self.send, "What is sent is original, verbatim or edited")?,
            destination: Some(self.destination.clone()).filter(|name| !name.is_empty()),
            leave_out: self.leave_out.values().copied().collect(),
            include: self.include.values().copied().collect(),
            patch: patch
                .map_err(|error| Problem::Invalid(format!("The patch is not JSON: {error}.")))?,
            body: self.body.clone(),
            stages: Some(stages(&self.stages)?),
            tolerance: percent.map(|percent| (percent * 1e6).round() / 1e8),
            observe_seconds: field(
                &self.observe_seconds,
                "The watch time is a whole number of seconds",
            )?,
            rate_per_second: field(&self.rate_per_second, "The rate is a number")?,
            max_backlog: field(&self.max_backlog, "The backlog bound is a whole number")?,
            rehearsal: field(
                &self.rehearsal,
                "A rehearsal sends a whole number of copies",
            )?,
            pause_between_stages: self.pause_between_stages,
        };
        request.check_settings()?;
        Ok(request)
    }

    /// None until all three of its fields make sense.
    pub fn capacity(&self) -> Option<Capacity> {
        let [workers, seconds, live] =
            [&self.workers, &self.seconds_per_message, &self.live_per_day]
                .map(|typed| typed.trim().parse().ok());
        Some(Capacity {
            workers: workers?,
            seconds_per_message: seconds?,
            live_per_day: live?,
        })
        .filter(Capacity::is_sound)
    }
}

/// A comma can part two stages or the thousands of one. A wrong guess could send a thousand times
/// too many, so where both readings make sense the person is asked.
fn stages(typed: &str) -> Result<Vec<i64>, Problem> {
    let words: Vec<_> = (typed.split(|char: char| char == ';' || char.is_whitespace()))
        .map(|word| word.trim_matches(','))
        .filter(|word| !word.is_empty())
        .collect();
    // No stage starts with a zero, so `1,000` is one number in either reading.
    let apart = sizes(&words, |_, _, group| group.starts_with('0'))?;
    let joined = sizes(&words, |word, before, group| {
        let shrinks = matches!(before, [.., earlier, last] if last < earlier);
        group.starts_with('0') || shrinks || has_only_thousands(word)
    })?;
    if apart == joined || words.len() > 1 && joined.is_sorted() && !apart.is_sorted() {
        return Ok(joined);
    }
    let [joined, apart] = [joined, apart].map(|sizes| {
        let sizes: Vec<_> = sizes.iter().map(i64::to_string).collect();
        sizes.join(", ")
    });
    Err(Problem::Invalid(format!(
        "A comma in the stages “{}” could mark thousands or start a new stage. Write “{joined}” or “{apart}”.",
        typed.trim()
    )))
}

/// `joins` is asked about each three digits after a comma, given their word and the sizes so far.
fn sizes(words: &[&str], joins: impl Fn(&str, &[i64], &str) -> bool) -> Result<Vec<i64>, Problem> {
    let mut sizes: Vec<i64> = Vec::new();
    for word in words {
        for (index, group) in word.split(',').enumerate() {
            let Some(number) = field(group, "Stages are whole numbers, such as 1, 10")? else {
                continue;
            };
            let is_joined = index > 0 && group.len() == 3 && joins(word, &sizes, group);
            match sizes.last_mut().filter(|_| is_joined) {
                Some(size) => *size = size.saturating_mul(1000).saturating_add(number),
                None => sizes.push(number),
            }
        }
    }
    Ok(sizes)
}

fn has_only_thousands(word: &str) -> bool {
    let mut lengths = word.split(',').map(str::len);
    lengths.next() <= Some(3) && lengths.all(|length| length == 3)
}

fn field<T: FromStr>(typed: &str, rule: &str) -> Result<Option<T>, Problem> {
    let typed = Some(typed.trim()).filter(|typed| !typed.is_empty());
    typed
        .map(|typed| {
            typed
                .parse()
                .map_err(|_| Problem::Invalid(format!("{rule}, not “{typed}”.")))
        })
        .transpose()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(stages: &str, tolerance: &str) -> Result<(Vec<i64>, Option<f64>), String> {
        let typed = TypedRequest {
            selection: "{}".into(),
            stages: stages.into(),
            tolerance_percent: tolerance.into(),
            ..Default::default()
        };
        let request = typed.parse().map_err(|problem| problem.to_string())?;
        Ok((request.stages.unwrap(), request.tolerance))
    }

    #[test]
    fn a_pace_is_read_as_people_type_it() {
        assert_eq!(
            parse(" 1,10; 50 ", "0.7 %"),
            Ok((vec![1, 10, 50], Some(0.007)))
        );
        assert_eq!(parse("", ""), Ok((vec![], None)));
        assert_eq!(
            parse("1, ten", ""),
            Err("Stages are whole numbers, such as 1, 10, not “ten”.".into())
        );
        assert!(parse("1", "101").unwrap_err().contains("0% to 100%"));
        assert!(parse("1", "NaN").is_err());
    }

    #[test]
    fn a_form_says_what_to_send_only_if_its_request_did() {
        for send in [None, Some(crate::SendMode::Original)] {
            let request = ReplayRequest {
                send,
                ..ReplayRequest::default()
            };
            assert_eq!(TypedRequest::from(&request).parse().unwrap().send, send);
        }
    }

    #[test]
    fn a_comma_in_the_stages_can_mark_thousands() {
        for (typed, sizes) in [
            ("1, 5, 1,500", &[1, 5, 1500][..]),
            ("1,10,100", &[1, 10, 100]),
            ("1, 10, 1,000, 10,000", &[1, 10, 1000, 10_000]),
            ("1,10,100,1,000", &[1, 10, 100, 1000]),
            ("1,10,100,1000", &[1, 10, 100, 1000]),
            ("1 10 100", &[1, 10, 100]),
            ("1;10", &[1, 10]),
            ("1,000", &[1000]),
            ("100, 10, 500,", &[100, 10, 500]),
        ] {
            assert_eq!(parse(typed, ""), Ok((sizes.to_vec(), None)), "{typed}");
        }
    }

    #[test]
    fn stages_that_read_two_ways_are_refused_with_both() {
        for (typed, readings) in [
            ("1,500", "“1500” or “1, 500”"),
            ("5,100", "“5100” or “5, 100”"),
            ("1, 10,100", "“1, 10100” or “1, 10, 100”"),
            ("1,5,1,500", "“1, 5, 1500” or “1, 5, 1, 500”"),
        ] {
            assert_eq!(
                parse(typed, ""),
                Err(format!(
                    "A comma in the stages “{typed}” could mark thousands or start a new stage. Write {readings}."
                ))
            );
        }
    }
}
