//! Splits JSON that is known to be valid.

/// Brackets, strings with their quotes, numbers and literals. Commas and colons are passed over.
#[derive(Clone)]
pub struct Tokens<'a> {
    text: &'a str,
    position: usize,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, position: 0 }
    }

    /// Where the latest token or value ended.
    pub fn position(&self) -> usize {
        self.position
    }

    /// Whether the latest token was the key of a member.
    pub fn is_after_key(&self) -> bool {
        self.text[self.position..]
            .trim_ascii_start()
            .starts_with(':')
    }

    /// The whole of the next value, or `None` at the end of an array or object.
    pub fn next_value(&mut self) -> Option<&'a str> {
        let token = self.next()?;
        let (bytes, start) = (self.text.as_bytes(), self.position - token.len());
        let mut depth = match bytes[start] {
            b'{' | b'[' => 1_usize,
            b'}' | b']' => return None,
            _ => return Some(token),
        };
        let mut end = self.position;
        while depth > 0 {
            match bytes.get(end)? {
                b'{' | b'[' => depth += 1,
                b'}' | b']' => depth -= 1,
                b'"' => end = closing_quote(bytes, end)?,
                _ => {}
            }
            end += 1;
        }
        self.position = end;
        Some(&self.text[start..end])
    }
}

#[inline]
fn closing_quote(bytes: &[u8], opening: usize) -> Option<usize> {
    let mut at = opening + 1;
    loop {
        match bytes.get(at)? {
            b'"' => return Some(at),
            b'\\' => at += 2,
            _ => at += 1,
        }
    }
}

impl<'a> Iterator for Tokens<'a> {
    type Item = &'a str;

    #[inline]
    fn next(&mut self) -> Option<&'a str> {
        let bytes = self.text.as_bytes();
        let mut start = self.position;
        while matches!(bytes.get(start)?, 0..=b' ' | b',' | b':') {
            start += 1;
        }
        let mut end = start + 1;
        match bytes[start] {
            b'{' | b'[' | b'}' | b']' => {}
            b'"' => end = closing_quote(bytes, start)? + 1,
            _ => {
                while !matches!(bytes.get(end), None | Some(0..=b' ' | b',' | b'}' | b']')) {
                    end += 1;
                }
            }
        }
        self.position = end;
        Some(&self.text[start..end])
    }
}

/// What stands between the quotes of a string token, still escaped.
pub fn string_content(token: &str) -> Option<&str> {
    token.strip_prefix('"')?.strip_suffix('"')
}
