//! Text that Leptos would write unescaped.

use leptos::prelude::*;
use leptos_meta::Title;

/// The only use of [`Title`], which the server writes into the page unescaped.
pub fn page_title(text: &str) -> impl IntoView + use<> {
    view! { <Title text=format!("{} · Nixie", escape(text)) /> }
}

/// For the two elements whose content is text, and which Leptos does not escape.
pub(super) fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;")
}
