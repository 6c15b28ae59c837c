//! Reaching a queue in another region or account.

use aws_config::{Region, SdkConfig, sts::AssumeRoleProvider};
use aws_credential_types::provider::SharedCredentialsProvider;
use aws_types::service_config::ServiceConfigKey;
use serde::{Deserialize, Serialize};
use url::{Host, Url};

use crate::Aws;

/// The default is the process's own region and credentials.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct AwsLocation {
    pub region: Option<String>,
    /// The ARN of a role to assume.
    pub role: Option<String>,
    pub external_id: Option<String>,
}

impl AwsLocation {
    /// In the region that a queue's URL names, if it is an address of AWS's own.
    pub fn of_url(url: &str) -> Self {
        let url = Url::parse(url).ok();
        let hosts = url
            .iter()
            .filter_map(Url::domain)
            .filter(|host| host.contains(".amazonaws.") || host.ends_with(".aws"));
        let mut labels = hosts.flat_map(|host| host.split('.'));
        Self {
            region: labels
                .find(|label| Self::is_region(label))
                .map(String::from),
            ..Self::default()
        }
    }

    /// Such as `eu-west-1` or `us-gov-east-1`.
    pub fn is_region(text: &str) -> bool {
        let is_word =
            |word: &&str| word.len() > 1 && word.bytes().all(|byte| byte.is_ascii_lowercase());
        match Vec::from_iter(text.split('-'))[..] {
            [ref words @ .., number] => {
                words.len() >= 2 && words.iter().all(is_word) && number.parse::<u8>().is_ok()
            }
            _ => false,
        }
    }
}

impl Aws {
    /// A role is assumed at the first call, and again before its credentials end.
    pub async fn at(&self, location: &AwsLocation) -> Self {
        let mut config = self.home.to_builder();
        if let Some(region) = &location.region {
            config = config.region(Region::new(region.clone()));
        }
        if let Some(role) = &location.role {
            let mut assume = AssumeRoleProvider::builder(role)
                .session_name("nixie")
                .configure(&self.home);
            if let Some(id) = &location.external_id {
                assume = assume.external_id(id);
            }
            config =
                config.credentials_provider(SharedCredentialsProvider::new(assume.build().await));
        }
        Self {
            invocations: self.invocations.clone(),
            ..Self::new(&self.home, &config.build())
        }
    }

    /// Whether SQS is an emulator on this machine.
    pub fn is_loopback(&self) -> bool {
        endpoint_of(&self.home, "SQS").is_some_and(|endpoint| is_loopback(&endpoint))
    }

    /// With the region spelt out, so that two ways to name one location are equal.
    pub fn in_full(&self, location: &AwsLocation) -> AwsLocation {
        let own = || self.home.region().map(Region::to_string);
        AwsLocation {
            region: location.region.clone().or_else(own),
            ..location.clone()
        }
    }
}

/// The endpoint that is set in place of AWS's own. The SDK does not tell it, so this looks where the SDK does.
pub(crate) fn endpoint_of(config: &SdkConfig, service: &str) -> Option<String> {
    let key = ServiceConfigKey::builder()
        .service_id(service)
        .env("AWS_ENDPOINT_URL")
        .profile("endpoint_url")
        .build()
        .expect("every field is set");
    let settings = config.service_config();
    let own = settings.and_then(|settings| settings.load_config(key));
    own.or_else(|| config.endpoint_url().map(String::from))
}

fn is_loopback(endpoint: &str) -> bool {
    Url::parse(endpoint).is_ok_and(|url| match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_this_machine_is_loopback() {
        for (host, expected) in [
            ("127.0.0.1:9324", true),
            ("127.8.9.1", true),
            ("[::1]:9324", true),
            ("LocalHost:4566", true),
            ("localhost.example.com", false),
            ("127.0.0.1.example.com", false),
            ("sqs.eu-west-1.amazonaws.com", false),
        ] {
            assert_eq!(is_loopback(&format!("http://{host}")), expected, "{host}");
        }
    }

    #[test]
    fn a_url_names_its_region() {
        for (host, region) in [
            ("sqs.eu-west-1.amazonaws.com", Some("eu-west-1")),
            (
                "sqs-fips.us-gov-east-1.amazonaws.com",
                Some("us-gov-east-1"),
            ),
            ("sqs.cn-north-1.amazonaws.com.cn", Some("cn-north-1")),
            ("sqs.eusc-de-east-1.amazonaws.eu", Some("eusc-de-east-1")),
            ("ap-south-1.queue.amazonaws.com", Some("ap-south-1")),
            (
                "vpce-0a1b-c2d3.sqs.us-east-2.vpce.amazonaws.com",
                Some("us-east-2"),
            ),
            ("queue.amazonaws.com", None),
            ("127.0.0.1:9324", None),
            ("my-sqs-1:9324", None),
        ] {
            let location = AwsLocation::of_url(&format!("https://{host}/123456789012/us-west-2"));
            assert_eq!(location.region.as_deref(), region, "{host}");
        }
    }
}
