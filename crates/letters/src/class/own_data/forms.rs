//! The pieces of a payload's value that an error may have in its place.

const MAX_PARTS: usize = 6;

/// The value, and what programs take from it: a link's host, an address's domain, a path's file. A
/// route says which call failed, so it is left out.
pub fn forms(value: &str) -> impl Iterator<Item = &str> {
    let route = verbose!(r"^ / [^.]* $ | :// [^/]+ / (api|v[0-9]+) / [^.]* $");
    let domain = value.rsplit_once('@').map(|(_, domain)| domain);
    let file = value.rsplit_once(['/', '\\']).map(|(_, file)| file);
    let parts = [host_of(value), domain, file].into_iter().flatten();
    let whole = (!route.is_match(value)).then_some(value);
    parts.filter(|part| part.contains('.')).chain(whole)
}

pub fn host_of(link: &str) -> Option<&str> {
    let authority = link.split_once("://")?.1.split(['/', '?']).next()?;
    authority.rsplit('@').next()?.split(':').next()
}

/// The parts of a person's full name or of an address, of which an error may have one.
pub fn parts(value: &str) -> impl Iterator<Item = &str> {
    let is_name =
        verbose!(r"^ \p{Lu}\p{Ll}+ (-\p{L}+)? ( (\ \p{Ll}{2,3})? \ \p{Lu}[\p{L}'’-]+ ){1,2} $")
            .is_match(value);
    let parts = value.split(if is_name { " " } else { ", " });
    let names = parts.filter(|part| part.len() > 1 && part.starts_with(char::is_uppercase));
    names
        .filter(move |part| part.len() < value.len())
        .take(MAX_PARTS)
}
