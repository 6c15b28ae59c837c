//! Rules by which people gather messages into a class of their own making.

use crate::{ClassId, ClassShare, Message, RuleId, Timestamp, keyword, wire};

keyword! {
    /// What a condition looks at. It sees only masked text.
    pub enum Part { Error, Attribute, Pointer }
}

wire! {
    #[serde(deny_unknown_fields)]
    pub struct Condition {
        pub on: Part,
        /// The attribute's name, or a JSON Pointer into the payload in which `*` is any index. Another letter case
        /// counts where the exact one is missing.
        pub name: Option<String>,
        /// Any part of an error, or the whole of another value, in any letter case. `*` stands for any text.
        /// For an error, it can also be a class's title, or a whole title with `<varies>` or `<cut>` as its slot.
        pub matches: String,
    }

    #[serde(deny_unknown_fields)]
    pub struct NewRule {
        pub queue: String,
        /// The title of its class. A preview needs none.
        #[serde(default)]
        pub title: String,
        /// A message has to meet all of them.
        pub when: Vec<Condition>,
    }

    pub struct Rule {
        pub id: RuleId,
        pub queue: String,
        pub title: String,
        pub when: Vec<Condition>,
        pub author: String,
        pub created_at: Timestamp,
    }

    /// What a new rule would move.
    pub struct RulePreview {
        /// How many of the queue's `total` messages were tried, newest first.
        pub tried: i64,
        pub total: i64,
        pub moved: i64,
        /// The largest of the classes that they would leave.
        pub classes: Vec<ClassShare>,
        pub examples: Vec<Message>,
        pub conditions: Vec<ConditionPreview>,
        /// Why it moves fewer than its conditions suggest, such as that an older rule takes them.
        pub hint: Option<String>,
    }

    /// How one condition fared alone.
    pub struct ConditionPreview {
        pub condition: Condition,
        /// How many of the messages that were tried meet it.
        pub met: i64,
        /// Why none does.
        pub hint: Option<String>,
    }

    /// Classes whose titles differ only in a slot that seems to hold data.
    pub struct SuggestedMerge {
        /// It stays the same while more classes join.
        pub id: String,
        pub queue: String,
        /// Their title, with `<varies>` or `<cut>` as the slot.
        pub pattern: String,
        pub messages: i64,
        /// Largest first.
        pub classes: Vec<SuggestedClass>,
    }

    pub struct SuggestedClass {
        pub class: ClassId,
        /// What its title has in the slot.
        pub value: String,
        pub messages: i64,
    }

    /// Which suggested merge to accept or dismiss.
    #[serde(deny_unknown_fields)]
    pub struct ChosenSuggestion {
        pub queue: String,
        pub id: String,
    }

    /// The latest pass over a queue's stored messages.
    #[derive(Copy)]
    pub struct Regrouping {
        pub total: i64,
        pub done: i64,
        /// How many changed class.
        pub moved: i64,
        pub finished_at: Option<Timestamp>,
    }
}

impl Condition {
    /// Whether it is a title's pattern, which matches only whole titles.
    pub fn has_slot(&self) -> bool {
        let slots = ["<varies>", "<cut>"];
        self.on == Part::Error && slots.into_iter().any(|slot| self.matches.contains(slot))
    }

    pub fn accepts(&self, value: &str) -> bool {
        if self.has_slot() {
            return false;
        }
        let (pattern, value) = (self.matches.to_lowercase(), value.to_lowercase());
        let pattern = if self.on == Part::Error {
            format!("*{pattern}*")
        } else {
            pattern
        };
        let mut pieces = pattern.split('*');
        let (first, Some(last)) = (pieces.next().unwrap_or_default(), pieces.next_back()) else {
            return value == pattern;
        };
        let middle = value
            .strip_prefix(first)
            .and_then(|rest| rest.strip_suffix(last));
        middle
            .and_then(|middle| {
                pieces.try_fold(middle, |rest, piece| Some(rest.split_once(piece)?.1))
            })
            .is_some()
    }

    pub fn words(&self) -> String {
        let (name, matches) = (self.name.as_deref().unwrap_or_default(), &self.matches);
        match self.on {
            Part::Error if self.has_slot() => format!("the error has the pattern “{matches}”"),
            Part::Error => format!("the error contains “{matches}”"),
            Part::Attribute => format!("the attribute {name} is “{matches}”"),
            Part::Pointer => format!("the payload's {name} is “{matches}”"),
        }
    }
}

pub fn conditions_in_words(conditions: &[Condition]) -> String {
    conditions
        .iter()
        .map(Condition::words)
        .collect::<Vec<_>>()
        .join(" and ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_star_is_special() {
        for (on, matches, value, expected) in [
            (
                Part::Error,
                "no such USER",
                "Error: No such user alpha",
                true,
            ),
            (Part::Error, "user * is gone", "user is gone", false),
            (Part::Error, "a*b*c", "c b a", false),
            (Part::Error, "1.8", "version 128", false),
            (Part::Error, "for <varies>", "no rate for <varies>", false),
            (Part::Pointer, "refund", "REFUND", true),
            (Part::Pointer, "refund", "refund.failed", false),
            (Part::Pointer, "refund.*", "refund.failed", true),
            (Part::Pointer, "ab*ba", "aba", false),
            (Part::Attribute, "*", "", true),
            (Part::Attribute, "köln*%_", "KÖLN 1%_", true),
        ] {
            let condition = Condition {
                on,
                name: None,
                matches: matches.into(),
            };
            assert_eq!(condition.accepts(value), expected, "{matches} on {value}");
        }
    }
}
