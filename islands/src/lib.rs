//! The parts of a page that run in the browser. Pages render on the server and work without them.

mod clock;
mod dom;
mod double_clicks;
mod forms;
mod keys;
mod live;
mod morph;
mod search_box;

pub use self::{
    clock::relative,
    live::{BACKGROUND, Live},
    search_box::SearchBox,
};
