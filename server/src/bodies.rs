//! The one way to read a request's whole body into memory.

use aws_lc_rs::digest::{SHA256, digest};
use axum::{
    body::{Body, Bytes},
    http::{HeaderMap, header},
};
use futures::StreamExt;
use nixie_domain::Problem;

use crate::{
    connections::CUT_SHORT,
    gates::{BODY_MEMORY, Permit},
};

/// A body this small needs no share of the budget, so that signing in and pausing never wait for one.
pub const SMALL_BYTES: usize = 16 << 10;
/// Limits on the number of values keep the largest body within this, and leave some of the budget to others.
const MAX_SHARE: usize = 96 << 20;

/// A body's part of the budget. Keep it until its request has been handled.
pub type Share = Option<Permit>;

/// How many times its size a body takes while it is handled.
#[derive(Clone, Copy)]
pub enum Growth {
    /// It is parsed whole, and may consist of short values.
    Parsed = 16,
    /// It is a file, and is read a piece at a time.
    Streamed = 2,
}

impl Growth {
    fn share_for(self, length: usize) -> usize {
        (length * self as usize).min(MAX_SHARE)
    }
}

pub fn declared_length(headers: &HeaderMap) -> Option<usize> {
    let length = headers.get(header::CONTENT_LENGTH)?;
    length.to_str().ok()?.parse().ok()
}

/// Refuses with `too_large` past `limit`, and before reading anything if the headers declare that much.
pub async fn read(
    headers: &HeaderMap,
    body: Body,
    limit: usize,
    growth: Growth,
    too_large: Problem,
) -> Result<(Bytes, Share), Problem> {
    let expected = declared_length(headers).unwrap_or(limit);
    if expected > limit {
        return Err(too_large);
    }
    let (mut chunks, mut bytes) = (body.into_data_stream(), Vec::<u8>::new());
    let mut share: Share = None;
    while let Some(chunk) = chunks.next().await {
        let chunk = chunk.map_err(|_| Problem::invalid(CUT_SHORT))?;
        let size = bytes.len() + chunk.len();
        if size > limit {
            return Err(too_large);
        }
        // The whole share is taken at once, so that no two bodies wait for each other.
        if size > SMALL_BYTES && share.is_none() {
            share = Some(BODY_MEMORY.take(growth.share_for(expected) as u32).await?);
            bytes.reserve_exact(expected.saturating_sub(bytes.len()));
        }
        bytes.extend_from_slice(&chunk);
    }
    // A body of unknown length has taken the share of the largest.
    bytes.shrink_to_fit();
    let share = share.and_then(|mut share| share.split(growth.share_for(bytes.len())));
    Ok((bytes.into(), share))
}

/// Stands for a body in the key that detects a repeat, which is copied more than once.
pub fn fingerprint(body: &[u8]) -> Vec<u8> {
    digest(&SHA256, body).as_ref().to_vec()
}
