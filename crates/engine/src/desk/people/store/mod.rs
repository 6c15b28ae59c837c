pub mod attempts;
pub mod sessions;
pub mod tokens;
