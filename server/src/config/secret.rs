//! A value that may be kept out of the file.

use serde::Deserialize;
use toml::Spanned;

use super::ConfigError;

#[derive(Deserialize)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "this is a string, or { env = \"VARIABLE\" } to take it from the environment"
)]
pub enum Secret {
    Written(String),
    Named { env: String },
}

pub fn reveal(secret: &Spanned<Secret>) -> Result<Spanned<String>, ConfigError> {
    let text = match secret.as_ref() {
        Secret::Written(text) => Some(text.clone())
            .filter(|text| !text.trim().is_empty())
            .ok_or("this is empty".into()),
        Secret::Named { env } => crate::environment::variable(env)
            .ok_or(format!("the environment variable {env} is not set")),
    };
    text.map(|text| Spanned::new(secret.span(), text.trim().into()))
        .map_err(|why| ConfigError(secret.span(), why))
}
