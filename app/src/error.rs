use leptos::server_fn::{
    codec::JsonEncoding,
    error::{FromServerFnError, ServerFnErrorErr},
};
use nixie_domain::Problem;
use serde::{Deserialize, Serialize};

pub type PageResult<T> = Result<T, PageError>;

/// Wraps a [`Problem`] so that server functions can return it. Its JSON is the same.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PageError(pub Problem);

impl<E: Into<Problem>> From<E> for PageError {
    fn from(error: E) -> Self {
        Self(error.into())
    }
}

impl FromServerFnError for PageError {
    type Encoder = JsonEncoding;

    fn from_server_fn_error(error: ServerFnErrorErr) -> Self {
        Self(match error {
            ServerFnErrorErr::Args(_)
            | ServerFnErrorErr::MissingArg(_)
            | ServerFnErrorErr::Serialization(_) => Problem::unreadable_form(),
            _ => Problem::Internal,
        })
    }
}
