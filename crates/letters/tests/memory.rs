//! The limits on decoding, under a cap on memory. The cap needs an allocator, and so a binary, of its own.

use std::{
    alloc::{GlobalAlloc, Layout, System},
    io::Write,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use flate2::{Compression, write::GzEncoder};
use nixie_letters::{Letter, Pointers, original, read};
use serde_json::json;

const MIB: usize = 1 << 20;
const CAP: usize = 96 * MIB;

/// Refuses to go past `CAP`, which aborts the test.
struct Capped(AtomicUsize);

#[global_allocator]
static ALLOCATOR: Capped = Capped(AtomicUsize::new(0));

#[expect(
    unsafe_code,
    reason = "it only counts, and passes each call on unchanged"
)]
unsafe impl GlobalAlloc for Capped {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if self.0.fetch_add(layout.size(), Relaxed) + layout.size() > CAP {
            self.0.fetch_sub(layout.size(), Relaxed);
            return std::ptr::null_mut();
        }
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        self.0.fetch_sub(layout.size(), Relaxed);
        unsafe { System.dealloc(pointer, layout) }
    }
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// One test, so that the cases do not share the cap.
#[test]
fn a_letter_past_a_limit_is_classed_and_replayable_within_the_cap() {
    // Gzip files can be joined, and inflate to their contents in a row.
    let mebibyte = gzip(&vec![b' '; MIB]);
    let bomb = BASE64_STANDARD.encode(mebibyte.repeat(700));
    let event =
        |data| format!(r#"{{"specversion":"1.0","id":"1","source":"s","type":"t","data":{data}}}"#);
    // Each of these events holds the next, and so all of the padding.
    let nested = (0..5).fold("[|]".to_owned(), |inner, _| event(inner));
    let (start, end) = nested.split_once('|').unwrap();
    let padded = [
        gzip(start.as_bytes()),
        mebibyte.repeat(10),
        gzip(end.as_bytes()),
    ]
    .concat();
    let assignments = gzip("pwd=abc\n".repeat(MIB / 8).as_bytes()).repeat(15);
    let members = gzip(r#"{"pwd":1},"#.repeat(MIB / 10).as_bytes()).repeat(15);
    for (body, limit) in [
        (BASE64_STANDARD.encode(assignments), "50,000 secrets"),
        (
            BASE64_STANDARD.encode([gzip(b"["), members, gzip(b"1]")].concat()),
            "50,000 secrets",
        ),
        (BASE64_STANDARD.encode(padded), "48 MiB"),
        (
            json!({ "Type": "Notification", "TopicArn": "t", "Message": bomb }).to_string(),
            "16 MiB",
        ),
        (
            BASE64_STANDARD.encode(gzip(&mebibyte.repeat(2000))),
            "16 MiB",
        ),
        ("[".repeat(MIB / 2) + &"]".repeat(MIB / 2), "128 levels"),
        (
            (0..100).fold("1".to_owned(), |inner, _| event(inner)),
            "8 wrappers",
        ),
    ] {
        assert!(body.len() <= MIB);
        let letter = Letter {
            body,
            ..Letter::default()
        };
        let title = read(&letter, &Pointers::default()).title;
        assert!(title.contains(limit), "{title}");
        assert!(original(&letter) == Some(letter));
    }
}
