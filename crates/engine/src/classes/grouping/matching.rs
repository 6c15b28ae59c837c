//! Whether a message meets the conditions of a rule. They see only masked text.

use std::{cell::OnceCell, ops::Deref};

use nixie_domain::{Condition, Part};
use nixie_letters::{Mask, ParsedLetter, PastedTitle, Reading, same_in_any_case};

use super::title_words;

/// A message as conditions see it. Its mask and payload are slow to make, and most rules need neither.
pub struct MaskedMessage<'a> {
    parsed: &'a ParsedLetter<'a>,
    reading: &'a Reading,
    /// The reading whose error decides: its own, or that of a failure that was reported for it.
    deciding: &'a Reading,
    mask: &'a dyn Deref<Target = Mask>,
    payload: OnceCell<String>,
}

/// A rule's conditions, made ready to try on many messages.
#[derive(Clone, PartialEq)]
pub struct Conditions(Vec<Matcher>);

#[derive(Clone, PartialEq)]
struct Matcher {
    condition: Condition,
    /// For a condition on the error.
    title: Option<PastedTitle>,
}

/// What one condition found in one message.
#[derive(Debug, PartialEq)]
pub enum Finding {
    Met,
    /// A value or title that has the text, but is more than it.
    Longer(String),
    /// Another value, or the title of another error.
    Other(String),
    /// The names of the attributes or fields that the message has instead.
    Absent(Vec<String>),
}

impl Conditions {
    pub fn new(conditions: Vec<Condition>) -> Self {
        let matcher = |condition: Condition| Matcher {
            title: (condition.on == Part::Error).then(|| PastedTitle::new(&condition.matches)),
            condition,
        };
        Self(conditions.into_iter().map(matcher).collect())
    }

    /// Where the rule took messages of this class under an earlier fingerprint, a title needs only its words.
    pub fn are_met_by(&self, message: &MaskedMessage, had_its_class: bool) -> bool {
        self.0.iter().all(|matcher| {
            matcher.is_met_by(message)
                || had_its_class
                    && matcher.title.is_some()
                    && title_words::are_in(&matcher.condition.matches, message.deciding)
        })
    }

    pub fn findings(&self, message: &MaskedMessage) -> Vec<Finding> {
        let matchers = self.0.iter();
        matchers.map(|matcher| matcher.finding(message)).collect()
    }
}

impl Matcher {
    fn is_met_by(&self, message: &MaskedMessage) -> bool {
        let values = message.values(&self.condition);
        values.iter().any(|value| self.condition.accepts(value))
            || (self.title.as_ref()).is_some_and(|title| title.names(message.deciding))
    }

    fn finding(&self, message: &MaskedMessage) -> Finding {
        if self.is_met_by(message) {
            return Finding::Met;
        }
        let on = self.condition.on;
        let shown = match on {
            Part::Error => vec![message.deciding.title.clone()],
            Part::Attribute | Part::Pointer => message.values(&self.condition),
        };
        let text = self.condition.matches.to_lowercase();
        if let Some(longer) = shown.iter().find(|it| it.to_lowercase().contains(&text)) {
            return Finding::Longer(longer.clone());
        }
        match shown.into_iter().next() {
            Some(other) if on != Part::Error || message.deciding.has_error => Finding::Other(other),
            _ => Finding::Absent(message.names(on)),
        }
    }
}

impl<'a> MaskedMessage<'a> {
    pub fn new(
        parsed: &'a ParsedLetter<'a>,
        reading: &'a Reading,
        deciding: &'a Reading,
        mask: &'a dyn Deref<Target = Mask>,
    ) -> Self {
        Self {
            parsed,
            reading,
            deciding,
            mask,
            payload: OnceCell::new(),
        }
    }

    fn values(&self, condition: &Condition) -> Vec<String> {
        let name = condition.name.as_deref().unwrap_or_default();
        match condition.on {
            Part::Error => Vec::from_iter(self.error()),
            Part::Attribute => self.attributes(name),
            Part::Pointer => self.fields(name),
        }
    }

    fn error(&self) -> Option<String> {
        let error = self.deciding;
        let parts = [&error.error_type, &error.error_text].into_iter().flatten();
        error
            .has_error
            .then(|| parts.cloned().collect::<Vec<_>>().join(": "))
    }

    /// The one of exactly this name, or else those that have it in another letter case.
    fn attributes(&self, wanted: &str) -> Vec<String> {
        let attributes = &self.parsed.letter().attributes;
        let has_exact = attributes.contains_key(wanted);
        let named = attributes.iter().filter(|(name, _)| match has_exact {
            true => name.as_str() == wanted,
            false => same_in_any_case(name, wanted),
        });
        named
            .map(|(name, attribute)| self.mask.attribute(name, attribute))
            .collect()
    }

    /// Those of the payload, and then those of the envelopes around it.
    fn fields(&self, pointer: &str) -> Vec<String> {
        let mut values = nixie_letters::values_in_any_case(self.payload(), pointer);
        for envelope in self.parsed.envelopes() {
            // Masking is slow, and most pointers lead nowhere in an envelope.
            if !nixie_letters::values_in_any_case(envelope, pointer).is_empty() {
                let masked = self.mask.text(envelope);
                values.extend(nixie_letters::values_in_any_case(&masked, pointer));
            }
        }
        values
    }

    /// Empty if the letter holds none.
    fn payload(&self) -> &str {
        self.payload.get_or_init(|| {
            let payload = self.parsed.payload().unwrap_or_default();
            self.mask.text(payload).into_owned()
        })
    }

    fn names(&self, part: Part) -> Vec<String> {
        match part {
            Part::Error => Vec::new(),
            Part::Attribute => (self.parsed.letter().attributes.keys())
                .map(|name| self.mask.text(name).into_owned())
                .collect(),
            Part::Pointer => (self.reading.facets.iter())
                .filter_map(|facet| facet.split('=').next())
                .filter(|name| name.starts_with('/'))
                .map(String::from)
                .collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use nixie_letters::{Attribute, AttributeValue, Letter, Pointers};

    use super::{Finding::*, *};

    const ENVELOPE: &str = r#"{"original":{"topic":"orders","offset":7},"error":"order 48113 timed out",
        "payload":{"lines":[{"sku":"A-1"},{"sku":"B-2"}],"password":"hunter2"}}"#;
    const PLAIN: &str = r#"{"type":"refund","note":null}"#;

    fn finding(body: &str, on: Part, name: &str, matches: &str) -> Finding {
        let attributes = [
            ("eventType", "Placed"),
            ("Tenant", "acme"),
            ("tenant", "bolt"),
        ];
        let attributes = attributes.map(|(name, value)| {
            let attribute = Attribute {
                data_type: "String".into(),
                value: AttributeValue::Text(value.into()),
            };
            (name.to_owned(), attribute)
        });
        let letter = Letter {
            body: body.into(),
            attributes: attributes.into(),
            ..Letter::default()
        };
        let reading = nixie_letters::read(&letter, &Pointers::default());
        let mask = Box::new(nixie_letters::mask_for(&letter, &Pointers::default()));
        let conditions = Conditions::new(vec![Condition {
            on,
            name: Some(name.into()),
            matches: matches.into(),
        }]);
        let parsed = ParsedLetter::new(&letter, Pointers::NONE);
        let message = MaskedMessage::new(&parsed, &reading, &reading, &mask);
        conditions.findings(&message).remove(0)
    }

    fn absent(names: &[&str]) -> Finding {
        Absent(names.iter().map(|&name| name.into()).collect())
    }

    #[test]
    fn a_name_matches_in_any_letter_case_unless_it_is_there_exactly() {
        for (name, matches, expected) in [
            ("eventtype", "placed", Met),
            ("eventtype", "place", Longer("Placed".into())),
            ("TENANT", "acme", Met),
            ("TENANT", "bolt", Met),
            ("tenant", "acme", Other("bolt".into())),
            ("type", "*", absent(&["Tenant", "eventType", "tenant"])),
        ] {
            let found = finding(PLAIN, Part::Attribute, name, matches);
            assert_eq!(found, expected, "{name} is {matches}");
        }
    }

    #[test]
    fn a_field_matches_at_any_index_but_never_as_a_secret_or_a_null() {
        for (body, pointer, matches, expected) in [
            (ENVELOPE, "/Lines/*/SKU", "b-*", Met),
            (ENVELOPE, "/lines/0/sku", "b-*", Other("A-1".into())),
            (ENVELOPE, "/PASSWORD", "h*", Other("[masked]".into())),
            (
                ENVELOPE,
                "/sku",
                "*",
                absent(&["/lines/*/sku", "/lines/*/sku", "/password"]),
            ),
            (PLAIN, "/note", "*", absent(&["/note", "/type"])),
        ] {
            let found = finding(body, Part::Pointer, pointer, matches);
            assert_eq!(found, expected, "{pointer} is {matches}");
        }
    }

    #[test]
    fn an_error_matches_by_its_text_or_by_its_title() {
        let no_error = "No error known: refund";
        for (body, matches, expected) in [
            (ENVELOPE, "48113 timed", Met),
            (ENVELOPE, "order <n> timed out", Met),
            (ENVELOPE, "declined", Other("order <n> timed out".into())),
            (PLAIN, no_error, Met),
            (PLAIN, "error", Longer(no_error.into())),
            (PLAIN, "*", absent(&[])),
        ] {
            let found = finding(body, Part::Error, "", matches);
            assert_eq!(found, expected, "{matches}");
        }
    }
}
