use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{Problem, ReplayRequest};

/// A replay's pace as a person types it into the form. An empty field means its default.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TypedPace {
    /// Empty is one stage.
    pub stages: String,
    pub tolerance_percent: String,
    pub observe_seconds: String,
    pub rate_per_second: String,
}

impl TypedPace {
    pub fn parse(&self) -> Result<ReplayRequest, Problem> {
        let sizes = self
            .stages
            .split([',', ';', ' '])
            .filter_map(|size| field(size, "Stages are whole numbers, such as 1, 10").transpose());
        let percent: Option<f64> = field(
            self.tolerance_percent.trim().trim_end_matches('%'),
            "The tolerance is a percentage",
        )?;
        let request = ReplayRequest {
            stages: Some(sizes.collect::<Result<_, _>>()?),
            tolerance: percent.map(|percent| (percent * 1e6).round() / 1e8),
            observe_seconds: field(
                &self.observe_seconds,
                "The watch time is a whole number of seconds",
            )?,
            rate_per_second: field(&self.rate_per_second, "The rate is a number")?,
            ..ReplayRequest::default()
        };
        request.check_settings()?;
        Ok(request)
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
        let typed = TypedPace {
            stages: stages.into(),
            tolerance_percent: tolerance.into(),
            ..TypedPace::default()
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
