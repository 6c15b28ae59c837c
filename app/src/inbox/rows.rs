use leptos::prelude::*;
use nixie_domain::{Arrivals, Class, MessageState, number, span};

use crate::{
    classes::{badges, title_of},
    ui::*,
};

pub fn list(classes: Vec<Class>, trends: &[Arrivals]) -> AnyView {
    let columns = [
        ("Error class", ""),
        ("Parked", "figure"),
        ("Failures", "trend"),
        ("Oldest", "age"),
        ("Assignee", "who"),
    ];
    table(&columns, classes.into_iter().zip(trends).map(row))
}

fn row((class, trend): (Class, &Arrivals)) -> AnyView {
    let elsewhere = MessageState::ALL
        .iter()
        .filter(|&&state| state != MessageState::Parked && class.counts.of(state) > 0);
    let elsewhere = elsewhere.map(|&state| {
        view! {
            <span>
                {format!("{} {}", number(class.counts.of(state)), state.words().to_lowercase())}
            </span>
        }
    });
    view! {
        <tr id=format!("class-{}", class.id)>
            <td>
                <a class="subject error" href=format!("/classes/{}", class.id)>
                    {title_of(&class.title)}
                </a>
                <div class="meta">
                    <span class="tag">{class.queue.clone()}</span>
                    {badges(&class)}
                    <span>"Last failed " {when_failed(class.last_failure())}</span>
                    {elsewhere.collect_view()}
                </div>
            </td>
            <td class="figure strong">{number(class.counts.parked)}</td>
            <td class="trend">{sparkline(trend)}</td>
            <td class="age">
                {class.oldest_parked.map(|at| view! {
                    <span title=at.utc()>{class.age_is_at_least.then_some("at least ")} {span(-seconds_until(at))}</span>
                })}
            </td>
            <td class="who">
                {class.assignee.map_or(view! {
                    <span class="quiet">"Nobody"</span>
                }.into_any(), IntoAny::into_any)}
            </td>
        </tr>
    }
    .into_any()
}
