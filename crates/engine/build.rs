fn main() {
    println!("cargo::rerun-if-changed=../../migrations");
    println!("cargo::rerun-if-env-changed=NIXIE_PREPARE");
    // Whoever builds Nixie may have DATABASE_URL set for running it. Only `./dev sqlx` means it.
    if std::env::var_os("NIXIE_PREPARE").is_none() {
        println!("cargo::rustc-env=SQLX_OFFLINE=true");
    }
}
