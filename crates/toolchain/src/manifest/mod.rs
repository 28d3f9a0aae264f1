//! A kernel crate and the packages that it depends on by path.

mod read;

use crate::files::Hash;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use toml::{Table, Value};

/// A package on the user's disk.
pub struct Package {
    pub name: String,
    pub folder: PathBuf,
    /// Names no folder: a path dependency's `path` is that package's name.
    pub manifest: Table,
}

impl Package {
    pub fn library_file(&self) -> PathBuf {
        self.folder
            .join(self.manifest["lib"]["path"].as_str().unwrap_or_default())
    }

    /// Whether its files are not the user's own, although they lie in the project.
    pub fn is_library(&self) -> bool {
        self.name == "warplab-device"
    }
}

/// A kernel crate, first, and all that it depends on by path.
pub struct Graph {
    pub packages: Vec<Package>,
    /// Every manifest that was read.
    pub manifests: Vec<PathBuf>,
}

impl Graph {
    /// Covers all that the manifests say about the build, and not where the packages lie.
    pub fn hash(&self) -> Hash {
        let mut hash = Hash::default();
        self.packages
            .iter()
            .for_each(|package| add_table(&mut hash, &package.manifest));
        hash
    }

    /// The package that a file belongs to. One outside them all counts as the kernel crate's.
    pub fn owner(&self, file: &Path) -> &Package {
        let around = self
            .packages
            .iter()
            .filter(|package| file.starts_with(&package.folder));
        around
            .max_by_key(|package| package.folder.iter().count())
            .unwrap_or(&self.packages[0])
    }

    /// Whether a finding may point into this file.
    pub fn is_users_source(&self, file: &Path) -> bool {
        !self.owner(file).is_library() && file.extension().is_some_and(|end| end == "rs")
    }
}

/// The toml crate's own text would depend on its version and on its `preserve_order` feature.
fn add_table(hash: &mut Hash, table: &Table) {
    for (key, value) in BTreeMap::from_iter(table) {
        add_value(hash.add(key), value);
    }
}

fn add_value(hash: &mut Hash, value: &Value) {
    match value {
        Value::Table(table) => add_table(hash, table),
        Value::Array(values) => values.iter().for_each(|value| add_value(hash, value)),
        Value::String(text) => _ = hash.add(text),
        other => _ = hash.add(other.to_string()),
    }
    hash.add(value.type_str());
}
