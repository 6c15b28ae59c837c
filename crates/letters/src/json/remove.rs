//! Removes members from an object, and leaves every other byte as it is.

use super::{Json, Tokens, string_content, unescape};
use crate::text::offset_in;

impl Json<'_> {
    /// `document`, of which this object is a slice, without the members that `is_removed` names.
    /// `None` if it names none.
    pub fn remove_members(
        self,
        document: &str,
        is_removed: impl Fn(&str) -> bool,
    ) -> Option<String> {
        let members = self.0.strip_prefix('{')?;
        let offset = offset_in(document, members);
        let mut kept = String::from(&document[..offset]);
        let (mut tokens, mut end, mut any_removed) = (Tokens::new(members), 0, false);
        while let Some(key) = tokens.next().and_then(string_content) {
            tokens.next_value()?;
            // The slice includes the comma before the member.
            let member = &members[end..tokens.position()];
            end = tokens.position();
            if is_removed(&unescape(key)) {
                any_removed = true;
            } else if kept.len() == offset {
                kept.push_str(
                    member
                        .trim_ascii_start()
                        .strip_prefix(',')
                        .unwrap_or(member),
                );
            } else {
                kept.push_str(member);
            }
        }
        any_removed.then(|| kept + &document[offset + end..])
    }
}
