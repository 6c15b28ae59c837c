//! The parts that every page is made of.

mod badge;
mod form;
mod links;
mod loading;
mod payload;
mod text;
mod time;

use self::text::escape;
pub use self::{badge::*, form::*, links::*, loading::*, payload::*, text::*, time::*};
