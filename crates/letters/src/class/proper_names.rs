//! Replaces the names of people and tenants. They follow no pattern, so the noun before them
//! identifies them.

use std::borrow::Cow;

use super::{quotes::mentions_error, replace::replace};

pub fn mark(text: &str) -> Cow<'_, str> {
    let role = verbose!(
        r"\b ( ([Uu]ser|[Cc]ustomer|[Tt]enant|[Pp]atient|[Ee]mployee) (\ (not\ )?found)? \ for\ key
        |[Cc]ustomer|[Uu]ser(name)?|[Gg]uest|[Rr]ecipient|[Pp]atient|[Ee]mployee|[Pp]assenger|[Mm]ember
        |[Dd]river|[Ss]tudent|[Aa]pplicant|[Cc]andidate|[Aa]ttendee|[Bb]uyer|[Pp]aye[er]|[Bb]orrower
        |[Dd]onor|[Pp]layer
        |[Tt]enant|[Mm]erchant|[Ww]orkspace|[Oo]rgani[sz]ation|[Ss]eller|[Ss]upplier|[Ww]arehouse|[Cc]ity ) :?\ "
    );
    let name = verbose!(
        &r"^ (?: ( NAME (?: [-\ ] (?: (?:van|von|de[lnr]?|d[aio]|l[ae]|bin|al) [-\ ] )* NAME ){0,3} )
        (?: $ | [\ :,;.)'] )
        | ( [a-z][a-z0-9]+ (?: [-._][a-z0-9]+)* ) (?: $ | [:,;)] | \.(?:\ |$) | \ [(<]
        | \ (?: is|has|was|not|does|cannot|exceeded|already|in|on|at|from|by) \b ) )"
            .replace("NAME", "(?: (?:[A-Z]['’]|Ma?c)? [A-ZÀ-ÞĀ-ž][a-zß-ž]+ | [Ͱ-ۿぁ-鿿가-힣]+ )")
    );
    // Elsewhere a lower-case word after the noun is more often a thing: `could not load user
    // avatar`.
    let precedes_name = verbose!(
        r"(?i-u) ( \b(for|unknown|no\ such)\ [a-z]+ :? | (tenant|merchant|workspace|username) :? ) \ $"
    );
    let mut end = 0;
    let names = role.find_iter(text).filter_map(|noun| {
        let rest = &text[noun.end()..text.floor_char_boundary(noun.end() + 64)];
        let before = &text[text.ceil_char_boundary(noun.start().saturating_sub(16))..noun.end()];
        if noun.start() < end
            || rest.starts_with(char::is_lowercase) && !precedes_name.is_match(before)
        {
            return None;
        }
        let name = name
            .captures(rest)?
            .iter()
            .flatten()
            .nth(1)
            .filter(|name| !is_common_word(name.as_str()))?;
        end = noun.end() + name.end();
        Some(noun.end()..end)
    });
    replace(text, names, |_| Some("<value>".into()))
}

/// `user profile not found` is not about a user called "profile".
fn is_common_word(word: &str) -> bool {
    let common = verbose!(
        r"(?i-u) ^ ( is|has|was|does|did|with|for|and|or|to|in|on|at|of|the|id|exists|already|unknown|null|undefined
        |none|nil|inactive|over
        | account|profile|address|e-?mail|phone|name|record|data|details|info|session|token|password|role|group|plan
        |card|balance|wallet|credit
        | config|setting|quota|limit|key|schema|database|db|table|service|api|pool|lookup|sync|status|state|type
        |number|code|context|header|field
        | input|list|object|consent|order|cart|invoice|payment|contract|licen[cs]e|domain|access|auth|agent|class|file
        |feed|stock|tier|queue
        | request|response|update|import|export|search|cache|index|event|message|model|entity|row|mismatch|conflict
        |check|portal|gateway|system
        | login|logout|signup|refund|checkout|support|history|credential|birthday|locale|fee|note|tag|review )s? \b
        | (tion|ment|ing|ed|ity|ences?|_id) $ | [-_](service|api|id) $"
    );
    common.is_match(word) || mentions_error(word)
}
