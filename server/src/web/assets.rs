//! The files that `build.rs` made. Their folder is named by their hash, so browsers keep them for good.

use axum::{Router, http::header, routing::get};

pub const FOLDER: &str = env!("NIXIE_ASSETS");
pub const WASM: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/nixie_bg.wasm"));
const SCRIPT: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/nixie.js"));
const STYLE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/nixie.css"));
const ICON: &[u8] = include_bytes!("../../../style/icon.svg");

pub fn routes() -> Router {
    let files = [
        ("nixie.css", "text/css; charset=utf-8", STYLE),
        ("nixie.js", "text/javascript", SCRIPT),
        // Leptos asks for the second name unless LEPTOS_OUTPUT_NAME was set, which `cargo install` does not do.
        ("nixie.wasm", "application/wasm", WASM),
        ("nixie_bg.wasm", "application/wasm", WASM),
        ("icon.svg", "image/svg+xml", ICON),
    ];
    files
        .into_iter()
        .fold(Router::new(), |router, (name, media_type, bytes)| {
            let headers = [
                (header::CONTENT_TYPE, media_type),
                (header::CACHE_CONTROL, "public, max-age=31536000, immutable"),
            ];
            router.route(&format!("/{FOLDER}/{name}"), get((headers, bytes)))
        })
}
