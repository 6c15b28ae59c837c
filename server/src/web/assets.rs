//! The files that `build.rs` made. Their folder is named by their hash, so browsers keep them for good.

use axum::{
    Router,
    http::{HeaderMap, header},
    response::{IntoResponse, Response},
    routing::get,
};

pub const FOLDER: &str = env!("NIXIE_ASSETS");
pub const HAS_WASM: bool = !WASM.plain.is_empty();

#[derive(Clone, Copy)]
struct Asset {
    plain: &'static [u8],
    /// By encoding, best first. An empty one was not made.
    compressed: &'static [(&'static str, &'static [u8])],
}

macro_rules! built {
    ($name:literal) => {
        Asset {
            plain: built!($name, ""),
            compressed: &[("br", built!($name, ".br")), ("gzip", built!($name, ".gz"))],
        }
    };
    ($name:literal, $ending:literal) => {
        include_bytes!(concat!(env!("OUT_DIR"), "/", $name, $ending))
    };
}

const WASM: Asset = built!("nixie_bg.wasm");

pub fn routes() -> Router {
    let as_is = |plain: &'static [u8]| Asset {
        plain,
        compressed: &[],
    };
    let files = [
        ("nixie.css", "text/css; charset=utf-8", built!("nixie.css")),
        ("nixie.js", "text/javascript", built!("nixie.js")),
        // Leptos asks for the second name unless LEPTOS_OUTPUT_NAME was set, which `cargo install` does not do.
        ("nixie.wasm", "application/wasm", WASM),
        ("nixie_bg.wasm", "application/wasm", WASM),
        (
            "icon.svg",
            "image/svg+xml",
            as_is(include_bytes!("../../../style/icon.svg")),
        ),
        (
            "inter.woff2",
            "font/woff2",
            as_is(include_bytes!("../../../style/inter.woff2")),
        ),
    ];
    files
        .into_iter()
        .fold(Router::new(), |router, (name, media_type, asset)| {
            router.route(
                &format!("/{FOLDER}/{name}"),
                get(async move |asked: HeaderMap| serve(asset, media_type, &asked)),
            )
        })
}

fn serve(asset: Asset, media_type: &'static str, asked: &HeaderMap) -> Response {
    let accepted = asked
        .get(header::ACCEPT_ENCODING)
        .and_then(|value| value.to_str().ok())
        .unwrap_or_default();
    let accepts = |encoding: &str| {
        let mut offers = accepted
            .split(',')
            .map(|offer| offer.split_once(";q=").unwrap_or((offer, "1")));
        offers.any(|(name, weight)| name.trim() == encoding && weight.trim().parse() != Ok(0.0))
    };
    let compressed = asset
        .compressed
        .iter()
        .find(|(encoding, bytes)| !bytes.is_empty() && accepts(encoding));
    let headers = [
        (header::CONTENT_TYPE, media_type),
        (header::CACHE_CONTROL, "public, max-age=31536000, immutable"),
        (header::VARY, "accept-encoding"),
    ];
    let encoding = compressed.map(|&(encoding, _)| [(header::CONTENT_ENCODING, encoding)]);
    (
        headers,
        encoding,
        compressed.map_or(asset.plain, |&(_, bytes)| bytes),
    )
        .into_response()
}
