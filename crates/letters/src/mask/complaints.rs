//! What a validator says of a secret, where its value would stand: `{"password": ["is too short"]}`.

use super::{
    MASKED,
    names::is_secret_name,
    values::Quote,
    words::{chunks, hyphenated, is_among, is_wording},
};

/// A longer value is a secret unread, which keeps nested ones from taking quadratic time.
pub const MAX_COMPLAINT_BYTES: usize = 1024;
/// The keys under which a validator describes its rule.
#[rustfmt::skip]
const DESCRIPTIONS: [&str; 10] = [
    "code", "type", "kind", "name", "path", "param", "field", "location", "rule", "error",
];

/// `value` is a sentence or an error's code, or a list or an object of those as any language prints it.
pub fn is_complaint(value: &str) -> bool {
    if value.len() > MAX_COMPLAINT_BYTES || !is_wording(value) {
        return false;
    }
    if !value.starts_with(['[', '{', '(']) || !value.contains(['"', '\'']) {
        return complains(value);
    }
    let (mut rest, mut has_complaint) = (value, false);
    while let Some(at) = rest.find(['"', '\'', '\\']) {
        let (before, opened) = value.split_at(value.len() - rest.len() + at);
        let Some(quote) = Quote::opening(opened) else {
            rest = opened.trim_start_matches('\\');
            continue;
        };
        let inside = &opened[quote.len()..];
        let (text, closed) = inside.split_at(quote.content_length(inside));
        rest = closed.get(quote.len()..).unwrap_or_default();
        if rest.trim_start().starts_with([':', '=']) || text == MASKED {
            continue;
        }
        let mut words_before = before.rsplit(|char: char| !char.is_ascii_alphabetic());
        let key = words_before.find(|word| !word.is_empty());
        if complains(text) {
            has_complaint = true;
        } else if text.split(' ').count() < 3 && !is_among(key.unwrap_or_default(), &DESCRIPTIONS) {
            return false;
        }
    }
    has_complaint
}

/// A passphrase is words too, so one word of a complaint counts only where a sentence would have it.
fn complains(text: &str) -> bool {
    let complaint = verbose!(
        &r"\b ( (must|should|cannot|can-t|(may|does|do|did)-not|doesn-t|don-t|didn-t) (-not)?
               -(be|have|contain|include|match|start|end|meet|equal|exceed|exist)
        | too-(short|long|small|big|weak|common|similar|simple|many|few) | at-(least|most) | (shorter|longer)-than
        | not-(a-)?(valid|found|set|allowed|provided|strong) | already-(been-)?(taken|used) | (min|max)(imum)?-length
        | entirely-numeric | data-(leak|breach) | (is|are|was|has|have|been)-(FAULT|empty|wrong|weak)
        | zu-(kurz|lang) | trop-(court|long) | (demasiado|muito)-(cort|curt)[ao] | (muss|doit|debe|deve)-(mindestens|contenir|tener|ter)
        ) \b | ^ (FAULT|expected) \b | \b (FAULT) $"
            .replace(
                "FAULT",
                "required|invalid|missing|expired|revoked|incorrect|malformed|mismatch|blank|unauthorized|unavailable|denied\
                 |erforderlich|obligatoire|invalide|requerid[ao]|obligatori[ao]"
            )
    );
    let is_code =
        || (text.bytes()).all(|byte| byte.is_ascii_alphabetic() || b"_-./[]".contains(&byte));
    // As in `'swordfish' is too short`.
    let quotes_value =
        text.starts_with(['\'', '"']) && !chunks(text).next().is_some_and(is_secret_name);
    (text.contains(' ') || is_code())
        && !text.contains('=')
        && !quotes_value
        && complaint.is_match(&hyphenated([text]))
}
