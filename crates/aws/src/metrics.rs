//! Reading SQS's CloudWatch metrics, and publishing Nixie's own.

use aws_sdk_cloudwatch::{
    primitives::DateTime,
    types::{Datapoint, Dimension, MetricDatum, StandardUnit, Statistic},
};
use time::{Duration, OffsetDateTime};

use crate::{Aws, AwsError};

const MAX_DATA_A_CALL: usize = 1000;
const DELETED: &str = "NumberOfMessagesDeleted";
/// CloudWatch refuses to give more than 1,440, and rounding adds a few.
const MAX_DATAPOINTS: i64 = 1400;

pub struct MetricPoint<'a> {
    pub metric: &'static str,
    pub queue: Option<&'a str>,
    pub value: f64,
}

impl Aws {
    /// A metric whose name ends in `Seconds` has that unit, and any other is a count.
    pub async fn publish(&self, namespace: &str, data: &[MetricPoint<'_>]) -> Result<(), AwsError> {
        let datum = |&MetricPoint {
                         metric,
                         queue,
                         value,
                     }: &MetricPoint| {
            let unit = if metric.ends_with("Seconds") {
                StandardUnit::Seconds
            } else {
                StandardUnit::Count
            };
            let dimension =
                queue.map(|queue| vec![Dimension::builder().name("Queue").value(queue).build()]);
            MetricDatum::builder()
                .metric_name(metric)
                .set_dimensions(dimension)
                .unit(unit)
                .value(value)
                .build()
        };
        for chunk in data.chunks(MAX_DATA_A_CALL) {
            let request = self.cloudwatch.put_metric_data().namespace(namespace);
            request
                .set_metric_data(Some(chunk.iter().map(datum).collect()))
                .send()
                .await?;
        }
        Ok(())
    }

    /// The start of each minute, in order, with the greatest age that the queue's oldest message had in it.
    /// It goes back to the minute of `since`, but at most an hour.
    pub async fn oldest_message(
        &self,
        queue_name: &str,
        since: OffsetDateTime,
    ) -> Result<Vec<(OffsetDateTime, Duration)>, AwsError> {
        let since = since.max(OffsetDateTime::now_utc() - Duration::HOUR);
        let points = self
            .datapoints(queue_name, crate::AGE, Statistic::Maximum, since)
            .await?;
        let mut ages = Vec::from_iter(points.iter().filter_map(|point| {
            let minute = OffsetDateTime::from_unix_timestamp(point.timestamp()?.secs()).ok()?;
            Some((minute, Duration::checked_seconds_f64(point.maximum()?)?))
        }));
        ages.sort();
        Ok(ages)
    }

    /// How many messages were deleted from the start of `since`'s minute on. None if CloudWatch has no data yet.
    pub async fn deleted_since(
        &self,
        queue_name: &str,
        since: OffsetDateTime,
    ) -> Result<Option<i64>, AwsError> {
        let points = self
            .datapoints(queue_name, DELETED, Statistic::Sum, since)
            .await?;
        let sums = points.iter().filter_map(Datapoint::sum);
        Ok(sums.map(|sum| sum as i64).reduce(i64::saturating_add))
    }

    /// One for each minute from that of `since` on, or for each hour where minutes would be too many.
    async fn datapoints(
        &self,
        queue_name: &str,
        metric: &str,
        statistic: Statistic,
        since: OffsetDateTime,
    ) -> Result<Vec<Datapoint>, AwsError> {
        let now = OffsetDateTime::now_utc();
        let (from, to) = (since.min(now).truncate_to_minute(), now + Duration::MINUTE);
        let period = match to - from {
            span if span.whole_minutes() < MAX_DATAPOINTS => 60,
            span => 3600 * (span.whole_hours() / MAX_DATAPOINTS + 1) as i32,
        };
        let queue = Dimension::builder().name("QueueName").value(queue_name);
        let reply = self
            .cloudwatch
            .get_metric_statistics()
            .namespace("AWS/SQS")
            .metric_name(metric)
            .dimensions(queue.build())
            .statistics(statistic)
            .period(period)
            .start_time(DateTime::from_secs(from.unix_timestamp()))
            .end_time(DateTime::from_secs(to.unix_timestamp()))
            .send()
            .await?;
        Ok(reply.datapoints.unwrap_or_default())
    }
}
