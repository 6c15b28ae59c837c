//! Completing a search as it is typed.

use nixie_domain::{Actor, Completion, Filter, MAX_LINKED_SEARCH_BYTES, MessageState};

use super::{Search, recent};
use crate::{
    Result,
    foundation::{queues, text::storable},
};

const OFFERED: usize = 9;
const AGES: [(&str, &str); 5] = [
    ("<1h", "Sent in the last hour"),
    ("<24h", "Sent in the last 24 hours"),
    ("<7d", "Sent in the last week"),
    (">24h", "Older than 24 hours"),
    (">7d", "Older than a week"),
];

impl Search {
    /// Ways to finish the last word of a search. Values come from the newest messages of the largest classes.
    pub async fn complete(&self, actor: &Actor, typed: &str) -> Result<Vec<Completion>> {
        let scope = self.scope_of(actor).await?;
        if typed.len() > MAX_LINKED_SEARCH_BYTES {
            return Ok(vec![]);
        }
        let typed = storable(typed);
        let word = typed.rsplit(char::is_whitespace).next().unwrap_or_default();
        let word = word.strip_prefix('-').unwrap_or(word);
        let before = &typed[..typed.len() - word.len()];
        let offer = |label: String, hint: &str, space: &str| Completion {
            q: format!("{before}{label}{space}"),
            label,
            hint: hint.into(),
        };
        let Some((filter, start)) = Filter::starting(word) else {
            let named = Filter::ALL
                .iter()
                .filter(|&&filter| filter != Filter::Saved)
                .filter(|filter| filter.to_string().starts_with(&word.to_lowercase()));
            return Ok(named
                .map(|filter| offer(filter.with(""), filter.hint(), ""))
                .collect());
        };

        let start = start.trim_start_matches('"').to_lowercase();
        let plain = |values: Vec<String>| values.into_iter().map(|value| (value, "")).collect();
        let mut tx = self.db.read().await?;

        let values: Vec<(String, &str)> = match filter {
            Filter::Age => AGES.map(|(age, hint)| (age.into(), hint)).into(),
            Filter::State => plain(MessageState::ALL.iter().map(ToString::to_string).collect()),
            Filter::Queue => plain(queues::names(&mut tx, &scope).await?),
            _ => plain(recent::values(&mut tx, &scope, filter).await?),
        };
        let fitting = values
            .into_iter()
            .filter(|(value, _)| value.to_lowercase().starts_with(&start));
        Ok(fitting
            .take(OFFERED)
            .map(|(value, hint)| offer(filter.with(&value), hint, " "))
            .collect())
    }
}
