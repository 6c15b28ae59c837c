//! The rules about the engine's source that the compiler does not keep.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
};

use regex::Regex;
use syn::{UseTree, visit::Visit};

/// Each may use only itself and those before it.
const LAYERS: [&str; 8] = [
    "foundation",
    "messages",
    "classes",
    "replays",
    "desk",
    "observers",
    "upkeep",
    "runtime",
];

/// A layer, and a module directly in it.
type Feature = [String; 2];

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let mut files = Vec::from_iter(paths.flat_map(|path| {
        if path.is_dir() {
            files_in(&path)
        } else {
            vec![path]
        }
    }));
    files.sort();
    files
}

/// Each Rust file of a layer, by its path under `src`, with its text.
fn sources() -> Vec<(String, String)> {
    let files = LAYERS
        .iter()
        .flat_map(|layer| files_in(&Path::new("src").join(layer)));
    let rust = files.filter(|file| file.extension().is_some_and(|ending| ending == "rs"));
    rust.map(|file| {
        (
            file.strip_prefix("src").unwrap().display().to_string(),
            fs::read_to_string(&file).unwrap(),
        )
    })
    .collect()
}

/// Collects the paths that a module names, each from the crate's root.
struct Paths {
    module: Vec<String>,
    named: Vec<Vec<String>>,
}

impl Paths {
    fn add(&mut self, path: &[String]) {
        let ups = path.iter().take_while(|&step| step == "super").count();
        match &*path[0] {
            "crate" => self.named.push(path[1..].to_vec()),
            "super" => self
                .named
                .push([&self.module[..self.module.len() - ups], &path[ups..]].concat()),
            _ => {}
        }
    }

    fn add_tree(&mut self, start: &[String], tree: &UseTree) {
        let then = |name: &syn::Ident| [start, &[name.to_string()]].concat();
        match tree {
            UseTree::Path(step) => self.add_tree(&then(&step.ident), &step.tree),
            UseTree::Group(group) => group
                .items
                .iter()
                .for_each(|tree| self.add_tree(start, tree)),
            UseTree::Name(name) => self.add(&then(&name.ident)),
            UseTree::Rename(name) => self.add(&then(&name.ident)),
            UseTree::Glob(_) => self.add(start),
        }
    }
}

impl Visit<'_> for Paths {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.add_tree(&[], &item.tree);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.add(&Vec::from_iter(
            path.segments.iter().map(|step| step.ident.to_string()),
        ));
        syn::visit::visit_path(self, path);
    }

    /// The path in `pub(crate)` names nothing that is used.
    fn visit_visibility(&mut self, _: &syn::Visibility) {}

    fn visit_item_mod(&mut self, module: &syn::ItemMod) {
        self.module.push(module.ident.to_string());
        syn::visit::visit_item_mod(self, module);
        self.module.pop();
    }
}

/// The other features that each feature names.
fn dependencies() -> BTreeMap<Feature, BTreeSet<Feature>> {
    let mut dependencies = BTreeMap::<_, BTreeSet<_>>::new();
    for (file, text) in sources() {
        let steps = file
            .trim_end_matches(".rs")
            .trim_end_matches("/mod")
            .split('/');
        let mut paths = Paths {
            module: steps.map(String::from).collect(),
            named: vec![],
        };
        paths.visit_file(&syn::parse_file(&text).unwrap());
        let Some(own) = paths.module.first_chunk() else {
            continue;
        };
        for path in paths
            .named
            .iter()
            .filter(|path| !["Error", "Result"].contains(&&*path[0]))
        {
            let feature = path
                .first_chunk()
                .filter(|[layer, _]| LAYERS.contains(&&**layer));
            let feature = feature
                .unwrap_or_else(|| panic!("{file} must name {path:?} by its layer and feature"));
            dependencies
                .entry(own.clone())
                .or_default()
                .extend((feature != own).then(|| feature.clone()));
        }
    }
    dependencies
}

#[test]
fn a_layer_uses_only_those_below_it() {
    let height = |[layer, _]: &Feature| LAYERS.iter().position(|each| each == layer);
    for (feature, used) in dependencies() {
        let above = Vec::from_iter(used.iter().filter(|&used| height(used) > height(&feature)));
        assert!(
            above.is_empty(),
            "{feature:?} uses {above:?}; move the use case up"
        );
    }
}

#[test]
fn no_features_use_each_other() {
    let mut left = dependencies();
    while let Some(leaf) = left
        .iter()
        .find(|(_, used)| used.iter().all(|used| !left.contains_key(used)))
    {
        left.remove(&leaf.0.clone());
    }
    assert!(
        left.is_empty(),
        "these are in a cycle, or use one: {:?}",
        left.keys()
    );
}

/// Each function whose text, with that of its `.sql` files, matches `pattern`: its path and name, and its text.
fn functions_with(pattern: &str) -> Vec<(String, String)> {
    let [pattern, start, sql_file] = [pattern, r"\bfn (\w+)", r#""(src/[\w/]+\.sql)""#]
        .map(|pattern| Regex::new(pattern).unwrap());
    let mut found = vec![];
    for (file, text) in sources() {
        for (name, body) in start.captures_iter(&text).zip(start.split(&text).skip(1)) {
            let body = sql_file.replace_all(body, |file: &regex::Captures| {
                fs::read_to_string(&file[1]).unwrap()
            });
            found.extend(
                pattern
                    .is_match(&body)
                    .then(|| (format!("{file} {}", &name[1]), body.into_owned())),
            );
        }
    }
    found
}

fn names(functions: Vec<(String, String)>) -> Vec<String> {
    functions.into_iter().map(|(name, _)| name).collect()
}

#[test]
fn what_changes_a_queue_takes_its_lock() {
    let mut writes = functions_with(
        r"(UPDATE|INSERT INTO|DELETE FROM)\s+(arrivals|classes|messages|replays|rules|sends|stages)\b",
    );
    writes.retain(|(_, text)| !text.contains("db: &mut LockedQueue"));
    let that_must_not_wait_for_it = [
        "replays/store/leases.rs claim",
        "replays/store/leases.rs renew",
        "replays/store/runs.rs pause_running",
        "upkeep/key_rotation/store.rs replace",
    ];
    assert_eq!(names(writes), that_must_not_wait_for_it);
}

#[test]
fn one_statement_changes_the_state_of_a_send() {
    let mut updates = functions_with(r"UPDATE\s+sends\b");
    let sets_state = Regex::new(r"UPDATE\s+sends\b[^;]*?(SET|,)\s+state =").unwrap();
    updates.retain(|(_, text)| sets_state.is_match(text));
    assert_eq!(names(updates), ["replays/sends/store.rs write_transition"]);
}

/// None of these may show what it reads to an actor as it is.
#[test]
fn only_these_go_without_an_actors_scope() {
    let allowed = [
        "foundation/access.rs authorize",
        "foundation/access.rs decide",
        "replays/restore/detector.rs accept_change",
        "replays/restore/mod.rs after_restore",
        "replays/store/views.rs replay",
        "desk/people/role_checks.rs known_queues",
        "desk/reports/log_groups.rs read_log_groups",
        "desk/reports/log_groups.rs read_log_page",
        "observers/audit_review/evidence/writing.rs write_events",
        "observers/audit_review/reading.rs authority",
        "observers/audit_review/verifying.rs walk",
        "observers/live/mod.rs pulse",
        "observers/metrics/mod.rs of_every_queue",
        "upkeep/upgrade/mod.rs lock_queues",
    ];
    assert_eq!(names(functions_with(r"Scope::everything\(\)")), allowed);
}
