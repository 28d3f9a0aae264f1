//! The crates that the runtime depends on, as part of the archive for a class with no network.
//!
//! They are the start of a `.tar.gz`, and the toolchain's own `.tar.gz` follows them. Two gzip streams
//! in a row are one, so the whole is still an ordinary archive.

use std::fs::{self, File};
use std::io::{self, Write};
use std::mem::ManuallyDrop;
use std::path::Path;

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use warplab_runtime::{Error, Result};

use crate::files::{self, cannot};
use crate::host_code::HostCode;
use crate::{cache, cargo, libraries};

/// Writes the start of an archive. It downloads the crates that Cargo does not have yet.
pub fn pack_crates(archive: impl Write) -> Result {
    let (_lock, cargo) = HostCode::open()?.take()?;
    let (cache, installed) = (cache::folder()?, libraries::vendored()?);
    let scratch = tempfile::tempdir_in(&cache).map_err(|error| cannot("write", &cache, error))?;
    let mut crates = &*installed;
    if !installed.is_dir() {
        crates = scratch.path();
        let mut command = cargo.command();
        command.args(["vendor", "--quiet", "--respect-source-config"]);
        command.arg(crates);
        if let Some(ended) = cargo::run(command, None)?.filter(|ended| !ended.succeeded) {
            return Err(Error::Unavailable(format!(
                "Cargo cannot fetch the crates that host code needs:\n{}\nhelp: packing needs a network",
                ended.printed.trim()
            )));
        }
    }
    write_start(archive, &files::name(&installed), crates)
        .map_err(|error| Error::Unavailable(format!("cannot write the archive: {error}")))
}

fn write_start(archive: impl Write, name: &str, folder: &Path) -> io::Result<()> {
    let mut gzip = GzEncoder::new(archive, Compression::fast());
    // Dropping it would mark the end of the archive.
    let mut tar = ManuallyDrop::new(tar::Builder::new(&mut gzip));
    tar.append_dir_all(name, folder)?;
    gzip.finish().map(drop)
}

/// Installs the crates in an archive. Gives `false` if it has none for this version of warplab.
pub fn unpack_crates(archive: &Path) -> Result<bool> {
    let (cache, installed) = (cache::folder()?, libraries::vendored()?);
    let _lock = cache::lock(&cache)?;
    if installed.is_dir() {
        return Ok(true);
    }
    read_start(archive, &cache, &files::name(&installed)).map_err(|error| {
        let cause = format!("{error}\nhelp: check the free space, and copy the file again");
        cannot("unpack", archive, cause)
    })
}

fn read_start(archive: &Path, parent: &Path, name: &str) -> io::Result<bool> {
    let scratch = tempfile::tempdir_in(parent)?;
    let mut tar = tar::Archive::new(GzDecoder::new(File::open(archive)?));
    for entry in tar.entries()? {
        let mut entry = entry?;
        if !entry.path()?.starts_with(name) {
            break;
        }
        entry.unpack_in(scratch.path())?;
    }
    let unpacked = scratch.path().join(name);
    if !unpacked.is_dir() {
        return Ok(false);
    }
    fs::rename(unpacked, parent.join(name)).map(|()| true)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_crates_and_what_follows_them_are_one_archive() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name: &str| folder.path().join(name);
        files::write(&path("given/serde/lib.rs"), "text").unwrap();
        let archive = File::create(path("class.tar.gz")).unwrap();
        write_start(&archive, "crates-1", &path("given")).unwrap();
        let mut rest = tar::Builder::new(GzEncoder::new(&archive, Compression::fast()));
        rest.append_dir_all("toolchain", path("given")).unwrap();
        drop(rest);

        let read = |name| read_start(&path("class.tar.gz"), folder.path(), name).unwrap();
        assert!(!read("crates-2") && read("crates-1"));
        assert_eq!(files::read(&path("crates-1/serde/lib.rs")).unwrap(), "text");
        let whole = flate2::read::MultiGzDecoder::new(File::open(path("class.tar.gz")).unwrap());
        tar::Archive::new(whole).unpack(path("whole")).unwrap();
        assert!(path("whole/toolchain/serde/lib.rs").is_file());
    }
}
