use std::time::{Duration, UNIX_EPOCH};

use aws_sdk_cloudwatch::{
    Client, Config,
    config::{Credentials, Region, retry::RetryConfig},
    error::{ProvideErrorMetadata, SdkError},
    operation::get_metric_statistics::builders::GetMetricStatisticsFluentBuilder,
    primitives::DateTime,
    types::{Dimension, Statistic},
};
use nixie_sandbox::{Cloud, Fault, Proxy, REGION, Sqs};

const NOW: i64 = 1_800_000_000;
const ACTION: &str = "GetMetricStatistics";

async fn start() -> (Cloud, Proxy) {
    let cloud = Cloud::start(&Sqs::start().await.unwrap()).await.unwrap();
    let proxy = Proxy::start(cloud.endpoint()).await.unwrap();
    (cloud, proxy)
}

fn oldest_age(proxy: &Proxy, queue: &str) -> GetMetricStatisticsFluentBuilder {
    let config = Config::builder()
        .endpoint_url(proxy.endpoint())
        .region(Region::from_static(REGION))
        .credentials_provider(Credentials::new("dummy", "dummy", None, None, "test"))
        .retry_config(RetryConfig::disabled())
        .http_client(aws_smithy_http_client::Builder::new().build_http());
    Client::from_conf(config.build())
        .get_metric_statistics()
        .namespace("AWS/SQS")
        .metric_name("ApproximateAgeOfOldestMessage")
        .dimensions(Dimension::builder().name("QueueName").value(queue).build())
        .start_time(DateTime::from_secs(NOW - 300))
        .end_time(DateTime::from_secs(NOW))
        .period(60)
        .statistics(Statistic::Maximum)
}

#[tokio::test]
async fn only_ages_set_for_the_queue_and_the_window_are_reported() {
    let (cloud, proxy) = start().await;
    for (at, age) in [
        (NOW - 600, 7.0),
        (NOW - 121, 0.0),
        (NOW - 60, 900.1),
        (NOW, 8.0),
    ] {
        cloud.set_oldest_age("jobs", UNIX_EPOCH + Duration::from_secs(at as u64), age);
    }
    let reply = oldest_age(&proxy, "jobs").send().await.unwrap();
    let points: Vec<_> = reply
        .datapoints()
        .iter()
        .map(|point| (point.timestamp.unwrap().secs(), point.maximum.unwrap()))
        .collect();
    assert_eq!(points, [(NOW - 121, 0.0), (NOW - 60, 900.1)]);

    for query in [
        oldest_age(&proxy, "other"),
        oldest_age(&proxy, "jobs").metric_name("NumberOfMessagesSent"),
    ] {
        assert!(query.send().await.unwrap().datapoints().is_empty());
    }
}

#[tokio::test]
async fn deletions_are_a_metric_of_their_own_with_a_sum() {
    let (cloud, proxy) = start().await;
    let at = UNIX_EPOCH + Duration::from_secs(NOW as u64 - 60);
    cloud.set_oldest_age("jobs", at, 9.0);
    cloud.set_deleted("jobs", at, 4);
    let query = oldest_age(&proxy, "jobs")
        .metric_name("NumberOfMessagesDeleted")
        .set_statistics(Some(vec![Statistic::Sum]));
    let points = query.send().await.unwrap().datapoints.unwrap();
    let values = Vec::from_iter(points.iter().map(|point| (point.sum, point.maximum)));
    assert_eq!(values, [(Some(4.0), None)]);
}

#[tokio::test]
async fn a_bad_query_is_refused() {
    let (_cloud, proxy) = start().await;
    let query = || oldest_age(&proxy, "jobs");
    for (query, code) in [
        (query().period(45), "InvalidParameterValue"),
        (
            query().start_time(DateTime::from_secs(NOW)),
            "InvalidParameterValue",
        ),
        (
            query().start_time(DateTime::from_secs(NOW - 90_000)),
            "InvalidParameterValue",
        ),
        (query().set_statistics(None), "MissingParameter"),
    ] {
        assert_eq!(query.send().await.unwrap_err().code(), Some(code));
    }
}

#[tokio::test]
async fn the_proxy_fails_as_cloudwatch_does() {
    let (_cloud, proxy) = start().await;
    let fail = async |fault| {
        proxy.inject(ACTION, fault, 1);
        oldest_age(&proxy, "jobs").send().await.unwrap_err()
    };
    assert_eq!(fail(Fault::Throttle).await.code(), Some("Throttling"));
    assert!(
        fail(Fault::ServerError)
            .await
            .into_service_error()
            .is_internal_service_fault()
    );
    assert!(matches!(
        fail(Fault::LoseReply).await,
        SdkError::DispatchFailure(_)
    ));
}
