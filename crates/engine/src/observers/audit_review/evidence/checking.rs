//! Checking evidence with no database and no secret.

use std::{
    collections::BTreeMap,
    io::{self, BufRead, BufReader, Read, Seek, SeekFrom},
};

use aws_lc_rs::digest::{Context, SHA256};
use nixie_domain::{AuditAction, Flaw, Problem, count};
use serde::de::DeserializeOwned;
use zip::ZipArchive;

use super::{EVENTS, EventLine, FORMAT, MANIFEST, Manifest, OUTCOMES, OutcomeLine, SIGNATURE};
use crate::{
    Result,
    foundation::{
        audit::{Digester, Reason, flaw},
        keys::is_signed,
    },
    observers::audit_review::checkpoints::{AuditorInput, check_against, check_reaches},
};

const MAX_MANIFEST_BYTES: u64 = 1 << 20;

/// Says what the file proves. A file that is no evidence is `Invalid`, and one that was changed is a `Conflict`.
pub fn verify_evidence(file: impl Read + Seek, trust: &AuditorInput) -> Result<String, Problem> {
    let mut zip = ZipArchive::new(file).map_err(|_| {
        Problem::invalid("That is not a whole ZIP file. Evidence is checked as it was downloaded.")
    })?;
    let manifest = signed_manifest(&mut zip, trust)?;
    check_files(&mut zip, &manifest)?;
    let checkpoints = trust.checked(&[])?;
    if let Some(early) = checkpoints
        .iter()
        .find(|signed| signed.seq < manifest.after.seq)
    {
        return Err(Problem::Invalid(format!(
            "The checkpoint of event {} is from before this evidence, which follows event {}.",
            early.seq, manifest.after.seq
        )));
    }

    let changed = |flaw: Flaw| Problem::Conflict(flaw.to_string());
    let (mut link, mut shown, mut stages) = (manifest.after.clone(), 0, BTreeMap::new());
    check_against(&checkpoints, &link).map_err(changed)?;
    each_line(&mut zip, EVENTS, |line| {
        link = link.next(&match line {
            EventLine::Hidden { digest, .. } => digest,
            EventLine::Shown { fields, reason, .. } => {
                shown += 1;
                if reason
                    .as_ref()
                    .map(Reason::digest)
                    .is_some_and(|digest| digest != fields.reason_digest)
                {
                    return Err(changed(flaw(fields.seq, "had its reason changed")));
                }
                if let Some(AuditAction::Stage {
                    outcomes_digest, ..
                }) = fields.known_action()
                {
                    stages.insert(fields.seq, (outcomes_digest, Digester::new()));
                }
                fields.digest()
            }
        });
        check_against(&checkpoints, &link).map_err(changed)
    })?;
    if link != manifest.through {
        return Err(Problem::Conflict(
            "The evidence's events do not lead to the hash that was signed.".into(),
        ));
    }
    // A later checkpoint says nothing of it.
    check_reaches(&checkpoints, &link).map_err(|_| {
        Problem::Invalid(format!(
            "A checkpoint is from after this evidence, which ends at event {}.",
            link.seq
        ))
    })?;

    each_line(
        &mut zip,
        OUTCOMES,
        |OutcomeLine { seq, outcome, .. }| {
            outcome.add_to(
                &mut stages
                    .get_mut(&seq)
                    .ok_or_else(|| changed(flaw(seq, "is no stage, and has outcomes")))?
                    .1,
            );
            Ok(())
        },
    )?;
    let stage_count = stages.len() as i64;
    for (seq, (recorded, digester)) in stages {
        if hex::encode(digester.finish()) != recorded {
            return Err(changed(flaw(seq, "had its stage's outcomes changed")));
        }
    }
    check_names_are_single(zip)?;
    Ok(format!(
        "The evidence of {} is whole: {} and the outcomes of {}, as {} exported them on {}.",
        manifest.about,
        count(shown, "event"),
        count(stage_count, "stage"),
        manifest.exported_by,
        manifest.exported_at.utc()
    ))
}

fn signed_manifest(
    zip: &mut ZipArchive<impl Read + Seek>,
    trust: &AuditorInput,
) -> Result<Manifest, Problem> {
    let mut read = |name: &str| {
        let text = zip
            .by_name(name)
            .ok()
            .and_then(|file| io::read_to_string(file.take(MAX_MANIFEST_BYTES)).ok());
        text.ok_or_else(|| {
            Problem::Invalid(format!(
                "That ZIP file has no readable {name}, so it is not Nixie's evidence."
            ))
        })
    };
    let (text, signature) = (read(MANIFEST)?, read(SIGNATURE)?);
    if !trust
        .public_keys
        .iter()
        .any(|key| is_signed(&text, key, signature.trim()))
    {
        return Err(Problem::Conflict(
            "The evidence was changed, or was not signed with this key.".into(),
        ));
    }
    let manifest = serde_json::from_str(&text)
        .ok()
        .filter(|manifest: &Manifest| manifest.format == FORMAT);
    manifest.ok_or_else(|| {
        Problem::invalid("This evidence is in a newer format. Check it with a newer Nixie.")
    })
}

fn check_files(zip: &mut ZipArchive<impl Read + Seek>, manifest: &Manifest) -> Result<(), Problem> {
    if let Some(added) = zip
        .file_names()
        .find(|&name| ![MANIFEST, SIGNATURE].contains(&name) && !manifest.files.contains_key(name))
    {
        return Err(Problem::Conflict(format!(
            "The evidence has a file that was not signed: {added:?}."
        )));
    }
    for (name, signed) in &manifest.files {
        let mut digest = Hasher(Context::new(&SHA256));
        let is_read = zip
            .by_name(name)
            .is_ok_and(|mut file| io::copy(&mut file, &mut digest).is_ok());
        if !is_read || hex::encode(digest.0.finish()) != *signed {
            return Err(Problem::Conflict(format!(
                "The evidence's {name} was changed or removed."
            )));
        }
    }
    Ok(())
}

/// Of two files with one name the library shows only the last, and a person may be shown the first.
fn check_names_are_single(zip: ZipArchive<impl Read + Seek>) -> Result<(), Problem> {
    const ENTRY: &[u8] = b"PK\x01\x02";
    let (start, names, mut directory) = (zip.central_directory_start(), zip.len(), vec![]);
    let mut file = zip.into_inner();
    let read = file
        .seek(SeekFrom::Start(start))
        .and_then(|_| file.read_to_end(&mut directory));
    if read.is_err()
        || directory
            .windows(ENTRY.len())
            .filter(|&bytes| bytes == ENTRY)
            .count()
            != names
    {
        return Err(Problem::Conflict(
            "The evidence has two files with one name.".into(),
        ));
    }
    Ok(())
}

fn each_line<T: DeserializeOwned>(
    zip: &mut ZipArchive<impl Read + Seek>,
    name: &str,
    mut take: impl FnMut(T) -> Result<(), Problem>,
) -> Result<(), Problem> {
    let unreadable = || Problem::Invalid(format!("The evidence's {name} cannot be read."));
    for line in BufReader::new(zip.by_name(name).map_err(|_| unreadable())?).lines() {
        take(
            line.ok()
                .and_then(|line| serde_json::from_str(&line).ok())
                .ok_or_else(unreadable)?,
        )?;
    }
    Ok(())
}

struct Hasher(Context);

impl io::Write for Hasher {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.update(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
