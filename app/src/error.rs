use leptos::server_fn::{
    codec::JsonEncoding,
    error::{FromServerFnError, ServerFnErrorErr},
};
use nixie_domain::Problem;
use serde::{Deserialize, Serialize};

pub type Answer<T> = Result<T, PageError>;

/// A [`Problem`] on its way to a page, as the same JSON.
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
            | ServerFnErrorErr::Serialization(_) => {
                Problem::invalid("That form could not be read. Reload the page and try again.")
            }
            _ => Problem::Internal,
        })
    }
}
