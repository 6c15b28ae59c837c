//! The content of XML elements that have a secret's name.

use super::{
    found::Found,
    known::KnownSecrets,
    names::{Name, is_key_byte},
};

pub fn find(known: &KnownSecrets, text: &str, secrets: &mut Found) {
    let mut rest = text;
    while let Some((_, tag)) = rest.split_once('<') {
        rest = tag;
        if let Some((content, length)) = secret_content(known, tag) {
            let start = text.len() - content.len();
            secrets.push((start..start + length).into());
            rest = &content[length..];
        }
    }
}

/// The text from where the element's content starts, and the length of that content.
fn secret_content<'a>(known: &KnownSecrets, tag: &'a str) -> Option<(&'a str, usize)> {
    let name = &tag[..tag
        .bytes()
        .take_while(|&byte| is_key_byte(byte) || byte == b':')
        .count()];
    let kind = Name::of(name).filter(|_| !tag[name.len()..].starts_with('@'))?;
    let (attributes, content) = tag.split_at(tag.find(['<', '>'])?);
    let content = content
        .strip_prefix('>')
        .filter(|_| !attributes.ends_with('/'))?;
    let (leading, markup) = content.split_at(content.find('<').unwrap_or(content.len()));
    if kind != Name::Credential {
        return (known.hides(kind, leading.trim())).then_some((content, leading.len()));
    }
    // `usage: login <password> now` opens no element.
    let is_prose = !leading.starts_with(char::is_alphanumeric)
        && !leading.trim().is_empty()
        && !markup.starts_with("</");
    if is_prose {
        return None;
    }
    let length = content.find(&format!("</{name}")).unwrap_or(content.len());
    (length > 0).then_some((content, length))
}
