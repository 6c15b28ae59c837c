//! A ZIP file that is handed on as it is written.

use std::{
    io::{self, Write},
    sync::{Arc, Mutex},
};

use nixie_domain::Problem;
use tokio::sync::mpsc::Sender;
use zip::{
    ZipWriter,
    write::{SimpleFileOptions, StreamWriter},
};

use crate::Result;

const IN_MEMORY: &str = "memory can be written";

pub struct Archive {
    zip: Option<ZipWriter<StreamWriter<Buffer>>>,
    buffer: Buffer,
    sender: Sender<Vec<u8>>,
}

#[derive(Clone, Default)]
struct Buffer(Arc<Mutex<Vec<u8>>>);

impl Write for Buffer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().expect(IN_MEMORY).write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Archive {
    pub fn new(sender: Sender<Vec<u8>>) -> Self {
        let buffer = Buffer::default();
        Self {
            zip: Some(ZipWriter::new_stream(buffer.clone())),
            buffer,
            sender,
        }
    }

    pub fn begin(&mut self, name: &str) {
        self.zip()
            .start_file(name, SimpleFileOptions::default().large_file(true))
            .expect(IN_MEMORY);
    }

    pub async fn write(&mut self, text: &str) -> Result<()> {
        self.zip().write_all(text.as_bytes()).expect(IN_MEMORY);
        self.hand_on().await
    }

    pub async fn finish(&mut self) -> Result<()> {
        self.zip
            .take()
            .map(ZipWriter::finish)
            .transpose()
            .expect(IN_MEMORY);
        self.hand_on().await
    }

    fn zip(&mut self) -> &mut ZipWriter<StreamWriter<Buffer>> {
        self.zip.as_mut().expect("nothing is written after the end")
    }

    async fn hand_on(&mut self) -> Result<()> {
        let bytes = std::mem::take(&mut *self.buffer.0.lock().expect(IN_MEMORY));
        Ok(self
            .sender
            .send(bytes)
            .await
            .map_err(|_| Problem::Unavailable("The download was given up.".into()))?)
    }
}
