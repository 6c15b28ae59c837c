use nixie_domain::{Forms, Replay, count};
use url::Url;

const SHOWN_BYTES: usize = 2000;

/// Text from a message or a person must not steer a terminal, or pass for a line of its own in a log.
fn without_controls(text: &str) -> String {
    text.replace(char::is_control, " ")
}

pub fn status_line(replay: &Replay) -> String {
    let stage = replay
        .all_stages()
        .find(|stage| stage.number == replay.stage)
        .map_or("", |stage| replay.name_of(stage));
    let status = replay
        .status
        .as_ref()
        .map(|status| format!(". {status}"))
        .unwrap_or_default();
    without_controls(&format!(
        "{}, {}{status}",
        replay.state,
        stage.to_lowercase()
    ))
}

fn form_lines(forms: &Forms) -> Vec<(&'static str, String)> {
    let start = |text: &str| match text.split_at(text.floor_char_boundary(SHOWN_BYTES)) {
        (whole, "") => whole.to_owned(),
        (start, _) => format!("{start}…"),
    };
    let mut lines = vec![
        ("Example", format!("Message {}", forms.message)),
        ("Whole", start(&forms.whole)),
        ("Inside", start(&forms.inner)),
    ];
    lines.extend(forms.attributes_in_words().map(|words| ("", words)));
    lines
}

fn table(title: &str, lines: Vec<(&str, String)>) -> String {
    let lines = lines
        .into_iter()
        .map(|(name, value)| format!("\n  {name:<12} {}", without_controls(&value)));
    without_controls(title) + &lines.collect::<String>()
}

pub fn choices(forms: &Forms) -> String {
    let title =
        "Give --send verbatim for the whole message, or --send original for the part inside";
    table(title, form_lines(forms))
}

pub fn describe(replay: &Replay, forms: Option<&Forms>, site: &Url) -> String {
    let plan = &replay.plan;
    let mut lines = vec![("State", replay.state.to_string())];
    lines.extend(replay.status.clone().map(|status| ("Status", status)));
    lines.push(("Reason", format!("{}: {}", replay.requester, replay.reason)));
    lines.extend((replay.authors.len() > 1).then(|| ("Authors", replay.authors.join(", "))));
    lines.extend(replay.revises.map(|id| ("Revises", format!("Replay {id}"))));
    lines.extend(
        replay
            .revised_as
            .map(|id| ("Revised as", format!("Replay {id}"))),
    );
    lines.extend(replay.break_glass.as_ref().map(|glass| {
        let review = glass
            .reviewer
            .as_ref()
            .map_or("not reviewed yet".into(), |reviewer| {
                format!("reviewed by {reviewer}")
            });
        ("Break glass", format!("{} ({review})", glass.reason))
    }));
    lines.extend(
        replay
            .author_warnings()
            .into_iter()
            .chain(plan.notices())
            .chain(plan.warnings.iter().map(|warning| warning.words()))
            .map(|words| ("Warning", words)),
    );
    lines.extend(forms.into_iter().flat_map(form_lines));
    lines.extend(plan.edit.iter().map(|edit| {
        (
            "Edit",
            format!(
                "{} changed: {}",
                count(edit.messages, "message"),
                edit.steps.join("; ")
            ),
        )
    }));
    lines.extend(
        replay
            .classes
            .iter()
            .map(|share| ("Class", format!("{} × {}", share.messages, share.title))),
    );
    lines.extend(
        plan.destinations
            .iter()
            .map(|to| ("Destination", format!("{} to {}", to.messages, to.arn))),
    );
    lines.extend(plan.terms(replay.rate_per_second));
    lines.extend(replay.all_stages().map(|stage| {
        let verdict = stage
            .verdict
            .map(|verdict| format!(": {verdict}"))
            .or(stage.waiting_for.as_ref().map(|why| format!(". {why}")))
            .unwrap_or_default();
        (
            replay.name_of(stage),
            format!("{}{verdict}", stage.counts.words()),
        )
    }));
    for approval in &replay.approvals {
        lines.push(("Approved by", approval.approver.clone()));
        lines.extend(approval.flag.clone().map(|flag| ("Flagged", flag)));
    }
    lines.extend(replay.void_approvals.iter().map(|approval| {
        (
            "Void",
            format!("{} approved, and then lost the role.", approval.approver),
        )
    }));
    lines.push(("Digest", replay.digest.clone()));
    lines.push((
        "Page",
        format!(
            "{}/replays/{}",
            site.origin().ascii_serialization(),
            replay.id
        ),
    ));
    table(&replay.title(), lines)
}
