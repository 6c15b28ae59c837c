//! Replaces the variable parts of URLs and file paths. Hosts, routes and the application's own
//! files stay.

use std::borrow::Cow;

use super::{
    ids,
    randomness::{is_camel_case, is_mixed_case, rare_pairs},
    replace::replace,
};

pub fn mark(text: &str) -> Cow<'_, str> {
    if !text.contains(['/', '\\', '.']) {
        return text.into();
    }
    // A file's name can have spaces, where a quote or an extension shows its end.
    let path = verbose!(
        r#"[^\s"'`“”「」«»()\[\]{},;=]* ( [/\\] [^\s"'`“”「」«»()\[\]{},;]* ( (\ [^\s"'`“”「」«»/\\:,;]+){1,2} \.DOCUMENT \b
        | [^\s"'`“”「」«»()\[\]{},;.:] ) | \.DOCUMENT \b )"#
            .replace("DOCUMENT", DOCUMENT)
            .as_str()
    );
    let spans = path.find_iter(text).map(|path| path.range());
    replace(text, spans, |path| {
        let path = path.text.split('?').next()?;
        if is_base64(path) {
            return Some("<id>".into());
        }
        Some(
            mark_data_file(path)
                .unwrap_or_else(|| mark_route(path))
                .into(),
        )
    })
}

const DOCUMENT: &str =
    "(?i-u:pdf|csv|tsv|jpe?g|png|gif|webp|heic|tiff?|xlsx?|docx?|zip|gz|mp[34]|mov|wav|parquet|avro
|tmp)";

/// Base64 with slashes looks like a path, but has no words between them.
fn is_base64(path: &str) -> bool {
    let word = verbose!(r"(^|/) [A-Z]? [a-z]{3,} ([A-Z][a-z]{2,})* (/|$)");
    path.len() >= 24
        && path
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || byte == b'/')
        && path.bytes().filter(u8::is_ascii_uppercase).count() * 5 >= path.len()
        && is_mixed_case(path)
        && !word.is_match(path)
}

/// A data file's name varies with the message, so only its bucket or first folder is kept.
fn mark_data_file(path: &str) -> Option<String> {
    let own_file = verbose!(
        r"^(\./|/)? (etc|opt|usr|var/task) / | (^|[/\\]) (config|templates?|schemas?|assets|fonts|node_modules) [/\\]"
    );
    let document = verbose!(&format!(
        r"\.{DOCUMENT}$ | ^((s3|gs)://[^/]+|/tmp|/var/(folders|tmp|spool)|/mnt)/."
    ));
    let file = verbose!(r"\.[a-z][a-z0-9]{1,5}$ | ^/(app/storage|var|srv|home)/");
    let data_folder = verbose!(
        r"(^|[/\\]) (data|uploads?|exports?|imports?|inbox|incoming|storage|media|attachments) [/\\]"
    );
    let root = verbose!(
        r"^ ( (s3|gs)://[^/]+/ | ([a-z]+://[^/]+/ | ([A-Z]:)? [/\\]+) ([^/\\<]+[/\\]+)? )"
    );
    let varies = || data_folder.is_match(path) || path.split(['/', '\\']).any(is_variable);
    let is_data =
        document.is_match(path) || !path.contains("://") && file.is_match(path) && varies();
    (is_data && !own_file.is_match(path)).then(|| {
        format!(
            "{}<value>",
            root.find(path).map_or("", |root| root.as_str())
        )
    })
}

fn mark_route(path: &str) -> String {
    let collections = verbose!(
        r"^(home|users|tenants|customers|accounts|orgs|profiles|products|skus|merchants|shops|stores|workspaces|teams
        |coupons|posts|articles|categories|tags)[/\\]$"
    );
    let action = verbose!(
        r"^(search|batch|bulk|me|new|import|export|lookup|sync|create|update|delete|list|validate|verify)[/\\]?$"
    );
    let file = verbose!(r"\.[a-z]{2,5}$");
    let host_end = path.find("://").map_or(0, |scheme| {
        path[scheme + 3..]
            .find('/')
            .map_or(path.len(), |slash| scheme + 3 + slash)
    });
    // Whatever follows a date in a path is content, and not a route.
    let date = verbose!(r"/ 20[0-9]{2} / [01][0-9] / ([0-3][0-9]/)?");
    if let Some(date) = date.find_at(path, host_end) {
        return mark_route(&path[..date.start()]) + "/<time>/<value>";
    }
    let mut marked = String::from(&path[..host_end]);
    let is_deep = path.matches('/').count() > 1;
    let (mut previous, mut has_varied) = ("", false);
    for step in path[host_end..].split_inclusive(['/', '\\']) {
        let name = step.trim_end_matches(['/', '\\']);
        // What comes before the first slash may be a host, or no path at all, as in `HTTP/1.1`.
        let is_step = !previous.is_empty() && !previous.ends_with("HTTP/") && !name.contains(':');

        if is_step
            && (is_variable(name)
                || is_deep && is_short_id(name)
                || collections.is_match(previous) && !action.is_match(step)
                || has_varied && file.is_match(step) && !step.ends_with(".fifo"))
        {
            marked.extend(["<id>", &step[name.len()..]]);
            has_varied = true;
        } else {
            marked.push_str(step);
        }
        previous = step;
    }
    marked
}

fn is_variable(step: &str) -> bool {
    step.contains(['%', '<']) || ids::words(step).any(|word| ids::mark(&step[word]).is_some())
}

/// A route's fixed segments are plain words, so it takes less evidence to call one an id here than
/// in a sentence.
fn is_short_id(step: &str) -> bool {
    let is_capitals = step.len() > 1 && step.bytes().all(|byte| byte.is_ascii_uppercase());
    is_capitals
        || step.bytes().all(|byte| byte.is_ascii_alphabetic())
            && if is_mixed_case(step) {
                !is_camel_case(step)
            } else {
                step.len() > 5 && rare_pairs(step) > 1
            }
}
