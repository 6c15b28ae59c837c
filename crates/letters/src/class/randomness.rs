//! Tells random letters from words and names that a person chose.

use super::vocabulary::is_known;

/// For each letter from a to z, those that commonly follow it in English.
const FOLLOWERS: [&str; 26] = [
    "bcdfgiklmnprstuvwxyz",
    "aceijlmoprstuy",
    "acehiklorstuy",
    "abdegilmorstuvy",
    "abcdefghiklmnopqrstuvwxy",
    "aefilorstuy",
    "aeghilmnorstu",
    "aeimortuy",
    "abcdefgklmnopqrstvxz",
    "aeosu",
    "aeilnsuw",
    "abcdefilnopstuvy",
    "abeilmopstuy",
    "abcdefghiklmnoprstuvy",
    "abcdefgiklmnoprstuvwxy",
    "adehiloprstuy",
    "lu",
    "abcdefgiklmnoprstuvwy",
    "acefghiklmnopqstuwy",
    "acdefhilmoprstuwy",
    "abcdefgilmnoprst",
    "aeio",
    "aehilnors",
    "aceimpt",
    "aeilmnopstw",
    "aeio",
];

const WORD_LETTERS: usize = 6;
/// More random letters than this often have a word in them.
const MAX_NAME_LETTERS: usize = 16;

/// Whether a word without digits looks random.
pub fn is_random(word: &str) -> bool {
    has_odd_letters(word) && !has_known_word(word) && !is_abbreviated_name(word)
}

/// As `vkCmdDrawIdx` is: one part reads well, and it has few capitals, where random letters have half.
fn is_abbreviated_name(letters: &str) -> bool {
    let capitals = letters.bytes().filter(u8::is_ascii_uppercase).count();
    (10..=MAX_NAME_LETTERS).contains(&letters.len())
        && is_mixed_case(letters)
        && capitals * 4 <= letters.len()
        && camel_case_parts(letters).any(|part| part.len() >= 4 && rare_pairs(part) == 0)
}

/// As `lpszPath` and `PFCOUNT` have.
fn has_known_word(letters: &str) -> bool {
    const LEAST: usize = 4;
    let ends = (LEAST..letters.len()).filter_map(|length| letters.get(letters.len() - length..));
    letters.len() <= MAX_NAME_LETTERS
        && (camel_case_parts(letters).filter(|part| part.len() >= LEAST))
            .chain(ends.filter(|end| !is_mixed_case(end)))
            .any(|word| is_known(&word.to_ascii_lowercase()))
}

fn has_odd_letters(word: &str) -> bool {
    if word.len() < 6 {
        return false;
    }
    if word.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return !["decade", "facade"].contains(&word);
    }
    let rare = rare_pairs(word);
    if word.len() <= MAX_NAME_LETTERS && rare * 3 <= word.len() && has_word(word) {
        return false;
    }
    if is_mixed_case(word) {
        !is_camel_case(word)
            && (rare > 1 || camel_case_parts(word).filter(|part| part.len() < 3).count() > 2)
    } else if word.ends_with(|c: char| c.is_ascii_uppercase()) {
        let constant = verbose!(
            r"^(E(ADDR|BAD|CONN|HOST|[MN]FILE|NET|NO|PROTO|ROFS|TXT|XDEV)|SIG|SQL|HTTP|JSON|XML
            |MQTT|AMQP|SMTP|XMPP|LDAP|IMAP|DHCP|ICMP|GRPC|JDBC|RTSP|SNMP|TCP|UDP|DNS|TLS|SSL|SSH|FTP|RPC|NFS)"
        );
        rare >= 2 && rare * 6 >= word.len() && !constant.is_match(word)
    } else {
        rare >= 3 && rare * 4 >= word.len()
    }
}

/// Whether some of the letters read as a word, as in `MQTTPUBACK` and `dNSAddRecord`. An acronym alone looks random.
fn has_word(letters: &str) -> bool {
    let is_vowel = |byte: &u8| b"aeiouAEIOU".contains(byte);
    camel_case_parts(letters).any(|part| {
        (WORD_LETTERS..=part.len()).any(|end| {
            let run = &part[end - WORD_LETTERS..end];
            rare_pairs(run) == 0 && run.bytes().filter(is_vowel).count() >= 2
        })
    })
}

pub fn is_mixed_case(word: &str) -> bool {
    word.bytes().skip(1).any(|byte| byte.is_ascii_uppercase())
        && word.bytes().any(|byte| byte.is_ascii_lowercase())
}

/// How many pairs of adjacent letters are rare in English. About half of all random pairs are.
pub fn rare_pairs(letters: &str) -> usize {
    let pairs = letters
        .as_bytes()
        .windows(2)
        .filter(|pair| pair.iter().all(u8::is_ascii_alphabetic));
    let is_rare = |pair: &&[u8]| {
        let followers = FOLLOWERS[usize::from(pair[0].to_ascii_lowercase() - b'a')];
        !followers.as_bytes().contains(&pair[1].to_ascii_lowercase())
    };
    pairs.filter(is_rare).count()
}

/// Whether a word in mixed case splits into words, as `getUserById` and `XMLHttpRequest` do.
pub fn is_camel_case(word: &str) -> bool {
    let (mut parts, mut odd) = (0, 0);
    for part in camel_case_parts(word) {
        let is_acronym = part.bytes().all(|byte| byte.is_ascii_uppercase());
        let is_word = match part.len() {
            1 => false,
            2 => [
                "id", "by", "to", "of", "at", "in", "on", "or", "is", "as", "no", "up", "db", "io",
                "ip",
            ]
            .iter()
            .any(|word| part.eq_ignore_ascii_case(word)),
            length => {
                is_acronym && length <= 5 && word.len() >= 10 || rare_pairs(part) * 5 <= length
            }
        };
        parts += 1;
        odd += usize::from(!is_word);
    }
    odd * 3 < parts
}

/// Stricter than [`is_camel_case`], which a short random id can pass.
pub fn has_only_words(word: &str) -> bool {
    camel_case_parts(word).all(|part| {
        part.len() >= 3 && !part.ends_with(char::is_uppercase) && rare_pairs(part) * 5 <= part.len()
    })
}

fn camel_case_parts(mut word: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let capitals = word.bytes().take_while(u8::is_ascii_uppercase).count();
        let small = word[capitals..]
            .bytes()
            .take_while(|byte| !byte.is_ascii_uppercase())
            .count();
        let length = if capitals > 1 && small > 0 {
            capitals - 1
        } else {
            capitals + small
        };
        let (part, rest) = word.split_at(length);
        word = rest;
        (length > 0).then_some(part)
    })
}
