//! Counts what a drafted rule's conditions find, and says why it misses.

use std::collections::{BTreeMap, BTreeSet};

use nixie_domain::{Condition, ConditionPreview, Part, RuleId, number};
use nixie_letters::same_in_any_case;

use super::matching::Finding;

const MAX_NAMES_KEPT: usize = 1000;
const NAMES_SHOWN: usize = 8;
const VALUES_SHOWN: usize = 3;
/// A whole title fits, so that it can be copied from a hint.
const CHARS_SHOWN: usize = 200;

pub struct Trial {
    tallies: Vec<Tally>,
    messages: i64,
    meeting_all: i64,
    /// How many of those each older rule takes first, by its title.
    taken: BTreeMap<String, i64>,
}

struct Tally {
    condition: Condition,
    met: i64,
    longer: Option<String>,
    others: BTreeSet<String>,
    names: BTreeSet<String>,
}

impl Trial {
    /// The id that the drafted rule has in a classifier. No stored rule has it.
    pub const RULE: RuleId = RuleId(0);

    pub fn new(conditions: &[Condition]) -> Self {
        let tally = |condition: &Condition| Tally {
            condition: condition.clone(),
            met: 0,
            longer: None,
            others: BTreeSet::new(),
            names: BTreeSet::new(),
        };
        Self {
            tallies: conditions.iter().map(tally).collect(),
            messages: 0,
            meeting_all: 0,
            taken: BTreeMap::new(),
        }
    }

    /// Counts one message. `older_rule` is the title of the stored rule that it meets, if any.
    pub fn add(&mut self, findings: Vec<Finding>, older_rule: Option<String>) {
        self.messages += 1;
        if findings.iter().all(|finding| *finding == Finding::Met) {
            self.meeting_all += 1;
            if let Some(title) = older_rule {
                *self.taken.entry(title).or_default() += 1;
            }
        }
        for (tally, finding) in self.tallies.iter_mut().zip(findings) {
            tally.add(finding);
        }
    }

    pub fn conditions(&self) -> Vec<ConditionPreview> {
        let preview = |tally: &Tally| ConditionPreview {
            condition: tally.condition.clone(),
            met: tally.met,
            hint: (self.messages > 0 && tally.met == 0).then(|| tally.hint()),
        };
        self.tallies.iter().map(preview).collect()
    }

    /// What no single condition explains.
    pub fn hint(&self) -> Option<String> {
        if self.messages == 0 {
            return Some("This queue has no stored message to try it on.".into());
        }
        if self.meeting_all == 0 && self.tallies.iter().all(|tally| tally.met > 0) {
            return Some("Each condition is met, but no message meets them all.".into());
        }
        let shares = (self.taken.iter())
            .map(|(title, &messages)| format!("“{title}” takes {}", number(messages)));
        (!self.taken.is_empty()).then(|| {
            format!(
                "Older rules come first: {} of the messages that match.",
                Vec::from_iter(shares).join(" and ")
            )
        })
    }
}

impl Tally {
    fn add(&mut self, finding: Finding) {
        match finding {
            Finding::Met => self.met += 1,
            Finding::Longer(value) if self.longer.is_none() => self.longer = Some(quoted(&value)),
            Finding::Other(value) if self.others.len() < VALUES_SHOWN => {
                self.others.insert(quoted(&value));
            }
            Finding::Absent(names) if self.names.len() < MAX_NAMES_KEPT => self.names.extend(names),
            _ => {}
        }
    }

    fn hint(&self) -> String {
        let others = Vec::from_iter(self.others.iter().cloned()).join(", ");
        match (self.condition.on, &self.longer) {
            (Part::Error, Some(title)) => {
                format!("Only a class's title has this text. Paste the whole title: {title}.")
            }
            (Part::Error, None) if others.is_empty() => {
                "No error is known for any message. Try an attribute or a payload field.".into()
            }
            (Part::Error, None) => format!("No error has this text. Among those seen: {others}."),
            (_, Some(value)) => {
                format!("The whole value has to match, as in {value}. Use * for the rest.")
            }
            (_, None) if others.contains("[masked]") => {
                format!("A rule sees only masked text. Among the values seen: {others}.")
            }
            (_, None) if !others.is_empty() => {
                format!("It has other values. Among those seen: {others}.")
            }
            (Part::Attribute, None) => self.absent("No message has this attribute."),
            (Part::Pointer, None) => self.absent("No payload has this field."),
        }
    }

    /// With the names that were seen, starting with those that end as the wanted one does.
    fn absent(&self, sentence: &str) -> String {
        let wanted = self.condition.name.as_deref().unwrap_or_default();
        let mut names = Vec::from_iter(self.names.iter().map(String::as_str));
        if names.iter().any(|name| same_in_any_case(name, wanted)) {
            return "This field is always null, which counts as absent.".into();
        }
        names.sort_by_key(|name| !same_in_any_case(last_step(name), last_step(wanted)));
        names.truncate(NAMES_SHOWN);
        match names.is_empty() {
            true => sentence.into(),
            false => format!("{sentence} Among those seen: {}.", names.join(", ")),
        }
    }
}

fn last_step(name: &str) -> &str {
    name.rsplit('/').next().unwrap_or_default()
}

fn quoted(value: &str) -> String {
    match value.char_indices().nth(CHARS_SHOWN) {
        Some((end, _)) => format!("“{}…”", &value[..end]),
        None => format!("“{value}”"),
    }
}

#[cfg(test)]
mod tests {
    use super::{Finding::*, *};

    fn condition(on: Part) -> Condition {
        Condition {
            on,
            name: Some("/SKU".into()),
            matches: "a".into(),
        }
    }

    #[test]
    fn a_condition_that_no_message_meets_gets_the_most_telling_hint() {
        let absent = |names: &[&str]| Absent(names.iter().map(|&name| name.into()).collect());
        let other = |value: &str| Other(value.into());
        for (on, findings, hint) in [
            (
                Part::Pointer,
                vec![absent(&["/id"]), absent(&["/lines/*/sku"])],
                "No payload has this field. Among those seen: /lines/*/sku, /id.",
            ),
            (
                Part::Pointer,
                vec![absent(&["/sku"])],
                "This field is always null, which counts as absent.",
            ),
            (
                Part::Pointer,
                vec![absent(&["/id"]), other("b"), other("b"), other("c")],
                "It has other values. Among those seen: “b”, “c”.",
            ),
            (
                Part::Pointer,
                vec![other("b"), Longer("a-1".into())],
                "The whole value has to match, as in “a-1”. Use * for the rest.",
            ),
            (
                Part::Attribute,
                vec![other("[masked]")],
                "A rule sees only masked text. Among the values seen: “[masked]”.",
            ),
            (
                Part::Attribute,
                vec![absent(&[])],
                "No message has this attribute.",
            ),
            (
                Part::Error,
                vec![absent(&[])],
                "No error is known for any message. Try an attribute or a payload field.",
            ),
        ] {
            let mut trial = Trial::new(&[condition(on)]);
            for finding in findings {
                trial.add(vec![finding], None);
            }
            assert_eq!(trial.conditions()[0].hint.as_deref(), Some(hint));
            assert_eq!(trial.hint(), None);
        }
    }

    #[test]
    fn a_rule_can_miss_although_each_condition_is_met() {
        let mut trial = Trial::new(&[condition(Part::Error), condition(Part::Pointer)]);
        assert!(trial.hint().unwrap().contains("no stored message"));
        assert_eq!(trial.conditions()[0].hint, None);

        trial.add(vec![Met, Absent(vec![])], Some("Unrelated".into()));
        trial.add(vec![Absent(vec![]), Met], None);
        assert!(trial.hint().unwrap().contains("no message meets them all"));

        trial.add(vec![Met, Met], Some("Refunds".into()));
        assert_eq!(
            trial.hint().unwrap(),
            "Older rules come first: “Refunds” takes 1 of the messages that match."
        );
        for preview in trial.conditions() {
            assert_eq!((preview.met, preview.hint), (2, None));
        }
    }
}
