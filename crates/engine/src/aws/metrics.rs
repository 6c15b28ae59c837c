use aws_sdk_cloudwatch::{
    primitives::DateTime,
    types::{Dimension, MetricDatum, StandardUnit, Statistic},
};
use time::{Duration, OffsetDateTime};

use super::{Aws, AwsError};

const MAX_DATA_A_CALL: usize = 1000;

pub struct Datum<'a> {
    pub metric: &'static str,
    pub queue: Option<&'a str>,
    pub value: f64,
}

impl Aws {
    /// A metric whose name ends in `Seconds` has that unit, and any other is a count.
    pub(crate) async fn publish(
        &self,
        namespace: &str,
        data: &[Datum<'_>],
    ) -> Result<(), AwsError> {
        let datum = |&Datum {
                         metric,
                         queue,
                         value,
                     }: &Datum| {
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
            .metric_name(super::AGE)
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
