//! A replay is a release: planned, approved by someone else, sent in stages and watched.

mod decisions;
mod destinations;
mod marker;
mod planning;
mod reading;
mod returns;
mod sending;
mod store;
mod transitions;
mod watching;
mod worker;

use nixie_domain::ReplayId;

pub(crate) use self::{
    returns::{Clues, Return, halt_past_tolerance, recognise},
    worker::run,
};

fn subject(id: ReplayId) -> String {
    format!("replay/{id}")
}
