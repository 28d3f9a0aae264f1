//! Where the toolchain lives.

use crate::error::{Error, Result};
use crate::{files, recipe, setup};
use std::env;
use std::path::PathBuf;

/// warplab's folder in the user's cache.
pub(crate) struct Home(pub PathBuf);

impl Home {
    pub fn find() -> Result<Self> {
        let variable = |name| {
            env::var_os(name)
                .filter(|value| !value.is_empty())
                .map(PathBuf::from)
        };
        let cache = || variable("XDG_CACHE_HOME").or_else(|| Some(env::home_dir()?.join(".cache")));
        let folder = variable("WARPLAB_HOME").or_else(|| Some(cache()?.join("warplab")));
        let folder = folder.ok_or_else(|| {
            Error::Environment("there is no home folder\nhelp: set WARPLAB_HOME to a folder".into())
        })?;
        Ok(Self(files::absolute(&folder)?))
    }

    /// This version of the toolchain. The folder appears whole, and never changes.
    pub fn toolchain(&self) -> PathBuf {
        self.0.join(format!("toolchain-{}", recipe::hash()))
    }

    /// The toolchain's folder, if it is installed.
    pub fn installed(&self) -> Result<PathBuf> {
        let folder = self.toolchain();
        if folder.is_dir() {
            return Ok(folder);
        }
        setup::check_system()?;
        Err(Error::NotInstalled(self.0.clone()))
    }

    /// What compiling leaves behind, to be quick the next time.
    pub fn builds(&self) -> PathBuf {
        self.0.join(format!("builds-{}", recipe::hash()))
    }

    /// The stages of the set-up.
    pub fn work(&self) -> PathBuf {
        self.0.join("work")
    }
}

/// Whether kernels can be compiled here.
#[derive(Debug, Clone)]
pub struct Status {
    /// Whether the toolchain is installed.
    pub installed: bool,
    /// Where it is, or would be. Its `bin/` also holds `ptxas`.
    pub folder: PathBuf,
    /// What [`setup`](crate::setup) would lack, a sentence each. Empty once it is installed.
    pub missing: Vec<String>,
}

/// Looks for the toolchain, and changes nothing.
pub fn status() -> Result<Status> {
    let home = Home::find()?;
    let folder = home.toolchain();
    let installed = folder.is_dir();
    let missing = if installed {
        Vec::new()
    } else {
        setup::missing(&home, None)
    };
    Ok(Status {
        installed,
        folder,
        missing,
    })
}
