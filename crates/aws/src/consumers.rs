//! The Lambda functions that read queues.

use aws_sdk_lambda::{
    Client,
    operation::list_event_source_mappings::builders::ListEventSourceMappingsFluentBuilder,
    types::{EventSourceMappingConfiguration, FunctionResponseType},
};

use crate::{Arn, Aws, AwsError, default_log_group};

/// An event source mapping.
#[derive(Clone, Default)]
pub struct Consumer {
    pub uuid: String,
    pub queue_arn: String,
    pub function_arn: String,
    pub batch_size: i32,
    pub window_seconds: i64,
    pub reports_item_failures: bool,
    /// Whether it has a maximum concurrency, or provisioned pollers, which rule one out.
    pub is_bounded: bool,
    /// Whether it polls, or is about to.
    pub enabled: bool,
    /// Lambda deletes a message that matches none of these patterns, unless there are none.
    /// It does not list patterns that are encrypted with a customer's key.
    pub filters: Vec<String>,
}

impl Aws {
    pub async fn consumers(&self) -> Result<Vec<Consumer>, AwsError> {
        list(Client::new(&self.patient).list_event_source_mappings()).await
    }

    /// The mappings of one queue. This tries once and briefly, since a person is waiting.
    pub async fn consumers_of(&self, queue_arn: &str) -> Result<Vec<Consumer>, AwsError> {
        let listing = self.mappings.list_event_source_mappings();
        list(listing.event_source_arn(queue_arn)).await
    }

    pub async fn timeout_seconds(&self, function: &str) -> Result<i64, AwsError> {
        let request = Client::new(&self.patient)
            .get_function_configuration()
            .function_name(function);
        // Three seconds is Lambda's default.
        Ok(request.send().await?.timeout().unwrap_or(3).into())
    }

    pub async fn log_group_of(&self, function: &str) -> Result<String, AwsError> {
        let request = Client::new(&self.patient)
            .get_function_configuration()
            .function_name(function);
        let logging = request.send().await?.logging_config;
        let group = logging.and_then(|logging| logging.log_group);
        Ok(group.unwrap_or_else(|| default_log_group(function)))
    }
}

async fn list(listing: ListEventSourceMappingsFluentBuilder) -> Result<Vec<Consumer>, AwsError> {
    let pages = listing.into_paginator().items().send();
    let mappings = pages.try_collect().await?;
    Ok(mappings.iter().filter_map(consumer).collect())
}

fn consumer(mapping: &EventSourceMappingConfiguration) -> Option<Consumer> {
    let queue_arn = mapping
        .event_source_arn()
        .filter(|arn| Arn::of_queue(arn).is_some())?;
    let concurrency = mapping
        .scaling_config()
        .and_then(|scaling| scaling.maximum_concurrency());
    let pollers = mapping
        .provisioned_poller_config()
        .and_then(|pollers| pollers.maximum_pollers());
    Some(Consumer {
        uuid: mapping.uuid()?.into(),
        queue_arn: queue_arn.into(),
        function_arn: mapping.function_arn()?.into(),
        batch_size: mapping.batch_size().unwrap_or(10),
        window_seconds: mapping
            .maximum_batching_window_in_seconds()
            .unwrap_or(0)
            .into(),
        reports_item_failures: mapping
            .function_response_types()
            .contains(&FunctionResponseType::ReportBatchItemFailures),
        is_bounded: concurrency.or(pollers).is_some(),
        enabled: !matches!(mapping.state(), Some("Disabling" | "Disabled" | "Deleting")),
        filters: mapping
            .filter_criteria()
            .into_iter()
            .flat_map(|criteria| criteria.filters())
            .filter_map(|filter| filter.pattern().map(String::from))
            .collect(),
    })
}
