//! A queue's `protobuf` table.

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

use nixie_engine::ProtobufType;
use nixie_letters::Schema;
use serde::Deserialize;
use toml::Spanned;

use super::{ConfigError, require};

const MAX_BYTES: usize = 8 << 20;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ProtobufTable {
    descriptor_set: Spanned<String>,
    message: Spanned<String>,
}

impl ProtobufTable {
    /// `config` is the config file's own path.
    pub fn load(self, config: &Path) -> Result<ProtobufType, ConfigError> {
        let (file, message) = (self.descriptor_set, self.message);
        let path = config.with_file_name("").join(file.get_ref());
        let bytes = read_start(&path).map_err(|cause| {
            let why = format!("cannot read the descriptor set {} ({cause}); its path counts from this file's folder", path.display());
            ConfigError(file.span(), why)
        })?;
        require(
            bytes.len() <= MAX_BYTES,
            &file,
            "a descriptor set is at most 8 MiB; make one of only this message's file and its imports",
        )?;
        // Protobuf's own tools write a full name with a leading dot, too.
        let name = message.get_ref().trim_start_matches('.');
        Schema::new(&bytes, name).map_err(|why| {
            let how = "`descriptor_set` is what `protoc --include_imports --descriptor_set_out` writes, and `message` is a full name, such as \"shop.Order\".";
            ConfigError(message.span(), format!("{why} {how}"))
        })?;
        Ok(ProtobufType {
            file: file.into_inner(),
            descriptor_set: bytes.into(),
            message: name.into(),
        })
    }
}

/// Up to one byte past the limit.
fn read_start(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = vec![];
    let mut start = File::open(path)?.take(MAX_BYTES as u64 + 1);
    start.read_to_end(&mut bytes)?;
    Ok(bytes)
}
