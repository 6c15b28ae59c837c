//! What a piece of pasted text looks like, without knowing what is stored.

use crate::search::{is_dash, is_invisible};

const MAX_KEY_CHARS: usize = 200;
const MAX_DIGIT_GROUPS: usize = 6;

/// A number with one of these is an amount.
pub const SIGNS: [char; 5] = ['$', '€', '£', '¥', '%'];

const CONNECTORS: &str = "and or und oder et ou y e en also plus";
const LABELS: &str = "order orders orderid id ids key keys ref refs reference references number numbers nr \
    invoice invoices message messages";
/// The words of a polite question, none of which anyone would search for.
const FILLER: &str = "a about all an any are at can check could customer dear did do does find for from happened \
    has have hello here hey hi i in into is it list look me my no of on please pls regards s see status team thank \
    thanks that the these this those thx to up us was we were what what's where which with would you";
const MONTHS: &str = "jan january feb february mar march apr april may jun june jul july aug august sep sept \
    september oct october nov november dec december";
const SIGN_OFFS: &str = "thanks thank thx regards best kind cheers sincerely yours many danke grüße viele merci saludos";
const UNITS: &str = "st nd rd th ms s m min h d am pm k kb mb gb x";

fn is_among(words: &str, text: &str) -> bool {
    text.len() <= 10
        && !text.contains(char::is_numeric)
        && words.split(' ').any(|word| word.eq_ignore_ascii_case(text))
}

pub fn is_connector(text: &str) -> bool {
    is_among(CONNECTORS, text)
}

/// Whether it announces a key, as `order` and `customerId` do.
pub fn is_label(text: &str) -> bool {
    is_among(LABELS, text)
        || ["Id", "Ids", "ID", "_id", "_ids", "-id"]
            .iter()
            .any(|end| text.ends_with(end))
}

pub fn is_filler(text: &str) -> bool {
    is_connector(text) || is_label(text) || is_among(FILLER, text)
}

/// Whether what follows it is what someone asks about.
pub fn is_request(text: &str) -> bool {
    is_among("about check find see up", text)
}

pub fn is_sign_off(text: &str) -> bool {
    is_among(SIGN_OFFS, text)
}

pub fn is_unit(text: &str) -> bool {
    is_among(UNITS, text) || is_among("seconds minutes bytes times rows items", text)
}

/// As a booking reference is.
pub fn is_capitals(text: &str) -> bool {
    text.len() > 3 && text.chars().all(char::is_uppercase) && !is_filler(text)
}

/// What a heading or a JSON Pointer names: `order` for `Order No.`, `/orderId` and `/order/id`.
pub fn subject(name: &str) -> String {
    let letters = |part: &str| {
        let letters = part
            .to_lowercase()
            .replace(|c: char| !c.is_alphanumeric(), "");
        let ends = [
            "ids",
            "id",
            "number",
            "no",
            "nr",
            "reference",
            "ref",
            "key",
            "s",
        ];
        let stem = ends.iter().find_map(|end| letters.strip_suffix(end));
        stem.unwrap_or(&letters).to_owned()
    };
    name.rsplit('/')
        .map(letters)
        .find(|stem| !stem.is_empty())
        .unwrap_or_default()
}

pub fn is_month(text: &str) -> bool {
    is_among(MONTHS, text)
}

pub fn is_year(text: &str) -> bool {
    text.len() == 4 && matches!(text.parse::<u16>(), Ok(1990..=2099))
}

pub fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_email(text: &str) -> bool {
    text.split_once('@')
        .is_some_and(|(_, host)| host.contains('.'))
}

/// Whether it would be taken for a key in a list of them.
pub fn could_be_key(text: &str) -> bool {
    (text.contains(char::is_numeric) || is_email(text))
        && text
            .chars()
            .all(|c| c.is_alphanumeric() || "-_./:@+~#".contains(c))
        && text.chars().count() <= MAX_KEY_CHARS
        && !is_measure(text)
}

/// Whether it is also too long to be a count or a status code.
pub fn looks_like_key(text: &str) -> bool {
    let digits = text.chars().filter(|c| c.is_numeric()).count();
    could_be_key(text) && (text.len() >= 8 || text.len() >= 4 && digits >= 3)
}

/// A date, a time, an amount, a version or an IP address.
pub fn is_measure(text: &str) -> bool {
    let number = text.trim_end_matches(char::is_alphabetic);
    let is_number = number.starts_with(char::is_numeric)
        && number.chars().all(|c| c.is_numeric() || ".:".contains(c));
    let day = text.split('T').next().unwrap_or_default();
    let lengths = Vec::from_iter(
        day.split(['-', '/'])
            .map(|part| if is_digits(part) { part.len() } else { 0 }),
    );
    matches!(lengths[..], [4, 1..=2, 1..=2] | [1..=2, 1..=2, 2 | 4])
        || is_number && (number.contains(['.', ':']) || is_among(UNITS, &text[number.len()..]))
        || text.contains(SIGNS)
}

/// As a spreadsheet shows a long number, of which it has dropped the end.
pub fn is_rounded(text: &str) -> bool {
    text.split_once("E+")
        .is_some_and(|(number, power)| is_digits(power) && number.split(['.', ',']).all(is_digits))
}

/// Equal for keys of one series: their length, their punctuation, and whether they have letters.
pub fn shape(text: &str) -> String {
    let mark = if text.contains(char::is_alphabetic) {
        'a'
    } else {
        '9'
    };
    text.chars()
        .map(|c| if c.is_alphanumeric() { mark } else { c })
        .collect()
}

/// The plain character that an input method or an editor replaced with this one.
pub fn plain(c: char) -> char {
    match c {
        '！'..='～' => char::from_u32(u32::from(c) - 0xfee0).unwrap_or(c),
        '、' => ',',
        '。' => '.',
        '“' | '”' | '„' | '«' | '»' | '「' | '」' => '"',
        '‘' | '’' | '‚' => '\'',
        _ if is_dash(c) => '-',
        _ if c.is_whitespace() => ' ',
        _ => c,
    }
}

pub fn plain_text(text: &str) -> String {
    text.chars()
        .filter(|&c| !is_invisible(c))
        .map(plain)
        .collect()
}

/// Without the quotes, brackets, bullets and stops around it.
pub fn unwrapped(text: &str) -> &str {
    text.trim_matches(|c| is_invisible(c) || " \"'`()[]{}<>.,;:!?*#•·◦▪…".contains(plain(c)))
}

/// The digits of a number that a spreadsheet has formatted, as `48,113` or `48113.0`.
pub fn unformatted(text: &str) -> Option<String> {
    let number = [".0", ".00", ",00"]
        .iter()
        .find_map(|zeros| text.strip_suffix(zeros))
        .unwrap_or(text);
    let separator = number.chars().find(|&c| ",.' ".contains(c)).unwrap_or(',');
    let groups = Vec::from_iter(number.splitn(MAX_DIGIT_GROUPS, separator));
    let lengths = Vec::from_iter(groups.iter().map(|group| group.len()));
    let is_formatted = match &lengths[..] {
        [digits] => number != text && *digits > 2,
        [1..=3, rest @ ..] if rest.iter().all(|&digits| digits == 3) => true,
        // As in India.
        [1..=2, middle @ .., 3] => separator == ',' && middle.iter().all(|&digits| digits == 2),
        _ => false,
    };
    (is_formatted && groups.iter().all(|group| is_digits(group)) && !number.starts_with('0'))
        .then(|| groups.concat())
}
