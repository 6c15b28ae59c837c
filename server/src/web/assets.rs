//! The files that `build.rs` made. Their folder is named by their hash, so browsers keep them for good.

use axum::Router;
use memory_serve::{Asset, CacheControl, MemoryServe};

pub const FOLDER: &str = env!("NIXIE_ASSETS");
pub const HAS_WASM: bool = !env!("NIXIE_HAS_WASM").is_empty();

macro_rules! asset {
    ($name:literal, $content_type:literal, brotli: $is_compressed:expr) => {
        Asset {
            route: concat!("/", $name),
            path: $name,
            etag: FOLDER,
            content_type: $content_type,
            bytes: Some(include_bytes!(concat!(env!("OUT_DIR"), "/", $name))),
            is_compressed: $is_compressed,
            should_compress: $is_compressed,
        }
    };
}

static ASSETS: [Asset; 5] = [
    asset!("nixie.css", "text/css; charset=utf-8", brotli: true),
    asset!("nixie.js", "text/javascript", brotli: true),
    asset!("nixie_bg.wasm", "application/wasm", brotli: !cfg!(debug_assertions)),
    asset!("icon.svg", "image/svg+xml", brotli: false),
    asset!("inter.woff2", "font/woff2", brotli: false),
];

pub fn routes() -> Router {
    let files = MemoryServe::new(&ASSETS)
        .index_file(None)
        .enable_brotli(true)
        .enable_gzip(true)
        .cache_control(CacheControl::Custom("public, max-age=31536000, immutable"))
        // Leptos asks for the second name unless LEPTOS_OUTPUT_NAME was set, which `cargo install` does not do.
        .add_alias("/nixie.wasm", "/nixie_bg.wasm");
    Router::new().nest(&format!("/{FOLDER}"), files.into_router())
}
