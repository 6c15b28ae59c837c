//! Finds where titles could have a slot, without comparing each pair of them.
//!
//! Sorted by their tokens, the titles that start alike are a range, and likewise from the end. A
//! slot lies between a point where such a range forks and one where a range from the end does.

use std::{collections::HashMap, ops::Range};

use super::title::{Title, is_word_or_mark};

/// From each end of a title. It keeps the work linear.
const MAX_FORKS: usize = 8;

/// The titles that share their first `before` tokens and their last `after`.
pub struct Place {
    pub before: usize,
    pub after: usize,
    pub titles: Vec<usize>,
}

/// The titles, sorted by their tokens from one end.
struct Sorted<'a> {
    titles: &'a [Title<'a>],
    is_from_end: bool,
    order: Vec<usize>,
    ranks: Vec<usize>,
}

/// Gives `visit` each place, in no particular order.
pub fn for_each(titles: &[Title], mut visit: impl FnMut(Place)) {
    let [forward, backward] = [false, true].map(|is_from_end| Sorted::new(titles, is_from_end));
    let mut votes = HashMap::<_, usize>::new();
    for title in titles {
        let (starts, ends) = (forward.ranges(title), backward.ranges(title));
        if starts.is_empty() {
            continue;
        }
        let mut vote = |before: usize, after: usize, weight: usize| {
            let place = (before, after, starts[before].clone(), ends[after].clone());
            *votes.entry(place).or_default() += weight;
        };
        let (length, end_forks) = (title.keys.len(), forks(&ends));
        for before in forks(&starts) {
            for &after in end_forks.iter().filter(|&&after| before + after <= length) {
                vote(before, after, 1);
                // A list can share its first or its last item with a list of one.
                let between = &title.keys[before..length - after];
                if before > 0 && between.starts_with(&[",", " "]) {
                    vote(before - 1, after, 2);
                }
                if after > 0 && between.ends_with(&[",", " "]) {
                    vote(before, after - 1, 2);
                }
            }
        }
        // Only the shortest of some lists shows where they are.
        if let Some(item) = overlap(title, starts.len() - 1, ends.len() - 1) {
            vote(item.start, length - item.end, 2);
        }
        // Titles that differ only past their cut have no fork.
        if title.is_cut() && starts.len() >= length {
            vote(length - 1, 0, 1);
        }
    }
    for ((before, after, start, end), _) in votes.into_iter().filter(|(_, votes)| *votes > 1) {
        let (fewer, other, range) = match start.len() < end.len() {
            true => (&forward.order[start], &backward, end),
            false => (&backward.order[end], &forward, start),
        };
        let mut titles = fewer.to_vec();
        titles.retain(|&title| range.contains(&other.ranks[title]));
        visit(Place {
            before,
            after,
            titles,
        });
    }
}

impl<'a> Sorted<'a> {
    fn new(titles: &'a [Title<'a>], is_from_end: bool) -> Self {
        let mut order = Vec::from_iter(0..titles.len());
        order.sort_by(|&one, &other| {
            let (one, other) = (titles[one].keys.iter(), titles[other].keys.iter());
            match is_from_end {
                true => one.rev().cmp(other.rev()),
                false => one.cmp(other),
            }
        });
        let mut ranks = vec![0; titles.len()];
        for (rank, &title) in order.iter().enumerate() {
            ranks[title] = rank;
        }
        Self {
            titles,
            is_from_end,
            order,
            ranks,
        }
    }

    fn key<'t>(&self, title: &Title<'t>, depth: usize) -> Option<&'t str> {
        let from_end = title.keys.len().checked_sub(depth + 1)?;
        Some(title.keys[if self.is_from_end { from_end } else { depth }])
    }

    /// The titles that share none of this one's tokens, one, two and so on, while another does.
    fn ranges(&self, title: &Title) -> Vec<Range<usize>> {
        let (mut ranges, mut range) = (vec![], 0..self.order.len());
        while range.len() > 1 {
            let depth = ranges.len();
            ranges.push(range.clone());
            let own = self.key(title, depth);
            if own.is_none() {
                break;
            }
            let sharing = &self.order[range.clone()];
            let key = |other: usize| self.key(&self.titles[other], depth);
            if key(sharing[0]) != key(sharing[sharing.len() - 1]) {
                let start = sharing.partition_point(|&other| key(other) < own);
                let end = sharing.partition_point(|&other| key(other) <= own);
                range = range.start + start..range.start + end;
            }
        }
        ranges
    }
}

/// The edge of the title, and the deepest points at which another title leaves it.
fn forks(ranges: &[Range<usize>]) -> Vec<usize> {
    let forks = (1..ranges.len()).filter(|&depth| ranges.get(depth + 1) != ranges.get(depth));
    forks.rev().take(MAX_FORKS).chain([0]).collect()
}

/// The tokens that are both in a shared start and in a shared end, as the item of a list of one is.
fn overlap(title: &Title, before: usize, after: usize) -> Option<Range<usize>> {
    let both = title.keys.len() - after..before;
    let start = both.clone().find(|&at| is_word_or_mark(title.keys[at]))?;
    let last = both
        .rev()
        .find(|&at| ![" ", ","].contains(&title.keys[at]))?;
    Some(start..last + 1)
}
