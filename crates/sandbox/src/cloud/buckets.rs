//! S3's `GetObject` and `HeadObject`, with the bucket in the path.

use std::{collections::HashMap, sync::Mutex};

use anyhow::Result;
use http::{Response, StatusCode, header::CONTENT_TYPE};
use hyper::body::Bytes;

use super::lock;
use crate::{
    exchange::Call,
    protocol::{Refusal, Reply, Service},
};

#[derive(Default)]
pub struct Buckets(Mutex<HashMap<String, Bucket>>);

pub struct Bucket {
    pub region: String,
    /// Whether callers have `s3:ListBucket`.
    pub may_be_listed: bool,
    pub objects: HashMap<String, Bytes>,
}

impl Buckets {
    pub fn add(&self, name: &str, region: &str) {
        let bucket = Bucket {
            region: region.into(),
            may_be_listed: true,
            objects: HashMap::new(),
        };
        lock(&self.0).insert(name.into(), bucket);
    }

    pub fn change(&self, name: &str, change: impl FnOnce(&mut Bucket)) {
        change(lock(&self.0).get_mut(name).expect("the bucket was added"));
    }

    /// The server drops the body of an answer to HEAD, so that only its status is left, as with S3.
    pub fn get(&self, call: &Call) -> Result<Reply> {
        // The SDK escapes `+`, `&` and `=` too, so a path decodes as a form's name does.
        let path = form_urlencoded::parse(call.path().as_bytes()).next();
        let path = path.unwrap_or_default().0;
        let (name, key) = (path.trim_start_matches('/').split_once('/')).unwrap_or_default();
        let missing = |code, what: &str| {
            let message = format!("The specified {what} does not exist.");
            Refusal::new(StatusCode::NOT_FOUND, code, message)
        };
        let buckets = lock(&self.0);
        let bucket = buckets.get(name);
        let bucket = bucket.ok_or_else(|| missing("NoSuchBucket", "bucket"))?;
        if call.signer().map(|(_, region)| region) != Some(bucket.region.as_str()) {
            let message = "The bucket must be addressed in its own region.";
            let moved = Refusal::new(StatusCode::MOVED_PERMANENTLY, "PermanentRedirect", message);
            let mut reply = Service::S3.refuse(moved)?;
            let region = bucket.region.parse()?;
            reply.headers_mut().insert("x-amz-bucket-region", region);
            return Ok(reply);
        }
        match bucket.objects.get(key) {
            Some(bytes) => {
                let reply = Response::builder().header(CONTENT_TYPE, "binary/octet-stream");
                Ok(reply.body(bytes.clone().into())?)
            }
            None if bucket.may_be_listed => Err(missing("NoSuchKey", "key").into()),
            None => Err(Refusal::denied(Service::S3).into()),
        }
    }
}
