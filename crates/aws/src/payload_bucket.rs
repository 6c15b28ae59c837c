//! The parts of S3 into which a message's pointer may be followed.

use std::fmt;

use nixie_letters::S3Object;

const MAX_KEY_BYTES: usize = 1024;

/// The objects of a bucket whose keys start with a prefix, which may be empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PayloadBucket {
    pub name: String,
    pub prefix: String,
}

impl PayloadBucket {
    /// `name` or `name/prefix`, with nothing that IAM would take for a wildcard or a variable.
    pub fn parse(text: &str) -> Option<Self> {
        let (name, prefix) = text.split_once('/').unwrap_or((text, ""));
        let is_name = (3..=255).contains(&name.len())
            && name.starts_with(|first: char| first.is_ascii_alphanumeric())
            && (name.chars()).all(|char| char.is_ascii_alphanumeric() || ".-_".contains(char));
        (is_name && is_literal(prefix) && !prefix.contains(['*', '?', '$'])).then(|| Self {
            name: name.into(),
            prefix: prefix.into(),
        })
    }

    pub fn holds(&self, object: &S3Object) -> bool {
        let key = &object.key;
        // Any other key could address the bucket itself.
        let names_an_object = (1..=MAX_KEY_BYTES).contains(&key.len()) && !key.ends_with('/');
        object.bucket == self.name
            && key.starts_with(&self.prefix)
            && names_an_object
            && is_literal(key)
    }
}

/// S3 takes `..` as it stands, but a proxy or another store can resolve it, and so leave the prefix or the bucket.
fn is_literal(path: &str) -> bool {
    let mut steps = path.split(['/', '\\']);
    !path.contains(char::is_control) && steps.all(|step| step != "." && step != "..")
}

impl fmt::Display for PayloadBucket {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.prefix.as_str() {
            "" => formatter.write_str(&self.name),
            prefix => write!(formatter, "{}/{prefix}", self.name),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_bucket_and_a_plain_prefix_can_be_listed() {
        for text in ["large", "large.eu-1/in/", "large/in/2026-"] {
            assert_eq!(PayloadBucket::parse(text).unwrap().to_string(), text);
        }
        for text in [
            "",
            "*",
            "/in/",
            "s3://large",
            "arn:aws:s3:::large",
            "large/*",
            "large/${aws:userid}/",
            "large/in/../",
        ] {
            assert_eq!(PayloadBucket::parse(text), None, "{text}");
        }
    }

    #[test]
    fn no_key_leads_out_of_what_is_listed() {
        for (listed, bucket, key, is_held) in [
            ("large", "large", "9175c244", true),
            ("large/in/", "large", "in/a..b/price list+ü.json", true),
            ("large/in/", "large", "in//7", true),
            ("large/in/", "large", "inbox/7", false),
            ("large/in/", "large", "in/../payroll/7", false),
            ("large/in/", "large", r"in/..\payroll\7", false),
            ("large", "large", "../payroll/7", false),
            ("large", "large", ".", false),
            ("large", "large", "/", false),
            ("large", "large", "", false),
            ("large", "large", "7\r\nHost: payroll", false),
            ("large", "large-2", "7", false),
            ("large", "large/../payroll", "7", false),
        ] {
            let object = S3Object {
                bucket: bucket.into(),
                key: key.into(),
            };
            let listed = PayloadBucket::parse(listed).unwrap();
            assert_eq!(listed.holds(&object), is_held, "{object:?}");
        }
    }
}
