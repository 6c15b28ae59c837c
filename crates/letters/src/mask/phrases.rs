//! Codes, signatures and official numbers that a sentence announces, as in `Your verification code is 482916`.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::{
    credentials::compile,
    found::Found,
    shapes::{is_identity, is_signature},
    spared::SparedKeys,
    topics::Topic,
};

/// How far before a phrase a booking or a payment can claim its code.
const REACH_BYTES: usize = 64;

struct Phrase<'a> {
    text: &'a str,
    /// With the text that leads up to it.
    in_context: &'a str,
    value: &'a str,
}

type Check = fn(&Phrase) -> bool;
const HAS_DIGIT: Check = |phrase| phrase.value.bytes().any(|byte| byte.is_ascii_digit());

/// Each group is a secret. A name between `{}` stands for one of `PIECES`.
const PHRASES: &[(&str, Check)] = &[
    (
        r"\b(?:(?:{sure}) (?:code|pin|password)|t?otp(?: code)?|passcode|your (?:code|pin)){says}",
        HAS_DIGIT,
    ),
    (r"\byour(?: [\w-]+){1,2} (?:code|pin){says}", |phrase| {
        let topic = Topic::of([phrase.text]);
        let is_public = topic.goods || topic.public_code || topic.confirmation;
        !is_public && phrase.value.bytes().all(|byte| !byte.is_ascii_alphabetic())
    }),
    (
        r"\b(?:confirmation|auth|authori[sz]ation|access|sms) code{says}",
        |phrase| {
            !Topic::of([phrase.in_context]).goods
                && phrase.value.bytes().all(|byte| !byte.is_ascii_alphabetic())
        },
    ),
    (
        r"\b(\d{3}[ -]\d{3}|\d{4,8}) is your (?:[\w'-]+ ){0,3}(?:code|otp|pin|passcode|password)\b",
        |phrase| {
            let topic = Topic::of([phrase.text]);
            topic.sign_in || !topic.goods && !topic.public_code
        },
    ),
    (
        r"\b(?:use|enter|type)(?: the| this)?(?: code)?:? (\d{3}[ -]\d{3}|\d{4,8}) (?:to (?:sign|log|verify|reset|confirm your (?:e|account|phone))|as your)",
        HAS_DIGIT,
    ),
    (
        r"(?:(?:tigungs|sicherheits|verifizierungs|verificatie)code|digo de (?:verifica|segur)\S*|code de v\S{1,2}rification|验证码|認証コード)[^\d\n]{1,12}(\d{4,8})\b",
        HAS_DIGIT,
    ),
    (
        r#"\b(?:(?:ssn|social security|national (?:id|insurance)|nino|tax id|passport|driv(?:er'?s?|ing) licen[cs]e|cpf|aadhaar|bank account|sort code|(?-i:SIN|TIN|EIN))(?: number| no\.?)?|(?:account|routing) (?:number|no\.?))(?: is| was)?[ #"']+((?-i:[A-Z]{0,5} ?\d[\dA-Z]*(?:[ .-]\d[\dA-Z]*){0,4}))\b"#,
        |phrase| is_identity(phrase.value),
    ),
    (
        r#"\b(?:signature|hmac)(?:[\w :,]{0,24}(?:expected|computed|got|received):?)? ["']?([\w+/=-]{24,})(?:["',]* (?:but )?(?:expected|got|received):? ["']?([\w+/=-]{24,}))?"#,
        |phrase| is_signature(phrase.value),
    ),
];

/// Each can have those after it. A shorter number counts only after a verb, because an error's code is as short.
const PIECES: [(&str, &str); 3] = [
    (
        "{sure}",
        "verification|security|one[ -]?time|(?:sign|log)[ -]?in|authentication|reset|recovery|activation|2fa|mfa|two[ -]factor",
    ),
    (
        "{says}",
        r"(?:(?: for [^\n]{1,40}?)? (?:is|was){gap}(\d{3}[ -]\d{3}|(?-i:(?:[A-Z\d]{1,5}-)?[A-Z\d]{3,9}[A-Z\d]))|{gap}(\d{3}[ -]\d{3}|\d{6,8}))\b",
    ),
    ("{gap}", r#"(?:[\s:"'*]|<[^<>]*>)+"#),
];

pub fn patterns() -> impl Iterator<Item = String> {
    PHRASES.iter().map(|(pattern, _)| {
        let fill = |pattern: String, (name, piece): (&str, &str)| pattern.replace(name, piece);
        PIECES.into_iter().fold(format!("(?i){pattern}"), fill)
    })
}

pub fn find(spared: &SparedKeys, text: &str, secrets: &mut Found) {
    static EACH: LazyLock<Vec<Regex>> =
        LazyLock::new(|| patterns().map(|pattern| compile(&pattern)).collect());
    for (regex, (_, check)) in EACH.iter().zip(PHRASES) {
        for groups in regex.captures_iter(text.as_bytes()) {
            let mut spans = groups.iter().flatten().map(|group| group.range());
            let Some(whole) = spans.next() else { continue };
            let reach = text.ceil_char_boundary(whole.start.saturating_sub(REACH_BYTES));
            for span in spans {
                let phrase = Phrase {
                    text: text.get(whole.clone()).unwrap_or_default(),
                    in_context: text.get(reach..whole.end).unwrap_or_default(),
                    value: text.get(span.clone()).unwrap_or_default(),
                };
                if !phrase.value.is_empty() && check(&phrase) && !spared.has(phrase.value) {
                    secrets.push(span.into());
                }
            }
        }
    }
}
