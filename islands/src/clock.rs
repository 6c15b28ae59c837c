//! Keeps each `<time>` current, and adds the local time, which the server cannot know.

use nixie_domain::span;
use web_sys::js_sys::Date;

use crate::dom;

/// A time that is this many seconds ahead. Clocks differ a little, so the next minute counts as now.
pub fn relative(seconds: i64) -> String {
    match seconds {
        60.. => format!("in {}", span(seconds)),
        -9.. => "just now".into(),
        _ => format!("{} ago", span(-seconds)),
    }
}

pub fn tick() {
    for time in dom::all("time[datetime]") {
        let at = Date::new(&time.get_attribute("datetime").unwrap_or_default().into());
        let seconds = ((at.get_time() - Date::now()) / 1000.0) as i64;
        let words = match &*time.class_name() {
            "left" => span(seconds),
            _ => relative(seconds),
        };
        if time.text_content().as_ref() != Some(&words) {
            time.set_text_content(Some(&words));
        }
        let utc = time.title();
        if !utc.contains('\n') {
            time.set_title(&format!("{}\n{utc}", at.to_string()));
        }
    }
}
