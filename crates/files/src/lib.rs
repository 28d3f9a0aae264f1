//! Writes a user's file whole or not at all.
//!
//! A symbolic link stays, and the file that it leads to is replaced. That file keeps its mode. On
//! Linux the new file has no name until it is whole, so a kill leaves nothing behind.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

pub use atomic_write_file::AtomicWriteFile as Draft;

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

/// The one name of the file that `path` leads to. The file need not exist yet, but its folder must.
pub fn resolve(path: &Path) -> io::Result<PathBuf> {
    let mut path = Path::new(".").join(path);
    for _ in 0..MAX_LINKS {
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else {
            return Err(io::ErrorKind::IsADirectory.into());
        };
        if !path.is_symlink() {
            return Ok(dunce::canonicalize(folder)?.join(name));
        }
        path = folder.join(fs::read_link(&path)?);
    }
    Err(io::Error::other("its links go round in a circle"))
}

/// Starts a file that takes the place of `path` when it is committed, and vanishes if it is not.
pub fn draft(path: &Path) -> io::Result<Draft> {
    // A rename would put a plain file in the place of a device or a pipe.
    if fs::metadata(path).is_ok_and(|found| !found.is_file()) {
        return Err(io::Error::other("it is not a plain file"));
    }
    Draft::open(resolve(path)?)
}

pub fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = draft(path)?;
    file.write_all(bytes)?;
    file.commit()
}

#[test]
fn a_file_is_replaced_only_by_a_whole_one() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("file");
    write(&path, b"first").unwrap();
    write(&path, b"second").unwrap();
    draft(&path).unwrap().write_all(b"half").unwrap();
    assert_eq!(fs::read(&path).unwrap(), b"second");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    #[test]
    fn links_and_the_mode_are_kept() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name: &str| folder.path().join(name);
        fs::create_dir(path("store")).unwrap();
        symlink("store/near", path("far")).unwrap();
        symlink("file", path("store/near")).unwrap();
        write(&path("far"), b"first").unwrap();
        fs::set_permissions(path("store/file"), PermissionsExt::from_mode(0o600)).unwrap();
        write(&path("far"), b"second").unwrap();

        assert!(path("far").is_symlink() && path("store/near").is_symlink());
        assert_eq!(fs::read(path("store/file")).unwrap(), b"second");
        let mode = fs::metadata(path("far")).unwrap().permissions().mode();
        assert_eq!(mode & 0o777, 0o600);
    }

    #[test]
    fn a_pipe_and_a_circle_of_links_are_refused() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name: &str| folder.path().join(name);
        let mut make_pipe = std::process::Command::new("mkfifo");
        assert!(make_pipe.arg(path("pipe")).status().unwrap().success());
        symlink("circle", path("circle")).unwrap();
        for (name, cause) in [("pipe", "not a plain file"), ("circle", "in a circle")] {
            let error = write(&path(name), b"").unwrap_err();
            assert!(error.to_string().contains(cause), "{error}");
        }
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn a_half_written_file_has_no_name() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("file");
        write(&path, b"good").unwrap();
        let mut file = draft(&path).unwrap();
        file.write_all(b"half").unwrap();
        // As after a kill, no destructor runs.
        std::mem::forget(file);
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
        assert_eq!(fs::read(path).unwrap(), b"good");
    }
}
