use aws_sdk_cloudwatch::{
    primitives::DateTime,
    types::{Dimension, Statistic},
};
use time::{Duration, OffsetDateTime};

use super::{Aws, AwsError};

impl Aws {
    /// Whether CloudWatch has seen the queue hold nothing that was sent before `moment`.
    pub(crate) async fn held_nothing_from_before(
        &self,
        queue_name: &str,
        moment: OffsetDateTime,
    ) -> Result<bool, AwsError> {
        let now = OffsetDateTime::now_utc() + Duration::MINUTE;
        let [from, to] = [moment.max(now - Duration::HOUR), now]
            .map(|at| DateTime::from_secs(at.unix_timestamp()));
        let reply = self
            .cloudwatch
            .get_metric_statistics()
            .namespace("AWS/SQS")
            .metric_name("ApproximateAgeOfOldestMessage")
            .dimensions(
                Dimension::builder()
                    .name("QueueName")
                    .value(queue_name)
                    .build(),
            )
            .statistics(Statistic::Maximum)
            .period(60)
            .start_time(from)
            .end_time(to)
            .send()
            .await?;
        // A point is stamped with the start of its minute, so this is the earliest that the oldest can have been sent.
        let mut oldest = reply
            .datapoints()
            .iter()
            .filter_map(|point| Some(point.timestamp()?.as_secs_f64() - point.maximum()?));
        Ok(oldest.any(|sent| sent > (moment.unix_timestamp() + 1) as f64))
    }
}
