//! Reading CloudWatch Logs.

use std::ops::RangeInclusive;

use crate::{Aws, AwsError};

pub struct LogPage {
    pub events: Vec<LogEvent>,
    pub next: Option<String>,
}

pub struct LogEvent {
    pub stream: String,
    /// In Unix milliseconds.
    pub at: i64,
    pub text: String,
}

impl Aws {
    /// `group` is a name or an ARN.
    pub async fn log_events(
        &self,
        group: &str,
        filter: Option<&str>,
        millis: RangeInclusive<i64>,
        token: Option<&str>,
    ) -> Result<LogPage, AwsError> {
        let request = match group.starts_with("arn:") {
            true => self
                .logs
                .filter_log_events()
                .log_group_identifier(group.trim_end_matches(":*")),
            false => self.logs.filter_log_events().log_group_name(group),
        };
        let reply = request
            .start_time(*millis.start())
            .end_time(*millis.end())
            .set_filter_pattern(filter.map(String::from))
            .set_next_token(token.map(String::from))
            .send()
            .await?;
        let events = reply.events.into_iter().flatten().filter_map(|event| {
            Some(LogEvent {
                stream: event.log_stream_name.unwrap_or_default(),
                at: event.timestamp?,
                text: event.message?,
            })
        });
        Ok(LogPage {
            events: events.collect(),
            next: reply.next_token,
        })
    }
}
