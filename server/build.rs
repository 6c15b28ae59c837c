//! Builds what the browser loads, so that the binary needs no other file and `cargo install` no other tool.

use std::{
    env, fs,
    hash::{DefaultHasher, Hash, Hasher},
    io::Read,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};
use wasm_bindgen_cli_support::Bindgen;

const TARGET: &str = "wasm32-unknown-unknown";
const STYLES: [&str; 9] = [
    "tokens", "base", "frame", "controls", "content", "lists", "code", "charts", "exports",
];

fn main() -> Result<()> {
    for input in [
        "islands",
        "crates/domain",
        "crates/hydrate",
        "style",
        "Cargo.lock",
    ] {
        println!("cargo::rerun-if-changed=../{input}");
    }
    println!("cargo::rerun-if-env-changed=NIXIE_WASM");
    let out = PathBuf::from(env::var("OUT_DIR")?);

    let styles = STYLES
        .iter()
        .map(|name| fs::read_to_string(format!("../style/{name}.css")));
    fs::write(
        out.join("nixie.css"),
        styles.collect::<Result<String, _>>()?,
    )?;

    // Checks and lints go without the wasm. Pages then work as plain forms.
    let release = env::var("PROFILE")? == "release";
    let has_wasm = release || env::var_os("NIXIE_WASM").is_some();
    println!(
        "cargo::rustc-env=NIXIE_HAS_WASM={}",
        if has_wasm { "yes" } else { "" }
    );
    if has_wasm {
        let wasm = compile(&out, release)?;
        Bindgen::new()
            .input_path(wasm)
            .out_name("nixie")
            .web(true)?
            .remove_name_section(release)
            .generate(&out)?;
    } else {
        fs::write(out.join("nixie.js"), "")?;
        fs::write(out.join("nixie_bg.wasm"), "")?;
    }

    let mut hasher = DefaultHasher::new();
    for asset in ["nixie.css", "nixie.js", "nixie_bg.wasm"] {
        let bytes = fs::read(out.join(asset))?;
        bytes.hash(&mut hasher);
        // A debug wasm is many times larger, and would hold up every build.
        if !asset.ends_with(".wasm") || env::var_os("CARGO_CFG_DEBUG_ASSERTIONS").is_none() {
            let mut compressed = vec![];
            brotli::CompressorReader::new(&bytes[..], 4096, 11, 22).read_to_end(&mut compressed)?;
            fs::write(out.join(asset), compressed)?;
        }
    }
    for asset in ["icon.svg", "inter.woff2"] {
        let bytes = fs::read(format!("../style/{asset}"))?;
        bytes.hash(&mut hasher);
        fs::write(out.join(asset), bytes)?;
    }
    println!(
        "cargo::rustc-env=NIXIE_ASSETS=assets/{:016x}",
        hasher.finish()
    );
    Ok(())
}

fn compile(out: &Path, release: bool) -> Result<PathBuf> {
    // Cargo holds a lock on its own target folder, so the inner build needs another.
    let target_dir = out
        .ancestors()
        .nth(3)
        .context("OUT_DIR is not inside a target folder")?
        .join("wasm");
    let (profile, folder) = if release {
        ("wasm-release", "wasm-release")
    } else {
        ("dev", "debug")
    };
    // Both sides must agree on this, or their pages differ. The server's other flags are not for wasm.
    let flags = if env::var_os("CARGO_CFG_ERASE_COMPONENTS").is_some() {
        "--cfg=erase_components"
    } else {
        ""
    };
    let status = Command::new(env::var("CARGO")?)
        .args([
            "build",
            "--locked",
            "--package",
            "nixie-hydrate",
            "--target",
            TARGET,
            "--profile",
            profile,
            "--target-dir",
        ])
        .arg(&target_dir)
        .env("CARGO_ENCODED_RUSTFLAGS", flags)
        .env_remove("RUSTC_WORKSPACE_WRAPPER")
        .status()?;
    ensure!(
        status.success(),
        "the wasm did not build; if its target is missing, run `rustup target add {TARGET}`"
    );
    Ok(target_dir
        .join(TARGET)
        .join(folder)
        .join("nixie_hydrate.wasm"))
}
