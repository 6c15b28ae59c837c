//! The browser's entry point. It is empty on every other target.
#![cfg(target_arch = "wasm32")]

use nixie_islands as _;

#[wasm_bindgen::prelude::wasm_bindgen]
pub fn hydrate() {
    console_error_panic_hook::set_once();
    leptos::mount::hydrate_islands();
}
