//! Reads a kernel crate and its path dependencies, and restates each manifest in terms that
//! Cargo 1.63 knows. Needs no toolchain, so it also serves the freshness check.

use super::{Graph, Package};
use crate::error::{Error, Result};
use crate::files;
use std::path::{Path, PathBuf};
use toml::{Table, Value};

/// The packages that the toolchain supplies, wherever a manifest says they are.
const SUPPLIED: [&str; 2] = ["cuda_std", "cuda_std_macros"];

/// A manifest as it is written.
#[derive(Clone, Default)]
struct Written {
    folder: PathBuf,
    table: Table,
}

impl Written {
    fn read(folder: &Path) -> Result<Self> {
        let mut written = Self {
            folder: folder.to_owned(),
            table: Table::new(),
        };
        let text = files::read_text(&written.path())?;
        written.table = text
            .parse()
            .map_err(|error| written.error(format!("{error}")))?;
        Ok(written)
    }

    fn path(&self) -> PathBuf {
        self.folder.join("Cargo.toml")
    }

    fn error(&self, message: String) -> Error {
        Error::Input(format!("{}: {}", self.path().display(), message.trim_end()))
    }

    fn get(&self, keys: &[&str]) -> Option<&Value> {
        keys[1..]
            .iter()
            .try_fold(self.table.get(keys[0])?, |value, key| value.get(key))
    }

    /// The root of this package's workspace, or the package itself where there is none.
    fn workspace(&self) -> Result<Self> {
        if let Some(Value::String(folder)) = self.get(&["package", "workspace"]) {
            return Self::read(&files::normalize(&self.folder.join(folder)));
        }
        let mut above = self
            .folder
            .ancestors()
            .filter_map(|folder| Self::read(folder).ok());
        Ok(above
            .find(|written| written.table.contains_key("workspace"))
            .unwrap_or_else(|| self.clone()))
    }

    /// The workspace's value at `keys`, which `self` inherits.
    fn inherit<'a>(&self, workspace: &'a Self, keys: [&str; 2]) -> Result<&'a Value> {
        let [section, key] = keys;
        let missing = || {
            self.error(format!(
                "`{key}` is inherited, but no workspace sets `workspace.{section}.{key}`"
            ))
        };
        workspace
            .get(&["workspace", section, key])
            .ok_or_else(missing)
    }
}

impl Graph {
    pub fn read(folder: &Path) -> Result<Self> {
        if !folder.join("Cargo.toml").is_file() {
            let fault = match (folder.is_dir(), folder.exists()) {
                (true, _) => "holds no Cargo.toml",
                (false, true) => "is not a folder",
                (false, false) => "does not exist",
            };
            return Err(Error::Input(format!(
                "{} {fault}\nhelp: name the folder of a kernel crate",
                folder.display()
            )));
        }
        let root = Written::read(folder)?.workspace()?;
        let mut graph = Self {
            packages: Vec::new(),
            manifests: Vec::new(),
        };
        graph.add(folder, &root)?;
        Ok(graph)
    }

    /// Adds the package in `folder`, unless it is known, and returns its name.
    fn add(&mut self, folder: &Path, root: &Written) -> Result<String> {
        if let Some(known) = self
            .packages
            .iter()
            .find(|package| package.folder == folder)
        {
            return Ok(known.name.clone());
        }
        let written = Written::read(folder)?;
        let workspace = written.workspace()?;
        self.manifests.extend([written.path(), workspace.path()]);
        let Some(Value::String(name)) = written.get(&["package", "name"]) else {
            return Err(written.error(
                "there is no `package.name`\nhelp: name the folder of the kernel crate itself"
                    .into(),
            ));
        };
        if let Some(other) = self.packages.iter().find(|package| package.name == *name) {
            return Err(written.error(format!(
                "the package in {} is called `{name}` too; keep one of them",
                other.folder.display()
            )));
        }
        let index = self.packages.len();
        self.packages.push(Package {
            name: name.clone(),
            folder: folder.to_owned(),
            manifest: Table::new(),
        });

        let mut manifest = self.dependencies(&written.table, &written, &workspace, root)?;
        let mut targets = Table::new();
        for (target, table) in written
            .get(&["target"])
            .and_then(Value::as_table)
            .into_iter()
            .flatten()
        {
            if let Some(table) = table.as_table() {
                targets.insert(
                    target.clone(),
                    self.dependencies(table, &written, &workspace, root)?.into(),
                );
            }
        }
        manifest.insert("target".into(), targets.into());
        manifest.insert(
            "package".into(),
            package_table(&written, &workspace)?.into(),
        );
        manifest.insert("lib".into(), library_table(&written)?.into());
        if let Some(features) = written.get(&["features"]) {
            manifest.insert("features".into(), features.clone());
        }
        if let (0, Some(checks)) = (index, root.get(&["profile", "release", "overflow-checks"])) {
            let checks = checks.clone();
            manifest.extend(toml::toml! { profile = { release = { overflow-checks = checks } } });
        }
        self.packages[index].manifest = manifest;
        Ok(name.clone())
    }

    /// The sections of `table` that name what a library is built from.
    fn dependencies(
        &mut self,
        table: &Table,
        written: &Written,
        workspace: &Written,
        root: &Written,
    ) -> Result<Table> {
        let mut sections = Table::new();
        for section in ["dependencies", "build-dependencies"] {
            let mut restated = Table::new();
            for (key, value) in table
                .get(section)
                .and_then(Value::as_table)
                .into_iter()
                .flatten()
            {
                restated.insert(
                    key.clone(),
                    self.dependency(key, value, written, workspace, root)?
                        .into(),
                );
            }
            sections.insert(section.into(), restated.into());
        }
        Ok(sections)
    }

    fn dependency(
        &mut self,
        key: &str,
        value: &Value,
        written: &Written,
        workspace: &Written,
        root: &Written,
    ) -> Result<Table> {
        let mut dependency = as_table(value);
        let mut base = &written.folder;
        if dependency.remove("workspace").is_some() {
            let mut inherited = as_table(written.inherit(workspace, ["dependencies", key])?);
            let features = [&inherited, &dependency]
                .map(|table| table.get("features").and_then(Value::as_array));
            let features: Vec<Value> = features.into_iter().flatten().flatten().cloned().collect();
            inherited.extend(dependency);
            if !features.is_empty() {
                inherited.insert("features".into(), features.into());
            }
            (dependency, base) = (inherited, &workspace.folder);
        }

        let name = dependency
            .get("package")
            .and_then(Value::as_str)
            .unwrap_or(key)
            .to_owned();
        let own_path = dependency.get("path").map(|path| (base, path));
        let path = own_path.or_else(|| {
            Some((
                &root.folder,
                root.get(&["patch", "crates-io", &name, "path"])?,
            ))
        });
        let source = if SUPPLIED.contains(&name.as_str()) {
            ("version", "0.2".to_owned())
        } else if let Some((base, Value::String(path))) = path {
            ("path", self.add(&files::normalize(&base.join(path)), root)?)
        } else if dependency.contains_key("git") || dependency.contains_key("registry") {
            return Err(written.error(format!(
                "a kernel's dependencies come from crates.io or from a path, and `{name}` does not\nhelp: copy it into the project, and name it by `path`"
            )));
        } else {
            return Ok(dependency);
        };
        dependency.retain(|key, _| {
            ["package", "features", "default-features", "optional"].contains(&key)
        });
        dependency.insert(source.0.into(), source.1.into());
        Ok(dependency)
    }
}

fn as_table(dependency: &Value) -> Table {
    match dependency {
        Value::Table(table) => table.clone(),
        version => Table::from_iter([("version".to_owned(), version.clone())]),
    }
}

fn package_table(written: &Written, workspace: &Written) -> Result<Table> {
    let mut package = Table::new();
    package.insert("version".into(), "0.0.0".into());
    package.insert(
        "build".into(),
        written.folder.join("build.rs").is_file().into(),
    );
    for key in ["name", "version", "edition", "build", "links"] {
        match written.get(&["package", key]) {
            Some(Value::Table(_)) => package.insert(
                key.into(),
                written.inherit(workspace, ["package", key])?.clone(),
            ),
            Some(value) => package.insert(key.into(), value.clone()),
            None => None,
        };
    }
    // `cargo new` writes 2024, and what Rust 1.63 accepts of such code is edition 2021.
    if package
        .get("edition")
        .and_then(Value::as_str)
        .is_some_and(|edition| edition > "2021")
    {
        package.insert("edition".into(), "2021".into());
    }
    Ok(package)
}

fn library_table(written: &Written) -> Result<Table> {
    let mut library = written
        .get(&["lib"])
        .and_then(Value::as_table)
        .cloned()
        .unwrap_or_default();
    library.retain(|key, _| ["name", "path", "proc-macro"].contains(&key));
    match library.entry("path").or_insert("src/lib.rs".into()) {
        Value::String(path) if written.folder.join(&path).is_file() => Ok(library),
        path => Err(written.error(format!(
            "kernels live in a library crate, and there is no {path}"
        ))),
    }
}
