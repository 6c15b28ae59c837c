//! Hashing and checking passwords.

use argon2::{
    Argon2,
    password_hash::{PasswordHasher, PasswordVerifier, phc::PasswordHash},
};
use nixie_domain::Problem;
use secrecy::{ExposeSecret, SecretString};
use tokio::sync::Semaphore;

use crate::Result;

const SHORTEST: usize = 8;

pub async fn hash(password: SecretString) -> Result<String, Problem> {
    if password.expose_secret().chars().count() < SHORTEST {
        return Err(Problem::Invalid(format!(
            "A password has at least {SHORTEST} characters."
        )));
    }
    Ok(run_limited(move || hash_now(&password)).await)
}

/// Takes as long without a hash as with one, so that time does not tell which accounts exist.
pub async fn matches(password: SecretString, hash: Option<String>) -> bool {
    run_limited(move || match hash.as_deref().map(PasswordHash::new) {
        Some(Ok(hash)) => Argon2::default()
            .verify_password(password.expose_secret().as_bytes(), &hash)
            .is_ok(),
        _ => {
            std::hint::black_box(hash_now(&password));
            false
        }
    })
    .await
}

fn hash_now(password: &SecretString) -> String {
    let hash = Argon2::default().hash_password(password.expose_secret().as_bytes());
    hash.expect("the default parameters are valid").to_string()
}

/// Each hash takes 19 MiB and a core, so a flood of sign-ins queues here.
async fn run_limited<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    static PERMITS: Semaphore = Semaphore::const_new(2);
    let permit = PERMITS.acquire().await;
    let work = move || (work(), permit).0;
    tokio::task::spawn_blocking(work)
        .await
        .expect("hashing does not panic")
}
