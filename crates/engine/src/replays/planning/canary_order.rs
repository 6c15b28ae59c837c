//! The order in which stages take messages, so that a canary tries one of each kind.

use std::collections::HashMap;

/// A class, and the queue that SQS moved the message from.
type Kind = (i64, Option<String>);

#[derive(Default)]
pub struct CanaryOrder {
    next_of_kind: HashMap<Kind, u32>,
    last_of_group: HashMap<Vec<u8>, u32>,
}

impl CanaryOrder {
    /// Ranks the next message, in the order of arrival. Sorting by rank and then by arrival alternates between the
    /// kinds, but never puts a message before an earlier one of its FIFO group.
    pub fn rank(&mut self, kind: Kind, group: Option<Vec<u8>>) -> u32 {
        let next_rank = self.next_of_kind.entry(kind).or_default();
        let rank = group.map_or(*next_rank, |group| {
            let last = self.last_of_group.entry(group).or_default();
            *last = (*next_rank).max(*last);
            *last
        });
        // A message that has to wait for its group leaves this rank to the next message of its kind.
        *next_rank += u32::from(rank == *next_rank);
        rank
    }

    pub fn kinds(&self) -> usize {
        self.next_of_kind.len()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    fn order(messages: &[(i64, Option<u8>)]) -> Vec<usize> {
        let mut canary_order = CanaryOrder::default();
        let ranks: Vec<_> = messages
            .iter()
            .map(|&(class, group)| canary_order.rank((class, None), group.map(|group| vec![group])))
            .collect();
        let mut order: Vec<_> = (0..messages.len()).collect();
        order.sort_by_key(|&index| ranks[index]);
        order
    }

    #[test]
    fn a_kind_stuck_behind_its_group_is_tried_through_another_group() {
        let (a, b) = (Some(1), Some(2));
        assert_eq!(
            order(&[(1, a), (1, a), (1, a), (2, a), (2, b)]),
            [0, 4, 1, 2, 3]
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn without_groups_the_first_messages_cover_every_kind(classes in prop::collection::vec(0..6_i64, 0..60)) {
            let kinds: HashSet<_> = classes.iter().copied().collect();
            let order = order(&classes.iter().map(|&class| (class, None)).collect::<Vec<_>>());
            prop_assert_eq!(order[..kinds.len()].iter().map(|&index| classes[index]).collect::<HashSet<_>>(), kinds);
        }

        #[test]
        fn groups_keep_their_order(messages in prop::collection::vec((0..4_i64, prop::option::of(0..4_u8)), 0..60)) {
            let order = order(&messages);
            for group in 0..4 {
                prop_assert!(order.iter().filter(|&&index| messages[index].1 == Some(group)).is_sorted());
            }
        }
    }
}
