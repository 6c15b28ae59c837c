//! Tells whether two ways of naming a Lambda function mean the same one.

/// Each side is a name, a partial ARN or an ARN. Versions and aliases make no difference, and a
/// region or an account only counts where both sides have one.
pub fn same_function(configured: &str, arn: &str) -> bool {
    let (Some(one), Some(other)) = (Function::parse(configured), Function::parse(arn)) else {
        return false;
    };
    let agree = |one: Option<&str>, other: Option<&str>| {
        one.zip(other).is_none_or(|(one, other)| one == other)
    };
    one.name == other.name && agree(one.region, other.region) && agree(one.account, other.account)
}

struct Function<'a> {
    region: Option<&'a str>,
    account: Option<&'a str>,
    name: &'a str,
}

impl<'a> Function<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let parts: Vec<_> = text.trim().split(':').collect();
        let (region, account, name) = match parts[..] {
            ["arn", _, "lambda", region, account, "function", name, ..] => {
                (Some(region), Some(account), name)
            }
            [account, "function", name] | [account, "function", name, _] => {
                (None, Some(account), name)
            }
            [name] | [name, _] => (None, None, name),
            _ => return None,
        };
        (!name.is_empty()).then_some(Self {
            region,
            account,
            name,
        })
    }
}
