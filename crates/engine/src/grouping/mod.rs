//! Which class each message is in, and the ways in which that changes.

mod filing;
mod merging;
mod moving;
mod regrouping;
mod rules;
mod store;

pub(crate) use self::{
    filing::{Content, Filing, Scheme},
    merging::lock_class,
    moving::follow_returns,
    regrouping::{refile, run},
    store::{
        classes::class_ids,
        regroupings::start as start_regrouping,
        schemes::{masked_pointers, pointers_of, scheme_of},
    },
};
