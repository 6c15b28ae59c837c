//! Comparing consumer versions, to tell whether a failure comes from before a fix.

/// Only dotted numbers have an order. Any other version may hold the fix, so its failure counts.
pub fn is_older(version: &str, than: &str) -> bool {
    numbers(version)
        .zip(numbers(than))
        .is_some_and(|(version, than)| version < than)
}

fn numbers(version: &str) -> Option<Vec<u64>> {
    let dotted = version.trim_start_matches(['v', 'V']);
    // What follows `1.8.2` names a build of it. A lone number with more behind it may be a commit or a date.
    let release = dotted
        .split(['-', '+'])
        .next()
        .filter(|release| release.contains('.'))
        .unwrap_or(dotted);
    let mut numbers: Vec<u64> = release
        .split('.')
        .map(|part| part.parse().ok())
        .collect::<Option<_>>()?;
    while numbers.pop_if(|last| *last == 0).is_some() {}
    Some(numbers)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_version_is_older_only_where_that_is_certain() {
        for (version, fix, older) in [
            ("1.8.2", "1.8.3", true),
            ("v1.9", "1.10.0", true),
            ("1.8.2+build.7", "V1.8.3", true),
            ("41", "42", true),
            ("1.8.3", "1.8.3", false),
            ("1.8", "1.8.0", false),
            ("1.8.3-rc1", "1.8.3", false),
            ("1.10", "1.9", false),
            ("$LATEST", "42", false),
            ("1a2b3c", "9f8e7d", false),
            ("2026-12-01", "2027", false),
        ] {
            assert_eq!(is_older(version, fix), older, "{version} and {fix}");
        }
    }
}
