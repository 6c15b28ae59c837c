//! Compares the facets of a class's messages with those of its neighbours.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
};

use nixie_domain::{Filter, Share};
use nixie_letters::MORE_FIELDS;

const VALUES_SHOWN: usize = 4;
const DISTINCTIVE_SHOWN: usize = 5;
/// In percent: how common a value has to be in the class, and by how much more than outside it.
const COMMON: i64 = 50;
const LEAD: i64 = 30;

type Facets = Vec<String>;

/// How many messages have each value, and how many lack each field.
struct FacetCounts<'a> {
    size: i64,
    values: BTreeMap<(Filter, &'a str), i64>,
    /// Of the messages whose fields are all known: how many there are, and how many have each.
    whole: i64,
    fields: BTreeMap<&'a str, i64>,
}

impl<'a> FacetCounts<'a> {
    fn of(messages: &'a [Facets]) -> Self {
        let mut counts = Self {
            size: messages.len() as i64,
            values: BTreeMap::new(),
            whole: 0,
            fields: BTreeMap::new(),
        };
        for facets in messages {
            for value in facets.iter().filter_map(|facet| filter_for(facet)) {
                *counts.values.entry(value).or_default() += 1;
            }
            if !facets.iter().any(|facet| facet == MORE_FIELDS) {
                counts.whole += 1;
                let names = facets.iter().filter_map(|facet| facet.split('=').next());
                for field in BTreeSet::from_iter(
                    names
                        .filter(|name| name.starts_with('/'))
                        .flat_map(with_parents),
                ) {
                    *counts.fields.entry(field).or_default() += 1;
                }
            }
        }
        counts
    }

    fn count(&self, filter: Filter, value: &str) -> i64 {
        match filter {
            Filter::Lacks => self.whole - self.fields.get(value).unwrap_or(&0),
            _ => *self.values.get(&(filter, value)).unwrap_or(&0),
        }
    }

    /// A version sets nothing apart from messages that name none.
    fn can_compare(&self, filter: Filter) -> bool {
        matches!(filter, Filter::Field | Filter::Lacks)
            || self.values.keys().any(|(each, _)| *each == filter)
    }

    fn percent(&self, messages: i64) -> i64 {
        messages * 100 / self.size.max(1)
    }
}

fn with_parents(field: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(field), |field| {
        Some(field.rsplit_once('/')?.0).filter(|parent| !parent.is_empty())
    })
}

fn filter_for(facet: &str) -> Option<(Filter, &str)> {
    match facet.split_once('=')? {
        (name, _) if name.starts_with('/') => Some((Filter::Field, facet)),
        (name, value) => Some((name.parse().ok()?, value)),
    }
}

/// Gives the commonest versions, sources and kinds in `own`, and the facets that set it apart from `others`.
pub fn compare(own: &[Facets], others: &[Facets]) -> (Vec<Share>, Vec<Share>) {
    let (own, others) = (FacetCounts::of(own), FacetCounts::of(others));
    let share = |(filter, value): (Filter, &str)| Share {
        filter,
        value: value.into(),
        q: filter.with(value),
        messages: own.count(filter, value),
        others: others.count(filter, value),
    };
    let commonest = |wanted: Filter| {
        let values = own
            .values
            .keys()
            .copied()
            .filter(|(filter, _)| *filter == wanted);
        let mut shares: Vec<_> = values.map(share).collect();
        shares.sort_by_key(|share| Reverse(share.messages));
        shares.into_iter().take(VALUES_SHOWN)
    };
    let breakdowns = [Filter::Version, Filter::Source, Filter::Kind]
        .into_iter()
        .flat_map(commonest);

    let usual = others
        .fields
        .iter()
        .filter(|&(_, &messages)| others.percent(messages) >= COMMON);
    // Whatever lacks an object lacks its members too, so a member must be missing clearly more often.
    let is_outermost = |field: &&str| {
        let lacks = |field| own.percent(own.count(Filter::Lacks, field));
        with_parents(field)
            .nth(1)
            .is_none_or(|parent| lacks(field) - lacks(parent) >= LEAD)
    };
    let lacking = usual
        .map(|(&field, _)| field)
        .filter(is_outermost)
        .map(|field| (Filter::Lacks, field));
    let common = own
        .values
        .keys()
        .copied()
        .chain(lacking)
        .filter(|&(filter, value)| {
            // Everything about a single message would set it apart.
            let messages = own.count(filter, value);
            messages > 1 && own.percent(messages) >= COMMON && others.can_compare(filter)
        });
    let lead = |share: &Share| own.percent(share.messages) - others.percent(share.others);
    let mut distinctive: Vec<_> = common
        .map(share)
        .filter(|share| lead(share) >= LEAD)
        .collect();
    distinctive.sort_by_key(|share| Reverse(lead(share)));
    distinctive.truncate(DISTINCTIVE_SHOWN);
    (breakdowns.collect(), distinctive)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn messages(groups: &[(usize, &str)]) -> Vec<Facets> {
        let repeated = |&(count, facets): &(usize, &str)| {
            vec![facets.split(' ').map(String::from).collect(); count]
        };
        groups.iter().flat_map(repeated).collect()
    }

    fn described(shares: Vec<Share>) -> Vec<String> {
        shares
            .iter()
            .map(|share| format!("{} {}/{}", share.q, share.messages, share.others))
            .collect()
    }

    #[test]
    fn what_the_neighbours_share_sets_nothing_apart() {
        let own = messages(&[
            (49, "version=1.8.2 source=shop /currency=USD /guest=true"),
            (1, "version=1.8.3 /currency=USD /customer=7"),
        ]);
        let others = messages(&[
            (9, "version=1.8.3 /currency=USD /customer/id /customer/name"),
            (1, "version=1.8.2 ..."),
        ]);
        let (breakdowns, distinctive) = compare(&own, &others);
        assert_eq!(
            described(breakdowns),
            [
                "version:1.8.2 49/1",
                "version:1.8.3 1/9",
                "source:shop 49/0"
            ]
        );
        assert_eq!(
            described(distinctive),
            [
                "field:/guest=true 49/0",
                "lacks:/customer 49/0",
                "version:1.8.2 49/1"
            ]
        );
    }

    #[test]
    fn a_message_with_unlisted_fields_lacks_none() {
        let (own, others) = (messages(&[(5, "...")]), messages(&[(5, "/id=1")]));
        assert_eq!(compare(&own, &others).1, []);
    }
}
