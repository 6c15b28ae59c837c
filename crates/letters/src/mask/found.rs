//! The secrets found in one text. Each takes more memory than a short one has bytes, so their number has a limit.

use std::ops::{Deref, DerefMut};

use super::Secret;

/// A text with more is masked whole.
pub const MAX_SECRETS: usize = 50_000;

/// Keeps one more than the limit, and drops the rest.
#[derive(Default)]
pub struct Found(Vec<Secret>);

impl Found {
    pub fn is_past_limit(&self) -> bool {
        self.0.len() > MAX_SECRETS
    }

    pub fn push(&mut self, secret: Secret) {
        if !self.is_past_limit() {
            self.0.push(secret);
        }
    }

    pub fn extend(&mut self, secrets: impl IntoIterator<Item = Secret>) {
        let room = MAX_SECRETS + 1 - self.0.len();
        self.0.extend(secrets.into_iter().take(room));
    }

    pub fn into_vec(self) -> Vec<Secret> {
        self.0
    }
}

impl Deref for Found {
    type Target = [Secret];

    fn deref(&self) -> &[Secret] {
        &self.0
    }
}

impl DerefMut for Found {
    fn deref_mut(&mut self) -> &mut [Secret] {
        &mut self.0
    }
}
