//! A message that Spring Cloud AWS sent, which names its Java type and no error.

use super::Report;
use crate::{Letter, json::Object};

pub fn read(letter: &Letter, _: &Object) -> Option<Report> {
    let java_type = letter.header("JavaType")?;
    Some(Report {
        format: "spring-cloud-aws",
        // A `java.lang.String` or a `java.util.Map` can be any kind of message.
        kind: Some(java_type).filter(|name| !name.starts_with("java.")),
        ..Report::default()
    })
}
