//! A search's whole answer: how it was read, what became of the keys that no message has, and where it could not look.

mod never_parked;
mod store;

use nixie_domain::{Action, Actor, ParsedSearch, Subject};

use self::never_parked::NeverParked;
use crate::{
    Result,
    foundation::database::{Database, column},
    messages::search::{self, Search},
};

/// Looks beyond the stored messages, so that “not found” is true.
#[derive(Clone)]
pub struct Lookup {
    pub(crate) db: Database,
    pub(crate) search: Search,
}

impl Lookup {
    /// The messages themselves are those that the reading's `q` selects.
    pub async fn search(&self, actor: &Actor, typed: &str) -> Result<ParsedSearch> {
        let scope = self
            .db
            .authorize(actor, Action::Read, &Subject::Messages)
            .await?;
        let reading = self.search.understand(actor, typed).await?;
        let mut tx = self.db.read().await?;
        let mut missing = column(&reading.keys, String::as_str);
        let stored = search::stored_keys(&mut tx, &scope, &missing).await?;
        missing.retain(|key| !stored.contains(key));
        let mentioned = search::mentioned_keys(&mut tx, &scope, &missing).await?;
        let unparked = NeverParked::search(&mut tx, &scope, &reading).await?;
        let not_searched = store::not_searched(&mut tx, &scope, unparked.has_older).await?;

        let those = |wanted: &dyn Fn(&str) -> bool| -> Vec<String> {
            let keys = missing.iter().copied().filter(|key| wanted(key));
            keys.map(String::from).collect()
        };
        Ok(ParsedSearch {
            not_found: those(&|key| !mentioned.contains(key) && !unparked.keys.contains(key)),
            mentioned: those(&|key| mentioned.contains(key)),
            never_parked: those(&|key| unparked.keys.contains(key)),
            failures: unparked.failures,
            not_searched,
            reading,
        })
    }
}
