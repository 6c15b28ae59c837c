//! An event, signed as the Standard Webhooks specification says.

use aws_lc_rs::hmac;
use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};

use super::Notice;
use crate::Result;

pub fn event(notice: &Notice) -> Value {
    let alert = notice.alert;
    let mut data = json!(alert);
    data["url"] = notice.link.as_str().into();
    match notice.resolves {
        true => json!({ "type": "alert.resolved", "timestamp": alert.resolved_at, "data": data }),
        false => json!({ "type": "alert.fired", "timestamp": alert.latest().at, "data": data }),
    }
}

pub struct Signer(Box<hmac::Key>);

impl Signer {
    pub fn new(secret: &str) -> Result<Self, &'static str> {
        match BASE64_STANDARD.decode(secret.trim_start_matches("whsec_")) {
            Ok(key) if (24..=64).contains(&key.len()) => {
                Ok(Self(Box::new(hmac::Key::new(hmac::HMAC_SHA256, &key))))
            }
            _ => Err(
                "a webhook's `secret` is 24 to 64 bytes in base64; make one with `openssl rand -base64 32`",
            ),
        }
    }

    pub fn headers(&self, id: &str, unix_seconds: i64, body: &str) -> [(&'static str, String); 3] {
        let signature = hmac::sign(&self.0, format!("{id}.{unix_seconds}.{body}").as_bytes());
        [
            ("webhook-id", id.into()),
            ("webhook-timestamp", unix_seconds.to_string()),
            (
                "webhook-signature",
                format!("v1,{}", BASE64_STANDARD.encode(signature)),
            ),
        ]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_signs_the_reference_libraries_example() {
        let signer = Signer::new("whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw").unwrap();
        let [.., (_, signature)] = signer.headers(
            "msg_p5jXN8AQM9LWM0D4loKWxJek",
            1_614_265_330,
            r#"{"test": 2432232314}"#,
        );
        assert_eq!(signature, "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=");
    }
}
