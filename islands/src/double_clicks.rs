//! The second click of a double click submits nothing, whichever button has moved under it.

use leptos::{ev, prelude::*};
use web_sys::MouseEvent;

use crate::dom;

const SUBMITS: &str = "form[method=post] button:not([type=button])";
const SOON_MS: f64 = 500.0;
const NEAR_PIXELS: f64 = 24.0;

#[derive(Clone, Copy)]
struct Click {
    at: f64,
    x: f64,
    y: f64,
}

impl Click {
    fn of(event: &MouseEvent) -> Self {
        Self {
            at: event.time_stamp(),
            x: event.client_x().into(),
            y: event.client_y().into(),
        }
    }

    /// Compares time and position, because not every touch screen reports a click count.
    fn follows(self, first: Self) -> bool {
        self.at - first.at < SOON_MS && (self.x - first.x).hypot(self.y - first.y) < NEAR_PIXELS
    }
}

pub fn ignore() {
    let last = StoredValue::new(None::<Click>);
    window_event_listener(ev::input, move |_| last.set_value(None));
    window_event_listener(ev::click, move |event| {
        // A click that a key made has a count of 0.
        let click = dom::closest_to_target(&event, SUBMITS)
            .filter(|_| event.detail() > 0)
            .map(|_| Click::of(&event));
        if let Some(click) = click
            && (event.detail() > 1 || last.get_value().is_some_and(|first| click.follows(first)))
        {
            return event.prevent_default();
        }
        last.set_value(click);
    });
}
