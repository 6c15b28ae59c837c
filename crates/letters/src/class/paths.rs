//! The variable parts of URLs and file paths. Hosts, routes and the application's own files stay.

use std::borrow::Cow;

use super::{ids, pattern, rewrite::replace};

pub fn mark(text: &str) -> Cow<'_, str> {
    if !text.contains(['/', '\\', '.']) {
        return text.into();
    }
    let path = pattern!(
        r#"[^\s"'`()\[\]{},;=]* ( [/\\] [^\s"'`()\[\]{},;]* [^\s"'`()\[\]{},;.:]
        | \.(?i-u: pdf|csv|jpe?g|png|gif|webp|heic|xlsx?|docx?|zip|mp[34]) \b )"#
    );
    let spans = path.find_iter(text).map(|path| path.range());
    replace(text, spans, |path| Some(mark_path(path.text).into()))
}

fn mark_path(path: &str) -> String {
    let path = path.split('?').next().unwrap_or(path);
    let own_file = pattern!(r"^(\./|/)? (etc|opt|usr|var/task|config|templates?|schemas?) /");
    let document = pattern!(
        r"(?i-u) \. (pdf|csv|tsv|jpe?g|png|gif|webp|heic|tiff?|xlsx?|docx?|zip|gz|mp[34]|mov|wav|parquet|avro|tmp) $"
    );
    let root = pattern!(
        r"^ ( (s3|gs)://[^/]+/ | /tmp/ | /var/folders/ | ([a-z]+://[^/]+ | [A-Z]:)? [/\\]? ([^/\\]+[/\\])? )"
    );
    let is_store = ["s3://", "gs://", "/tmp/", "/var/folders/"]
        .iter()
        .any(|store| path.starts_with(store));
    if is_store || document.is_match(path) && !own_file.is_match(path) {
        let root = root.find(path).map_or("", |root| root.as_str());
        return format!("{root}<value>");
    }

    let owners =
        pattern!(r"^(home|users|tenants|customers|accounts|orgs|profiles|products|skus)[/\\]$");
    let action = pattern!(r"^(search|batch|bulk|me|new|import|export|lookup|sync)[/\\]?$");
    let file = pattern!(r"\.[a-z]{2,5}$");
    let host_end = path.find("://").map_or(0, |scheme| {
        path[scheme + 3..]
            .find('/')
            .map_or(path.len(), |slash| scheme + 3 + slash)
    });
    let mut marked = String::from(&path[..host_end]);
    let (mut previous, mut has_varied) = ("", false);
    for step in path[host_end..].split_inclusive(['/', '\\']) {
        let name = step.trim_end_matches(['/', '\\']);
        let is_variable = !name.contains(':')
            && (name.contains(['%', '<'])
                || ids::words(name).any(|word| ids::mark(&name[word]).is_some())
                || owners.is_match(previous) && !action.is_match(step)
                || has_varied && file.is_match(step));
        // What comes before the first slash may be a host, or no path at all, as in `HTTP/1.1`.
        if is_variable && !previous.is_empty() && !previous.ends_with("HTTP/") {
            marked.extend(["<id>", &step[name.len()..]]);
            has_varied = true;
        } else {
            marked.push_str(step);
        }
        previous = step;
    }
    marked
}
