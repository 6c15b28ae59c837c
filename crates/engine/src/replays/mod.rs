//! A replay is a release: planned, approved by someone else, sent in stages and watched.

mod approval;
mod brake;
mod continuity;
mod decisions;
mod evidence;
mod marker;
mod outcomes;
mod pacing;
mod planning;
mod reading;
mod redrive;
mod rehearsal;
mod restore;
mod returns;
mod sending;
mod store;
mod transitions;
mod unnoticed;
mod watching;
mod wave;
mod worker;

use nixie_domain::ReplayId;

pub(crate) use self::{
    continuity::Witness,
    planning::watch_seconds,
    restore::note_settled_restores,
    returns::{Clues, Return, halt_past_tolerance, payload_digest, recognise},
    store::{
        approvals::make_void as void_approvals,
        drafts::forget as forget_drafts,
        runs::{pause_those_in_queue, pause_those_of_class},
        views::{class_shares, running},
        watches::history,
    },
    transitions::record_pauses,
    worker::run,
};

fn subject(id: ReplayId) -> String {
    format!("replay/{id}")
}
