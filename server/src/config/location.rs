//! A queue's region and role.

use nixie_aws::AwsLocation;
use toml::Spanned;

use super::{ConfigError, require};

pub const REGION_RULE: &str = "a region is written like \"eu-west-1\"";
pub const ROLE_RULE: &str = "a role is an ARN, such as \"arn:aws:iam::123456789012:role/nixie\"";

pub fn is_role(text: &str) -> bool {
    matches!(Vec::from_iter(text.splitn(6, ':'))[..], ["arn", _, "iam", "", _, name] if name.starts_with("role/"))
}

/// `urls` are the queue's own and those that it sends to, which one client has to reach.
pub fn of_queue<'a>(
    mut urls: impl Iterator<Item = &'a Spanned<String>> + Clone,
    [region, role, external_id]: [&Option<Spanned<String>>; 3],
) -> Result<AwsLocation, ConfigError> {
    region.iter().try_for_each(|region| {
        require(AwsLocation::is_region(region.as_ref()), region, REGION_RULE)
    })?;
    role.iter()
        .try_for_each(|role| require(is_role(role.as_ref()), role, ROLE_RULE))?;
    external_id
        .iter()
        .try_for_each(|id| require(role.is_some(), id, "`external_id` goes with a `role`"))?;
    let plain = |text: &Option<Spanned<String>>| text.clone().map(Spanned::into_inner);
    let region = plain(region).or_else(|| {
        urls.clone()
            .find_map(|url| AwsLocation::of_url(url.as_ref()).region)
    });
    urls.try_for_each(|url| {
        let is_there = AwsLocation::of_url(url.as_ref())
            .region
            .is_none_or(|its| Some(its) == region);
        require(
            is_there,
            url,
            &format!(
                "this URL is not in the queue's region, {}",
                region.as_deref().unwrap_or_default()
            ),
        )
    })?;
    Ok(AwsLocation {
        region,
        role: plain(role),
        external_id: plain(external_id),
    })
}
