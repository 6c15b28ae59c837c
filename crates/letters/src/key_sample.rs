//! Proposes business keys from a few messages of one queue.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashSet},
};

use uuid::Uuid;

use crate::{
    Letter, MASKED, ParsedLetter, Pointers,
    json::{Json, escape_step},
};

const MAX_KEYS: usize = 3;
const MAX_FIELDS: usize = 200;
const MAX_DEPTH: usize = 8;
const MAX_ARGUMENTS: usize = 4;
const MAX_NAME_BYTES: usize = 64;
const MAX_VALUE_BYTES: usize = 64;

/// What people ask support about, likeliest first. Any other thing comes after these.
const BUSINESS_THINGS: &str = "order booking reservation invoice claim ticket case application \
    policy loan contract shipment tracking parcel payment transaction transfer payout refund \
    subscription appointment confirmation quote customer account member patient student employee \
    user cart product item sku";
/// What has an id or a number that only programs care about, or that names no one thing.
const OTHER_THINGS: &str = "message msg event notification webhook envelope header meta metadata \
    context trace span parent root request req correlation causation session connection \
    idempotency dedup dedupe deduplication job task execution invocation run batch group queue \
    partition shard sequence seq version revision schema template build commit worker thread \
    process instance host node port lock log attempt retry page line type status error time \
    timestamp date number phone mobile house street address";
const ID_WORDS: &str = "id uuid guid identifier number num nr no reference ref";
/// A payload with one of these fields is an event or a job, and its bare `id` is its own.
const EVENT_WORDS: &str = "type event topic task job data payload";

/// Has no `Debug`, because it holds values from messages.
#[derive(Default)]
pub struct KeySample {
    payloads: usize,
    /// By JSON Pointer.
    fields: BTreeMap<String, Field>,
}

struct Field {
    name: Name,
    /// One for each payload that has the field.
    values: Vec<String>,
}

/// What a field's name says that it identifies.
struct Name {
    /// The same for `orderId`, `ORDER_ID` and `order.id`.
    words: String,
    /// Its place among [`BUSINESS_THINGS`].
    rank: Option<usize>,
}

impl KeySample {
    pub fn add(&mut self, letter: &Letter) {
        let parsed = ParsedLetter::new(letter, Pointers::NONE);
        let mask = parsed.mask();
        let payload = mask.text(parsed.payload().unwrap_or_default());
        let Some(json) = Json::parse_delimited(&payload) else {
            return;
        };
        self.payloads += 1;
        let mut found = BTreeMap::new();
        find_ids(json, &mut Vec::new(), &mut found);
        let mut top_words = json.entries().flat_map(|(key, _)| words(&key));
        let is_event = top_words.any(|word| position(EVENT_WORDS, &word).is_some());
        for (pointer, (name, value)) in found {
            if name.words == "id" && (is_event || Uuid::try_parse(&value).is_ok()) {
                continue;
            }
            let values = Vec::new();
            let field = self.fields.entry(pointer).or_insert(Field { name, values });
            field.values.push(value);
        }
    }

    /// JSON Pointers to what support would search by, best first.
    pub fn business_keys(&self) -> Vec<String> {
        let fields = self.fields.iter();
        let mut fields = Vec::from_iter(fields.filter(|(_, field)| field.is_key(self.payloads)));
        fields.sort_by_cached_key(|(pointer, field)| {
            (
                field.name.rank.unwrap_or(usize::MAX),
                Reverse(field.distinct()),
                pointer.matches('/').count(),
                pointer.len(),
            )
        });
        let mut names = HashSet::new();
        fields.retain(|(_, field)| names.insert(field.name.words.clone()));
        let best = fields.into_iter().take(MAX_KEYS);
        best.map(|(pointer, _)| pointer.clone()).collect()
    }
}

impl Field {
    fn shown(&self) -> impl Iterator<Item = &String> {
        self.values.iter().filter(|value| !value.contains(MASKED))
    }

    fn distinct(&self) -> usize {
        self.shown().collect::<HashSet<_>>().len()
    }

    fn is_key(&self, payloads: usize) -> bool {
        let (shown, distinct) = (self.shown().count(), self.distinct());
        // One payload cannot show what varies, so the name alone has to tell.
        let varies = match payloads {
            1 => self.name.rank.is_some(),
            _ => distinct > 1 && distinct * 3 >= shown,
        };
        // A business key is never masked as a card number, so it must not be a field that can hold one.
        // Among long numbers, though, one in ten passes for a card by chance.
        let is_long_number = |value: &String| pattern!("^[0-9]{13,19}$").is_match(value);
        let holds_no_secret = shown == self.values.len() || self.shown().all(is_long_number);
        shown * 2 > payloads && varies && holds_no_secret
    }
}

impl Name {
    /// None unless the field at the end of `path` is named like the id of a business thing.
    fn at(path: &[String]) -> Option<Self> {
        // An index names nothing, and nor do the type tags of a DynamoDB item.
        let is_named = |step: &&String| !pattern!("^(?:[0-9]+|S|N|M)$").is_match(step);
        let mut names = path.iter().rev().filter(is_named);
        let mut thing = words(names.next()?);
        if thing.len() > 1 && thing[0] == "id" {
            thing.rotate_left(1);
        }
        let last = thing.pop()?;
        let glued = BUSINESS_THINGS.split(' ').find_map(|known| {
            let ending = last.strip_prefix(known)?;
            (is_id_word(ending) || last == "sku").then_some((known, ending))
        });
        let ending = match glued {
            Some((known, ending)) => {
                thing.push(known.into());
                ending
            }
            None if is_id_word(&last) || last == "code" => last.as_str(),
            None => return None,
        };
        if thing.is_empty() {
            thing = names.next().map(|parent| words(parent)).unwrap_or_default();
        }
        let noun = thing.last().map_or("", String::as_str);
        let rank = position(BUSINESS_THINGS, noun);
        // Most codes say what sort of thing it is, and not which one.
        if position(OTHER_THINGS, noun).is_some() || (ending == "code" && rank.is_none()) {
            return None;
        }
        let is_uuid = matches!(ending, "uuid" | "guid");
        thing.push(if is_uuid { "id" } else { ending }.into());
        Some(Self {
            words: thing.join(" "),
            rank,
        })
    }
}

fn find_ids(json: Json, path: &mut Vec<String>, found: &mut BTreeMap<String, (Name, String)>) {
    if path.len() > MAX_DEPTH || found.len() == MAX_FIELDS {
        return;
    }
    if !json.is_object() && !json.is_array() {
        let value = json.text();
        if can_be_id(&value)
            && let Some(name) = Name::at(path)
        {
            let steps = path.iter().map(|step| format!("/{}", escape_step(step)));
            found.insert(steps.collect(), (name, value.into_owned()));
        }
        return;
    }
    // A key is one value, so it can be in a call's arguments but not in a list of like things.
    let is_call = (path.last()).is_none_or(|name| matches!(name.as_str(), "args" | "arguments"));
    let has_places = is_call || json.items().nth(1).is_none();
    let items = json
        .items()
        .take(if has_places { MAX_ARGUMENTS } else { 0 });
    let items = items.enumerate().map(|(at, item)| (at.to_string(), item));
    let members = json.entries().map(|(key, value)| (key.into_owned(), value));
    for (step, child) in items.chain(members.filter(|(key, _)| is_field_name(key))) {
        path.push(step);
        find_ids(child, path, found);
        path.pop();
    }
}

/// A map's keys can be addresses, ids or secrets, and no value may end up in a pointer.
fn is_field_name(key: &str) -> bool {
    key.len() <= MAX_NAME_BYTES
        && key.bytes().filter(u8::is_ascii_digit).count() <= 2
        && !key.contains(['@', '\0'])
        && !key.contains(MASKED)
        && key != "*"
}

fn can_be_id(value: &str) -> bool {
    let prose_or_time = pattern!(r"\s|^[0-9]{4}-[0-9]{2}-[0-9]{2}(?:T|$)");
    value.contains(MASKED)
        || (value.len() <= MAX_VALUE_BYTES
            && !matches!(value, "" | "null" | "true" | "false")
            && !prose_or_time.is_match(value))
}

fn is_id_word(word: &str) -> bool {
    ID_WORDS.split(' ').any(|known| known == word)
}

/// Where a word, or its singular, is in a list.
fn position(list: &str, word: &str) -> Option<usize> {
    let singular = word.strip_suffix('s');
    (list.split(' ')).position(|known| known == word || Some(known) == singular)
}

/// The words of a name in any style, in lower case.
fn words(name: &str) -> Vec<String> {
    let name = pattern!(r"(\p{Lu}\p{Ll})").replace_all(name, " $1");
    let found = pattern!(r"\p{Lu}?[\p{Ll}\p{Lo}]+|\p{Lu}+").find_iter(&name);
    found.map(|word| word.as_str().to_lowercase()).collect()
}
