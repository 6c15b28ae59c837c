//! Works out how one layer of a letter stands in the layer around it, from the two texts alone.

use std::{ops::Range, rc::Rc};

use base64::{Engine, prelude::BASE64_STANDARD};

use super::{SideEffect, codings, descriptions::Descriptions};
use crate::{
    encodings::{InflateBudget, decode_base64, is_gzip, is_zlib},
    json::{Json, Tokens},
};

/// A small payload such as `{}` can stand in a layer many times.
const MAX_PLACES: usize = 32;
const MAX_STEPS: usize = 10;
const BOM: &[u8] = "\u{feff}".as_bytes();

/// The steps from a text out to the layer that holds it. There are none if the two are the same.
pub type Place = Vec<Step>;

pub struct Step {
    /// The text that this step gave before the edit.
    pub outer: Rc<[u8]>,
    coding: Coding,
}

#[derive(Clone)]
enum Coding {
    /// One value of a JSON text.
    Value(Range<usize>),
    /// The content of a JSON string.
    String,
    Base64,
    Gzip,
    Zlib,
    Bom,
    /// Bytes that are no text, which a layer holds as base64.
    Binary,
}

/// Every place in which `outer` holds `inner`. There is none if `inner` was translated, as PHP is into JSON.
pub fn places(outer: &str, inner: &str) -> Vec<Place> {
    let mut search = Search {
        inner: inner.as_bytes(),
        budget: InflateBudget::default(),
    };
    search.places(outer.as_bytes(), MAX_STEPS)
}

impl Step {
    /// The outer text with `inner` in place of what it held.
    pub fn write(&self, inner: &[u8], descriptions: &mut Descriptions) -> Option<Vec<u8>> {
        let outer = || str::from_utf8(&self.outer).ok();
        Some(match &self.coding {
            Coding::Value(span) => {
                let [before, after] = descriptions.refresh_around(outer()?, span);
                [before.as_bytes(), inner, after.as_bytes()].concat()
            }
            Coding::String => codings::string(outer()?, str::from_utf8(inner).ok()?)?.into(),
            Coding::Base64 => {
                let old = outer()?;
                let new = codings::base64(old, inner);
                if new.contains('=') && !old.contains('=') && old.contains(['-', '_']) {
                    descriptions.side_effects.insert(SideEffect::PaddingGuessed);
                }
                new.into()
            }
            Coding::Gzip => codings::gzip(&self.outer, inner)?,
            Coding::Zlib => codings::zlib(inner)?,
            Coding::Bom => [BOM, inner].concat(),
            Coding::Binary => BASE64_STANDARD.decode(inner).ok()?,
        })
    }

    /// The JSON around the inner text, if this step has any.
    pub fn frame(&self) -> Option<String> {
        let Coding::Value(span) = &self.coding else {
            return None;
        };
        let outer = str::from_utf8(&self.outer).ok()?;
        Some(frame(&outer[..span.start], &outer[span.end..]))
    }
}

/// A wrapper without what it holds.
pub fn frame(before: &str, after: &str) -> String {
    format!("{before}\"…\"{after}")
}

struct Search<'a> {
    inner: &'a [u8],
    budget: InflateBudget,
}

impl Search<'_> {
    fn places(&mut self, outer: &[u8], steps_left: usize) -> Vec<Place> {
        if outer == self.inner {
            return vec![Place::new()];
        }
        let Some(steps_left) = steps_left.checked_sub(1) else {
            return Vec::new();
        };
        let found = match str::from_utf8(outer).ok().and_then(Json::parse_delimited) {
            Some(json) if !json.is_string() || json.raw().len() < outer.len() => {
                self.among_values(outer, steps_left)
            }
            string => match self.decode(outer, string) {
                Some((coding, bytes)) => {
                    let places = self.places(&bytes, steps_left).into_iter();
                    places.map(|place| (place, coding.clone())).collect()
                }
                None => Vec::new(),
            },
        };
        let mut shared: Option<Rc<[u8]>> = None;
        let places = found.into_iter().map(|(mut place, coding)| {
            let outer = shared.get_or_insert_with(|| outer.into()).clone();
            place.push(Step { outer, coding });
            place
        });
        places.take(MAX_PLACES).collect()
    }

    /// `outer` is valid JSON.
    fn among_values(&mut self, outer: &[u8], steps_left: usize) -> Vec<(Place, Coding)> {
        let mut tokens = Tokens::new(str::from_utf8(outer).unwrap_or_default());
        let (mut found, mut openers) = (Vec::new(), Vec::new());
        while found.len() < MAX_PLACES
            && let Some(token) = tokens.next()
        {
            let end = Tokens::position(&tokens);
            let start = match token {
                "{" | "[" => {
                    openers.push(end - 1);
                    continue;
                }
                "}" | "]" => openers.pop().unwrap_or_default(),
                _ if tokens.is_after_key() => continue,
                _ => end - token.len(),
            };
            let value = &outer[start..end];
            if value == self.inner || token.starts_with('"') {
                let places = self.places(value, steps_left).into_iter();
                found.extend(places.map(|place| (place, Coding::Value(start..end))));
            }
        }
        found
    }

    /// `string` is `outer`, if that is a JSON string.
    fn decode(&mut self, outer: &[u8], string: Option<Json>) -> Option<(Coding, Vec<u8>)> {
        if let Some(string) = string {
            return Some((Coding::String, string.text().as_bytes().into()));
        }
        if str::from_utf8(outer).is_ok() {
            return match outer.strip_prefix(BOM) {
                Some(rest) => Some((Coding::Bom, rest.into())),
                None => Some((Coding::Base64, decode_base64(outer)?)),
            };
        }
        let text = BASE64_STANDARD.encode(outer).into_bytes();
        if text == self.inner {
            return Some((Coding::Binary, text));
        }
        let gzip = is_gzip(outer).then_some(Coding::Gzip);
        let coding = gzip.or(is_zlib(outer).then_some(Coding::Zlib))?;
        Some((coding, self.budget.inflate(outer).ok()?))
    }
}
