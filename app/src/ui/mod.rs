//! The parts that every page is made of.

mod badge;
mod chart;
mod form;
mod icon;
mod layout;
mod links;
mod markdown;
mod payload;
mod stack;
mod text;
mod time;

pub use self::{
    badge::*, chart::*, form::*, icon::*, layout::*, links::*, markdown::*, payload::*, stack::*,
    text::*, time::*,
};
