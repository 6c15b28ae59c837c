//! Decides whether the values of a slot are data, or the names of causes.
//!
//! Data has many values with few messages each, and causes have few with many. How many is enough
//! depends on what the values look like, and on the words around them.

use std::collections::HashSet;

use super::{
    looks::Look,
    title::{MARK, MARKS, Title, count_words, is_word_or_mark},
    title_pattern::Slot,
};
use crate::class::vocabulary::{KINDS, OWNERS, Words, set_of};

/// What stands before the name of a cause, besides the nouns for kinds.
static BEFORE_CAUSES: Words = Words::new(|| {
    set_of(
        "already argument cannot code constant constraint could errno header index key lacks missing not option reading
        relation required setting state variable
        bereits codice código déjà está estado état pole stato ya код",
    )
});

/// What follows the name of a cause, at once or after one more word.
static AFTER_CAUSES: Words = Words::new(|| {
    set_of(
        "api attribute blank column defined error exception field gateway header method must null parameter property
        provider required service table undefined
        erforderlich obligatoire obligatorio obrigatório requis",
    )
});

/// What one class has in the slot.
pub struct Value<'a> {
    pub class: usize,
    pub text: &'a str,
    pub messages: u64,
}

/// The fixed text on each side of a slot, and two or more values.
pub struct Evidence<'a> {
    pub before: &'a str,
    pub after: &'a str,
    pub values: &'a [Value<'a>],
}

impl Evidence<'_> {
    pub fn is_enough_for(&self, slot: Slot) -> bool {
        let words =
            count_words(&Title::new(self.before).keys) + count_words(&Title::part(self.after).keys);
        match slot {
            Slot::Varies => words > 0 && (self.repeats_one_item() || self.is_data(words)),
            Slot::Cut => words > 2 && self.is_one_text(),
        }
    }

    fn texts(&self) -> impl Iterator<Item = &str> {
        self.values.iter().map(|value| value.text)
    }

    fn is_data(&self, fixed_words: usize) -> bool {
        let has_address = self.texts().any(|text| text.starts_with("<ip>"));
        let looks = self
            .texts()
            .map(|text| Look::of(text, self.before, has_address));
        let mut others = Vec::from_iter(looks.zip(self.values.iter().map(|value| value.messages)));
        others.retain(|(look, _)| *look != Look::Mark);
        let has_mark = others.len() < self.values.len();
        let Some(look) = median(others.iter().map(|(look, _)| *look)) else {
            return false;
        };
        let is_list = others.iter().all(|(look, _)| *look <= Look::Word)
            && self.texts().any(|text| text.contains(", "))
            && self.texts().any(|text| !text.contains(", "));
        let Some(needed) = self.values_needed(look, has_mark) else {
            return false;
        };
        let needed = if is_list { needed.min(2) } else { needed };
        // One address can have a name as well, however often it fails.
        let is_same_peer = has_mark
            && (look == Look::Port || has_address && look <= Look::Service && others.len() == 1);
        if look == Look::Service && !is_same_peer {
            return false;
        }
        let usual = median(others.iter().map(|(_, messages)| *messages)).unwrap_or(0);
        let all: u64 = self.values.iter().map(|value| value.messages).sum();
        let marked = all - others.iter().map(|(_, messages)| messages).sum::<u64>();
        // A mark's class stands for many values, so beside it more messages are still few.
        let more = match has_mark {
            true if is_same_peer || usual * 8 <= marked => 0,
            true => more_for(usual / 2),
            false if look == Look::Name => more_for(usual) / 2,
            false => more_for(usual),
        };
        // The rule would take it too, and it may be a cause of its own.
        let stands_out = |&(own, messages): &(Look, u64)| {
            let is_half = others.len() < 15 && messages * 20 >= all * 9;
            messages >= 8.max(usual * 4) && (own > look || is_half)
        };
        let causes = others.iter().filter(|(look, _)| *look == Look::Cause);
        let is_address = has_mark && look <= Look::Service;

        others.len() >= needed + more
            && (is_address || fixed_words > 1 && self.before.len() + self.after.len() >= 10)
            && causes.count() * 4 <= others.len()
            && !others.iter().any(stands_out)
            && !self.spans_two_things()
    }

    /// How many values without a mark show data, if each has few messages. None if no number does.
    fn values_needed(&self, look: Look, has_mark: bool) -> Option<usize> {
        let (before, after) = (self.before.to_lowercase(), self.after.to_lowercase());
        let last = words(&before).last().unwrap_or_default();
        let singular = last.strip_suffix('s').unwrap_or(last);
        let clause = after.split([':', ';', ',', '(']).next().unwrap_or_default();
        let is_announced = [last, singular]
            .into_iter()
            .any(|noun| KINDS.contains(noun) || BEFORE_CAUSES.contains(noun))
            || words(clause)
                .take(2)
                .any(|word| AFTER_CAUSES.contains(word));
        let is_reason = before.ends_with(": ") && words(&after).next().is_none();
        let (alone, beside_mark) = match look {
            Look::Mark | Look::Cause => return None,
            Look::Port | Look::File => (3, 1),
            Look::Host | Look::Service => (4, 1),
            Look::Capitals if has_mark => (5, 1),
            Look::Name if OWNERS.contains(last) => (4, 1),
            _ if is_announced => return None,
            _ if OWNERS.contains(last) => (4, 1),
            Look::Name => (4, 1),
            Look::Identifier => (20, 4),
            _ if is_reason => (12, 4),
            // Longer ones are more often constants than the codes of places.
            Look::Capitals if self.texts().any(|text| text.len() > 3) => (8, 2),
            Look::Word if self.is_one_word_of_a_payload() => (5, 1),
            Look::Capitals | Look::Word => (5, 2),
            Look::Phrase => (8, 2),
        };
        Some(if has_mark { beside_mark } else { alone })
    }

    /// Whether only some payloads had the word that stands in the slot, and so marked it.
    fn is_one_word_of_a_payload(&self) -> bool {
        let is_word = |text: &str| text.chars().all(char::is_alphabetic);
        self.texts().any(|text| text == "<value>")
            && self.texts().all(|text| text == "<value>" || is_word(text))
    }

    /// Whether the values start or end in a few ways only, as `Ann declined` and `Tom bounced` do.
    /// That part can be the cause, so each way is left to a narrower slot.
    fn spans_two_things(&self) -> bool {
        let lengths: HashSet<_> = self.texts().map(|text| text.matches(',').count()).collect();
        let is_list = lengths.len() > 2;
        let separators = [' ', ':', '/', '='];
        let firsts = self
            .texts()
            .filter_map(|text| Some(text.split_once(separators)?.0));
        let lasts = self
            .texts()
            .filter_map(|text| Some(text.rsplit_once(separators)?.1));
        let has_few_ways = |mut parts: Vec<&str>| {
            parts.retain(|part| !MARKS.contains(part));
            let ways = parts.iter().collect::<HashSet<_>>().len();
            parts.len() * 4 >= self.values.len() * 3 && ways <= 4 && parts.len() >= ways * 3
        };
        !is_list && (has_few_ways(firsts.collect()) || has_few_ways(lasts.collect()))
    }

    /// As `blk_<id>` and `blk_<id> blk_<id>` do, which no number of messages makes two causes.
    fn repeats_one_item(&self) -> bool {
        let shortest = self
            .values
            .iter()
            .min_by_key(|value| (value.text.len(), value.text));
        let item = shortest.map(Value::words).unwrap_or_default();
        let repeats = |value: &Value| {
            let words = value.words();
            !words.is_empty() && words.chunks(item.len()).all(|chunk| chunk == item)
        };
        item.contains(&MARK)
            && self.values.iter().all(repeats)
            && (self.values.iter()).any(|value| value.words().len() > item.len())
    }

    /// Whether each value is a beginning of the longest, and something shows that they were cut.
    fn is_one_text(&self) -> bool {
        let texts = || {
            self.texts()
                .map(|text| text.trim_end_matches(['…', '.', ' ']))
        };
        let longest = texts()
            .max_by_key(|text| (text.len(), *text))
            .unwrap_or_default();
        // A cut can make another thing of the last word, such as a number of an id.
        let begins_it =
            |text: &str| longest.starts_with(text.rsplit_once(' ').unwrap_or_default().0);
        let rests = || texts().filter_map(|text| longest.strip_prefix(text));
        let splits_word = texts().any(|text| {
            let rest = longest.strip_prefix(text).unwrap_or_default();
            text.ends_with(char::is_alphabetic) && rest.starts_with(char::is_alphabetic)
        });
        let has_ellipsis = self.values.iter().all(|value| {
            [value.text, self.after]
                .into_iter()
                .any(|text| text.contains('…') || text.contains("..."))
        });
        let is_long = count_words(&Title::part(longest).keys) > 2;
        let usual = median(self.values.iter().map(|value| value.messages)).unwrap_or(0);
        let needed = if is_long { 3 } else { 5 };

        self.values.len() >= needed + more_for(usual)
            && (has_ellipsis || splits_word && is_long)
            && texts().all(begins_it)
            && rests().count() * 4 >= self.values.len() * 3
    }
}

impl<'a> Value<'a> {
    fn words(&self) -> Vec<&'a str> {
        let mut keys = Title::part(self.text).keys;
        keys.retain(|key| is_word_or_mark(key));
        keys
    }
}

/// How many more values it takes when each has this many messages: four for each doubling past three.
fn more_for(messages: u64) -> usize {
    4 * (messages.max(2).ilog2() as usize - 1)
}

fn median<T: Ord + Copy>(items: impl Iterator<Item = T>) -> Option<T> {
    let mut items = Vec::from_iter(items);
    items.sort_unstable();
    items.get(items.len() / 2).copied()
}

/// With each mark as a word, so that none is taken for the word that it spells.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let words = pattern!(r"<[a-z]+>|\w+").find_iter(text);
    words.map(|word| word.as_str())
}
