//! Editing by hand, with numbered placeholders standing in for the secrets.

use std::{collections::HashMap, sync::LazyLock};

use regex::Regex;

use super::{check_result, check_size, layout, too_large};
use crate::{
    json::{Json, syntax_error},
    mask::{MASKED, Mask, Secret},
};

/// Loose enough to notice one that was mistyped.
static PLACEHOLDER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i-u)\[ ?masked[ :]{0,3}\d{0,9} ?\]").expect("a valid pattern"));

/// The body with `[masked:1]`, `[masked:2]` and so on for its secrets. Valid JSON stays valid.
pub fn editable(body: &str, mask: &Mask) -> String {
    EditableBody::of(body, mask).text
}

/// The body that `edited`, a changed [`editable`], stands for. It keeps the layout of `body`, and
/// is `body` itself if only JSON's whitespace or the line ends differ.
pub fn rewrite(body: &str, edited: &str, mask: &Mask) -> Result<String, String> {
    let original = EditableBody::of(body, mask);
    let edited = match original.in_own_layout(edited) {
        Ok(laid_out) if laid_out == original.text => return Ok(body.into()),
        _ if edited.trim().is_empty() => return Err("The body cannot be empty.".into()),
        laid_out => laid_out?,
    };
    let (real, masked_result) = original.restore(&edited)?;
    check_result(body, &real, &masked_result, mask)?;
    let must_be_json = Json::parse(&edited).or(Json::parse(body)).is_some();
    if must_be_json && Json::parse(&real).is_none() {
        return Err("With its masked values put back, the body would not be valid JSON.".into());
    }
    Ok(real)
}

struct EditableBody<'a> {
    body: &'a str,
    text: String,
    secrets: HashMap<String, Secret>,
    /// What looks like a placeholder in the body itself, and how often.
    literals: HashMap<&'a str, usize>,
}

impl<'a> EditableBody<'a> {
    fn of(body: &'a str, mask: &Mask) -> Self {
        let mut literals = HashMap::new();
        for literal in PLACEHOLDER.find_iter(body) {
            *literals.entry(literal.as_str()).or_default() += 1;
        }
        let names = (1_usize..)
            .map(|number| format!("[masked:{number}]"))
            .filter(|name| !literals.contains_key(name.as_str()));
        let (mut text, mut position, mut named) = (String::new(), 0, HashMap::new());
        for (secret, name) in mask.secrets(body).into_iter().zip(names) {
            text.extend([
                &body[position..secret.span.start],
                &secret.quote,
                &name,
                &secret.quote,
            ]);
            position = secret.span.end;
            named.insert(name, secret);
        }
        text.push_str(&body[position..]);
        Self {
            body,
            text,
            secrets: named,
            literals,
        }
    }

    fn in_own_layout(&self, edited: &str) -> Result<String, String> {
        match (Json::parse(&self.text), Json::parse(edited)) {
            (Some(before), Some(after)) => layout::in_spacing_of(before, after)
                .map(|spaced| self.text.replacen(before.raw(), &spaced, 1))
                .ok_or_else(|| format!("The edit failed: {}.", too_large())),
            (Some(_), None) if Json::parse(self.body).is_some() => Err(format!(
                "The body must stay valid JSON: {}.",
                syntax_error(edited)
            )),
            _ => Ok(layout::in_line_ends_of(&self.text, edited)),
        }
    }

    /// `edited` with the secrets in it, and with plain masks in their place.
    fn restore(mut self, edited: &str) -> Result<(String, String), String> {
        let (mut real, mut masked_result, mut position) = (String::new(), String::new(), 0);
        let fits =
            |bytes| check_size(bytes).map_err(|problem| format!("The edit failed: {problem}."));
        for found in PLACEHOLDER.find_iter(edited) {
            let name = found.as_str();
            let Some(Secret { span, quote }) = self.secrets.get(name) else {
                let left = self.literals.get_mut(name).filter(|left| **left > 0);
                *left.ok_or_else(|| format!("{name} stands for no value of this message, so keep the numbered placeholder or type a new value."))? -= 1;
                continue;
            };
            let before = edited[position..found.start()]
                .strip_suffix(quote)
                .filter(|_| edited[found.end()..].starts_with(quote))
                .ok_or_else(|| {
                    format!(
                        "{name} stands for a whole value, so it must stay alone between its quotes."
                    )
                })?;
            real.extend([before, &self.body[span.clone()]]);
            masked_result.extend([before, quote, MASKED, quote]);
            position = found.end() + quote.len();
            fits(real.len())?;
        }
        let rest = &edited[position..];
        fits(real.len() + rest.len())?;
        Ok((real + rest, masked_result + rest))
    }
}
