//! A message for an incoming webhook of Slack, or of a chat that takes the same.

use serde_json::{Value, json};

use super::Notice;

pub fn message(notice: &Notice) -> Value {
    // Nothing in a code block is a mention or a format, and without a backtick nothing can end one.
    let detail = notice
        .detail()
        .map(|detail| format!("\n```\n{}\n```", escape(&detail.replace('`', "ˋ"))));
    let text = format!(
        "{}{}\n<{}|Open in Nixie>",
        escape(&notice.headline()),
        detail.unwrap_or_default(),
        escape(&notice.link)
    );
    json!({ "text": text, "unfurl_links": false, "unfurl_media": false })
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
}
