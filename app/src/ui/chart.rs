//! Failures over time, as SVG and in words.

use leptos::prelude::*;
use nixie_domain::{Arrivals, Period, Timestamp, count, number};

use super::{here_keeping_cursor, seconds_until, when};

/// A step is this wide, and the highest bar is this high. The SVG is stretched to fit.
const STEP: usize = 10;
const HEIGHT: i64 = 100;

pub fn chart(arrivals: &Arrivals) -> AnyView {
    let period = |&period: &Period| {
        view! {
            <a
                href=here_keeping_cursor("period", Some(period.to_string()))
                data-switch
                aria-current=(period == arrivals.period).then_some("true")
            >
                {if period == Period::Hour { "1 hour" } else { period.words() }}
            </a>
        }
    };
    let row = |(step, count): (usize, i64)| {
        view! {
            <tr><th scope="row">{when(start_of(arrivals, step))}</th><td>{number(count)}</td></tr>
        }
    };
    let peak = arrivals
        .counts
        .iter()
        .max()
        .map(|&peak| format!("Highest bar: {}", number(peak)));

    view! {
        <section class="card chart" aria-label="Failures">
            <div class="split">
                <h2>{summary(arrivals)}</h2>
                <nav class="segments" aria-label="Period">{Period::ALL.iter().map(period).collect_view()}</nav>
            </div>
            {bars(arrivals, "bars", true)}
            <div class="axis"><span>{when(arrivals.from)}</span><span>{peak}</span><span>"now"</span></div>
            <details>
                <summary>"As a table"</summary>
                <table class="attributes">
                    <thead><tr><th>"From"</th><th>"Failures"</th></tr></thead>
                    <tbody>{busy_steps(arrivals).map(row).collect_view()}</tbody>
                </table>
            </details>
        </section>
    }
    .into_any()
}

pub fn sparkline(arrivals: &Arrivals) -> AnyView {
    bars(arrivals, "bars spark", false)
}

fn summary(arrivals: &Arrivals) -> String {
    let (drawn, period) = (
        count(arrivals.counts.iter().sum(), "failure"),
        arrivals.period.words(),
    );
    match arrivals.undated {
        0 => format!("{drawn} in the last {period}"),
        undated => format!(
            "{drawn} seen in the last {period}, and {} before Nixie started watching",
            number(undated)
        ),
    }
}

fn start_of(arrivals: &Arrivals, step: usize) -> Timestamp {
    Timestamp(arrivals.from.0 + time::Duration::seconds(arrivals.step_seconds * step as i64))
}

fn busy_steps(arrivals: &Arrivals) -> impl Iterator<Item = (usize, i64)> {
    arrivals
        .counts
        .iter()
        .copied()
        .enumerate()
        .filter(|&(_, count)| count > 0)
}

fn bars(arrivals: &Arrivals, class: &'static str, detailed: bool) -> AnyView {
    let peak = arrivals.counts.iter().copied().fold(1, i64::max);
    // One arrival has to show beside thousands.
    let least = if detailed { 4 } else { 12 };
    let bar = |(step, arrived): (usize, i64)| {
        let height = (arrived * HEIGHT / peak).max(least);
        let ago = || nixie_islands::relative(seconds_until(start_of(arrivals, step)));
        let hint = detailed.then(|| {
            leptos::svg::title().child(format!("{}, {}", count(arrived, "failure"), ago()))
        });
        view! { <rect x=step * STEP + 1 y=HEIGHT - height width=STEP - 2 height=height>{hint}</rect> }
    };
    let area = format!("0 0 {} {HEIGHT}", arrivals.counts.len() * STEP);
    view! {
        <svg class=class viewBox=area preserveAspectRatio="none" role="img" aria-label=summary(arrivals)>
            {busy_steps(arrivals).map(bar).collect_view()}
        </svg>
    }
    .into_any()
}
