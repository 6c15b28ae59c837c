//! A note's Markdown. HTML in it stays text, nothing is loaded, and a link cannot run.

use leptos::prelude::*;
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd, html};

/// Deeper quotes and lists would leave no room for their text.
const MAX_DEPTH: usize = 16;

pub fn markdown(text: &str) -> AnyView {
    match to_html(text) {
        Some(html) => view! { <div class="prose" inner_html=html></div> }.into_any(),
        None => view! { <p class="words">{text.to_owned()}</p> }.into_any(),
    }
}

/// None if it is nested too deeply.
fn to_html(text: &str) -> Option<String> {
    let (mut events, mut open_links, mut depth) = (vec![], vec![], 0);
    for event in Parser::new_ext(text, Options::ENABLE_STRIKETHROUGH) {
        depth = depth + usize::from(matches!(event, Event::Start(_)))
            - usize::from(matches!(event, Event::End(_)));
        if depth > MAX_DEPTH {
            return None;
        }
        events.push(match event {
            Event::Html(text) | Event::InlineHtml(text) => Event::Text(text),
            Event::SoftBreak => Event::HardBreak,
            Event::Start(Tag::HtmlBlock) => Event::Start(Tag::Paragraph),
            Event::End(TagEnd::HtmlBlock) => Event::End(TagEnd::Paragraph),
            Event::Start(Tag::CodeBlock(_)) => {
                Event::Start(Tag::CodeBlock(CodeBlockKind::Indented))
            }
            // A real heading would break the page's own outline.
            Event::Start(Tag::Heading { .. }) => Event::Html("<p><strong>".into()),
            Event::End(TagEnd::Heading(_)) => Event::Html("</strong></p>".into()),
            Event::Start(
                Tag::Link {
                    link_type,
                    dest_url,
                    title,
                    id,
                }
                | Tag::Image {
                    link_type,
                    dest_url,
                    title,
                    id,
                },
            ) => {
                let is_safe =
                    link_type == pulldown_cmark::LinkType::Email || can_be_followed(&dest_url);
                open_links.push(if is_safe {
                    Event::End(TagEnd::Link)
                } else {
                    Event::Text(format!(" ({dest_url})").into())
                });
                if !is_safe {
                    continue;
                }
                Event::Start(Tag::Link {
                    link_type,
                    dest_url,
                    title,
                    id,
                })
            }
            Event::End(TagEnd::Link | TagEnd::Image) => open_links.pop()?,
            other => other,
        });
    }
    let mut page = String::new();
    html::push_html(&mut page, events.into_iter());
    Some(page)
}

fn can_be_followed(address: &str) -> bool {
    let address = address.to_ascii_lowercase();
    ["https://", "http://", "mailto:", "/"]
        .iter()
        .any(|start| address.starts_with(start))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_markdown_becomes_markup() {
        for (typed, shown) in [
            (
                "**Told** the `customer`\nagain",
                "<p><strong>Told</strong> the <code>customer</code><br />\nagain</p>",
            ),
            (
                "<script>alert(1)</script>",
                "<p>&lt;script&gt;alert(1)&lt;/script&gt;</p>",
            ),
            (
                "a <img src=x onerror=y>",
                "<p>a &lt;img src=x onerror=y&gt;</p>",
            ),
            ("[a](JavaScript:run)", "<p>a (JavaScript:run)</p>"),
            (
                "![a](https://example.com/p.png)",
                r#"<p><a href="https://example.com/p.png">a</a></p>"#,
            ),
            ("# Cause", "<p><strong>Cause</strong></p>"),
        ] {
            assert_eq!(to_html(typed).unwrap().trim(), shown);
        }
        assert_eq!(to_html(&">".repeat(60_000)), None);
    }
}
