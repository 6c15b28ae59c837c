//! Reading the objects in S3 that messages point to. Nothing here writes or deletes.

use std::{
    collections::HashMap,
    error::Error,
    sync::{Arc, Mutex, MutexGuard},
    time::Duration,
};

use aws_config::{Region, SdkConfig};
use aws_sdk_s3::{
    Client,
    error::{ProvideErrorMetadata, SdkError},
    primitives::ByteStream,
};
use nixie_letters::{Fetched, S3Object};
use tokio::time::timeout;

use crate::{Aws, AwsError, AwsLocation, Fault, location::endpoint_of};

/// A call's own deadline ends with the head of its reply.
const READ_TIMEOUT: Duration = Duration::from_secs(60);

impl Aws {
    /// Without `s3:ListBucket`, S3 denies the question for an object that is gone.
    pub async fn has_object(&self, object: &S3Object) -> Result<bool, AwsError> {
        let S3Object { bucket, key } = object;
        let head = |client: Client| client.head_object().bucket(bucket).key(key).send();
        Ok(self.buckets.ask(bucket, head).await?.is_some())
    }

    /// None if the object is gone.
    pub async fn download(&self, object: &S3Object) -> Result<Option<Fetched>, AwsError> {
        let S3Object { bucket, key } = object;
        let get = |client: Client| client.get_object().bucket(bucket).key(key).send();
        let Some(reply) = self.buckets.ask(bucket, get).await? else {
            return Ok(None);
        };
        let stated = usize::try_from(reply.content_length.unwrap_or(0)).unwrap_or(0);
        if stated > Fetched::MAX_BYTES {
            return Ok(Some(Fetched::TooLarge));
        }
        let read = timeout(READ_TIMEOUT, read_body(reply.body, stated)).await;
        let cut_short = || AwsError::new(Fault::Transient, "S3 did not send the whole object");
        read.ok().flatten().map(Some).ok_or_else(cut_short)
    }
}

/// None if it breaks off.
async fn read_body(mut body: ByteStream, length: usize) -> Option<Fetched> {
    let mut bytes = Vec::with_capacity(length);
    while let Some(chunk) = body.try_next().await.ok()? {
        if bytes.len() + chunk.len() > Fetched::MAX_BYTES {
            return Some(Fetched::TooLarge);
        }
        bytes.extend_from_slice(&chunk);
    }
    Some(Fetched::Body(bytes))
}

/// A client for each bucket's region.
#[derive(Clone)]
pub(crate) struct Buckets {
    nearby: Client,
    elsewhere: Arc<Mutex<HashMap<String, Client>>>,
}

impl Buckets {
    pub(crate) fn new(shared: &SdkConfig) -> Self {
        // An emulator or another store seldom has a host name for each bucket.
        let config = aws_sdk_s3::config::Builder::from(shared)
            .force_path_style(endpoint_of(shared, "S3").is_some());
        Self {
            nearby: Client::from_conf(config.build()),
            elsewhere: Arc::default(),
        }
    }

    /// Asks again where S3 says that the bucket is in another region. None if there is no such object.
    async fn ask<T, E, Call>(
        &self,
        bucket: &str,
        call: impl Fn(Client) -> Call,
    ) -> Result<Option<T>, AwsError>
    where
        Call: Future<Output = Result<T, SdkError<E>>>,
        E: ProvideErrorMetadata + Error + 'static,
    {
        let known = self.elsewhere().get(bucket).cloned();
        let client = known.unwrap_or_else(|| self.nearby.clone());
        let mut answer = Box::pin(call(client.clone())).await;
        let named = answer.as_ref().err().and_then(region_of_bucket);
        if let Some(region) = named.filter(|region| client.config().region() != Some(region)) {
            let there = Client::from_conf(client.config().to_builder().region(region).build());
            self.elsewhere().insert(bucket.into(), there.clone());
            answer = Box::pin(call(there)).await;
        }
        let error = match answer {
            Ok(reply) => return Ok(Some(reply)),
            Err(error) => error,
        };
        let status = error.raw_response().map(|reply| reply.status().as_u16());
        let (status, fault) = match status {
            None => return Err(error.into()),
            Some(404) => return Ok(None),
            Some(403) => (403, Fault::Denied),
            Some(status) => (status, Fault::Transient),
        };
        // S3's own message can quote the key, which is text from a message.
        let code = error.code().unwrap_or_default();
        let text = format!("S3 answered HTTP {status} {code}");
        Err(AwsError::new(fault, text.trim_end()))
    }

    fn elsewhere(&self) -> MutexGuard<'_, HashMap<String, Client>> {
        self.elsewhere.lock().expect("no holder panics")
    }
}

fn region_of_bucket<E>(error: &SdkError<E>) -> Option<Region> {
    let name = error.raw_response()?.headers().get("x-amz-bucket-region")?;
    AwsLocation::is_region(name).then(|| Region::new(name.to_owned()))
}
