//! The manual's reference tables list exactly what the code has, and its links lead somewhere.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

use nixie_domain::{AlertKind, AuditAction, Filter, Omission, WarningKind};
use nixie_testkit::*;
use serde_json::{Value, json};
use tempfile::NamedTempFile;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

type Names = BTreeSet<String>;

fn names(items: impl IntoIterator<Item = impl ToString>) -> Names {
    items.into_iter().map(|item| item.to_string()).collect()
}

/// What stands between backticks.
fn spans(text: &str) -> impl Iterator<Item = &str> {
    text.split('`').skip(1).step_by(2)
}

fn page(name: &str) -> String {
    fs::read_to_string(format!("{ROOT}/docs/{name}.md")).unwrap()
}

/// The cells of each row of the first table under a heading.
fn table(name: &str, heading: &str) -> Vec<Vec<String>> {
    page(name)
        .lines()
        .skip_while(|line| !line.ends_with(&format!("# {heading}")))
        .skip_while(|line| !line.starts_with("| ---"))
        .skip(1)
        .map_while(|line| line.strip_prefix('|'))
        .map(|row| row.split('|').map(|cell| cell.trim().into()).collect())
        .collect()
}

/// The names in the first column of that table.
fn listed(name: &str, heading: &str) -> Names {
    names(table(name, heading).iter().flat_map(|row| spans(&row[0])))
}

/// The names that serde offers in place of an unknown one.
fn expected(error: &str) -> Names {
    let (_, offered) = error.split_once("expected").expect(error);
    names(spans(offered))
}

/// With no database, key or AWS.
async fn nixie(arguments: &[&str], input: &str) -> Finished {
    let mut command = nixie_command();
    command
        .env_clear()
        .env("SLACK_WEBHOOK_URL", "http://127.0.0.1/hook");
    Finished::run(command.args(arguments), input).await
}

/// Why `nixie serve` stops. It reads the config before it misses the key.
async fn refusal(config: &str) -> String {
    let file = NamedTempFile::new().unwrap();
    fs::write(&file, config).unwrap();
    let path = file.path().to_str().unwrap();
    nixie(&["serve", "--config", path], "").await.error
}

#[tokio::test]
async fn config_keys() {
    for (heading, header) in [
        ("The top of the file", ""),
        ("Queues", "[[queues]]"),
        ("Policy", "[[queues]]\n[queues.policy]"),
        ("Alerts", "[[queues]]\n[queues.alerts]"),
        ("Retention", "[[queues]]\n[queues.retention]"),
        ("Staging", "[[queues]]\n[queues.staging]"),
        ("Capacity", "[[queues]]\n[queues.capacity]"),
        ("Alert routes", "[[alert_routes]]"),
        ("SMTP", "[smtp]"),
        ("CloudWatch", "[cloudwatch]"),
        ("Single sign-on", "[sso]"),
    ] {
        let error = refusal(&format!("{header}\nunknown = 1")).await;
        assert_eq!(listed("configuration", heading), expected(&error));
    }
}

#[tokio::test]
async fn the_example_config_loads() {
    let page = page("configuration");
    let example = page.split("```").find_map(|it| it.strip_prefix("toml"));
    let error = refusal(example.unwrap()).await;
    assert!(error.contains("NIXIE_SECRET_KEY is not set"), "{error}");
}

#[tokio::test]
async fn writing_out_the_documented_defaults_changes_nothing() {
    // The world sets these two itself.
    const TAKEN: [&str; 2] = ["listen", "business_keys"];
    let defaults = |heading| {
        let mut lines = vec![];
        for row in table("configuration", heading) {
            if let ["", value, ""] = Vec::from_iter(row[1].split('`'))[..] {
                let keys = spans(&row[0]).filter(|key| !TAKEN.contains(key));
                lines.extend(keys.map(|key| format!("{key} = {value}\n")));
            }
        }
        assert!(!lines.is_empty(), "no defaults under {heading}");
        lines.concat()
    };
    let mut world = World::start().await;
    let unwritten = world.acting("admin").list("/configuration").await;

    let [top, queue, policy, alerts] =
        ["The top of the file", "Queues", "Policy", "Alerts"].map(defaults);
    let queue = format!("{queue}[queues.policy]\n{policy}[queues.alerts]\n{alerts}");
    world.configure(&top, &queue);
    world.kill().await;
    world.serve().await;
    let written = world.acting("admin").list("/configuration").await;
    assert_eq!(written, unwritten);
}

#[tokio::test]
async fn commands() {
    let help = nixie(&["--help"], "").await.out;
    let lines = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let commands = lines.map_while(|line| line.split_whitespace().next());
    assert_eq!(
        listed("configuration", "Commands"),
        names(commands.filter(|command| *command != "help"))
    );
}

#[tokio::test]
async fn routes() {
    let world = World::start().await;
    let document = world.get("/openapi.json").await;
    let mut served = Names::new();
    for (path, methods) in document["paths"].as_object().unwrap() {
        let methods = methods.as_object().unwrap().keys();
        served.extend(methods.map(|method| format!("{method} {path}")));
    }
    let mut documented = Names::new();
    for row in table("api", "Routes") {
        documented.extend(spans(&row[1]).map(|path| format!("get {path}")));
        documented.extend(spans(&row[2]).map(|path| format!("post {path}")));
    }
    assert_eq!(documented, served);
}

#[tokio::test]
async fn metrics() {
    let (world, _chat) = World::alerting("").await;
    let request = Browser::new(&world).get("/metrics");
    let reply = Reply::to(request.bearer_auth(world.token("viewer"))).await;
    let gauges = reply
        .text
        .lines()
        .filter_map(|line| line.strip_prefix("# TYPE ")?.split(' ').next());
    assert_eq!(listed("alerts", "Prometheus"), names(gauges));
}

#[test]
fn audit_actions() {
    let error = serde_json::from_value::<AuditAction>(json!({ "action": "unknown" })).unwrap_err();
    assert_eq!(listed("audit", "Actions"), expected(&error.to_string()));
}

#[test]
fn doctors_checks() {
    assert_eq!(
        listed("doctor", "The checks"),
        names(nixie_engine::Check::ALL)
    );
}

#[test]
fn alert_kinds() {
    assert_eq!(listed("alerts", "Kinds"), names(AlertKind::ALL));
}

#[test]
fn warnings_and_omissions() {
    assert_eq!(listed("replays", "Warnings"), names(WarningKind::ALL));
    assert_eq!(
        listed("replays", "What cannot be sent"),
        names(Omission::ALL)
    );
}

#[test]
fn search_filters() {
    let examples = listed("search", "Filters");
    let filters = examples.iter().filter_map(|it| it.split(':').next());
    assert_eq!(names(filters), names(Filter::ALL));
}

/// Every reader has a sample.
#[tokio::test]
async fn formats() {
    let samples = format!("{ROOT}/crates/letters/tests/letters/dead-letters.jsonl");
    let out = nixie(&["classify", "--json", &samples], "").await.out;
    let format_of = |line| text(&serde_json::from_str::<Value>(line).unwrap()["format"]).to_owned();
    assert_eq!(
        listed("formats", "Dead letters"),
        names(out.lines().map(format_of))
    );
}

/// A page without its blocks of code.
fn prose(path: &Path) -> String {
    let page = fs::read_to_string(path).unwrap();
    page.split("```").step_by(2).collect()
}

/// As GitHub makes them from the headings.
fn anchors(path: &Path) -> Names {
    let is_dropped = |it: char| !it.is_alphanumeric() && !" -_".contains(it);
    names(prose(path).lines().filter_map(|line| {
        let (_, heading) = line.strip_prefix('#')?.split_once(' ')?;
        let heading = heading.to_lowercase().replace(is_dropped, "");
        Some(heading.replace(' ', "-"))
    }))
}

fn pages() -> impl Iterator<Item = PathBuf> {
    [ROOT.to_owned(), format!("{ROOT}/docs")]
        .into_iter()
        .flat_map(|folder| fs::read_dir(folder).unwrap())
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().is_some_and(|it| it == "md"))
}

#[test]
fn every_relative_link_resolves() {
    let mut broken = vec![];
    for page in pages() {
        for rest in prose(&page).split("](").skip(1) {
            let (link, _) = rest.split_once(')').unwrap();
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = match file {
                "" => page.clone(),
                file => page.with_file_name(file),
            };
            let resolves =
                target.exists() && (anchor.is_empty() || anchors(&target).contains(anchor));
            if !resolves && !link.contains("://") {
                broken.push(format!("{link} in {}", page.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}
