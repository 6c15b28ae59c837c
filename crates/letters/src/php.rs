//! Turns PHP's `serialize` format into JSON, so that pointers and masking work on it.

use serde_json::Value;

use crate::json::{Json, MAX_DEPTH};

/// The member that names an object's class.
pub const CLASS: &str = "@class";

/// An array becomes an object, and a reference null. `None` if `serialized` is broken or too deep.
pub fn to_json(serialized: &[u8]) -> Option<String> {
    let mut parser = Parser {
        rest: serialized,
        json: String::new(),
    };
    parser.value(0)?;
    parser.rest.trim_ascii().is_empty().then_some(parser.json)
}

/// Undoes `addslashes`.
pub fn strip_slashes(slashed: &[u8]) -> Vec<u8> {
    let mut bytes = slashed.iter().copied();
    let stripped = std::iter::from_fn(|| match bytes.next()? {
        b'\\' => bytes.next().map(|byte| if byte == b'0' { 0 } else { byte }),
        byte => Some(byte),
    });
    stripped.collect()
}

struct Parser<'a> {
    rest: &'a [u8],
    json: String,
}

impl<'a> Parser<'a> {
    fn value(&mut self, depth: usize) -> Option<()> {
        match self.take(2)? {
            b"N;" => self.json.push_str("null"),
            b"r:" | b"R:" => {
                self.until(b';')?;
                self.json.push_str("null");
            }
            b"b:" => {
                let is_true = self.until(b';')? == "1";
                self.json.push_str(if is_true { "true" } else { "false" });
            }
            b"i:" | b"d:" => match self.until(b';')? {
                number if number.parse::<f64>().is_ok() && Json::parse(number).is_some() => {
                    self.json.push_str(number)
                }
                infinite => self.push_string(infinite.as_bytes()),
            },
            b"s:" | b"E:" => {
                let text = self.counted(b"\"", b"\";")?;
                self.push_string(text);
            }
            b"a:" => self.members(None, depth)?,
            b"O:" => {
                let class = self.counted(b"\"", b"\":")?;
                self.members(Some(class), depth)?;
            }
            // A class that writes its own format.
            b"C:" => {
                self.counted(b"\"", b"\":")?;
                let data = self.counted(b"{", b"}")?;
                self.push_string(data);
            }
            _ => return None,
        }
        Some(())
    }

    fn members(&mut self, class: Option<&[u8]>, depth: usize) -> Option<()> {
        let count: usize = self
            .until(b':')?
            .parse()
            .ok()
            .filter(|_| depth < MAX_DEPTH)?;
        self.expect(b"{")?;
        self.json.push('{');
        if let Some(class) = class {
            self.json.extend(["\"", CLASS, "\":"]);
            self.push_string(class);
        }
        for index in 0..count {
            if index > 0 || class.is_some() {
                self.json.push(',');
            }
            let key = self.key()?;
            self.push_string(key);
            self.json.push(':');
            self.value(depth + 1)?;
        }
        self.json.push('}');
        self.expect(b"}")
    }

    fn key(&mut self) -> Option<&'a [u8]> {
        match self.take(2)? {
            b"i:" => self.until(b';').map(str::as_bytes),
            // The name of a private or protected property follows its scope and a NUL.
            b"s:" => self
                .counted(b"\"", b"\";")?
                .rsplit(|&byte| byte == 0)
                .next(),
            _ => None,
        }
    }

    /// A length in bytes, a colon, and that many bytes between `open` and `close`.
    fn counted(&mut self, open: &[u8], close: &[u8]) -> Option<&'a [u8]> {
        let length = self.until(b':')?.parse().ok()?;
        self.expect(open)?;
        let content = self.take(length)?;
        self.expect(close).map(|()| content)
    }

    fn until(&mut self, end: u8) -> Option<&'a str> {
        let text = self.take(memchr::memchr(end, self.rest)?)?;
        self.take(1)?;
        str::from_utf8(text).ok()
    }

    fn expect(&mut self, bytes: &[u8]) -> Option<()> {
        (self.take(bytes.len())? == bytes).then_some(())
    }

    fn take(&mut self, length: usize) -> Option<&'a [u8]> {
        self.rest.split_off(..length)
    }

    fn push_string(&mut self, bytes: &[u8]) {
        self.json += &Value::from(String::from_utf8_lossy(bytes)).to_string();
    }
}
