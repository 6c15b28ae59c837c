use std::{collections::BTreeMap, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::{Capacity, Caution, JsonText, Problem, ReplayRequest, SendMode};

/// A request as a person types it into the form. An empty field means its default.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TypedRequest {
    /// JSON.
    pub selection: String,
    pub at_most: String,
    pub already_applied: String,
    pub native: bool,
    pub reason: String,
    pub cause_fixed: bool,
    pub consumer_idempotent: bool,
    pub send: SendMode,
    pub destination: String,
    pub leave_out: BTreeMap<String, Caution>,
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

impl TypedRequest {
    pub fn parse(&self) -> Result<ReplayRequest, Problem> {
        let sizes = self
            .stages
            .split([',', ';', ' '])
            .filter_map(|size| field(size, "Stages are whole numbers, such as 1, 10").transpose());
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
            already_applied: field(&self.already_applied, "A key list has a number")?,
            native: self.native,
            reason: self.reason.clone(),
            cause_fixed: self.cause_fixed,
            consumer_idempotent: self.consumer_idempotent,
            send: Some(self.send),
            destination: Some(self.destination.clone()).filter(|name| !name.is_empty()),
            leave_out: self.leave_out.values().copied().collect(),
            patch: patch
                .map_err(|error| Problem::Invalid(format!("The patch is not JSON: {error}.")))?,
            body: self.body.clone(),
            stages: Some(sizes.collect::<Result<_, _>>()?),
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
}
