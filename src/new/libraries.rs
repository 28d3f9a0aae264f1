//! The library crates as a project holds them: the same sources, with manifests that stand alone.

use std::collections::BTreeMap;

use toml::{Table, Value};

use super::Embedded;

const CRATES: &[Embedded] = include!(concat!(env!("OUT_DIR"), "/libraries.rs"));
const LICENCE: (&str, &[u8]) = ("LICENSE", include_bytes!("../../LICENSE"));
const ROOT_MANIFEST: &str = include_str!("../../Cargo.toml");

/// Each file, by its path below the libraries' folder.
pub fn files() -> BTreeMap<&'static str, Vec<u8>> {
    let root = parse(ROOT_MANIFEST.as_bytes());
    let file = |&(name, bytes): &(&'static str, &[u8])| {
        if is_manifest(name) {
            let manifest = standalone(parse(bytes), &root["workspace"]);
            (name, manifest.to_string().into_bytes())
        } else {
            (name, bytes.to_vec())
        }
    };
    let files = CRATES.iter().copied().flatten();
    files.chain([&LICENCE]).map(file).collect()
}

/// The names that a project cannot have for itself.
pub fn package_names() -> impl Iterator<Item = String> {
    let files = CRATES.iter().copied().flatten();
    files
        .filter(|(name, _)| is_manifest(name))
        .filter_map(|(_, bytes)| Some(parse(bytes)["package"]["name"].as_str()?.to_owned()))
}

fn is_manifest(name: &str) -> bool {
    matches!(name.split_once('/'), Some((_, "Cargo.toml")))
}

fn parse(manifest: &[u8]) -> Table {
    let table = String::from_utf8_lossy(manifest).parse();
    table.expect("Cargo built this binary from the same manifest")
}

/// Fills in what the manifest inherits, and leaves out what only our own tests need.
fn standalone(mut manifest: Table, workspace: &Value) -> Table {
    manifest.retain(|key, _| !["bench", "dev-dependencies", "lints", "test"].contains(&key));
    inherit_dependencies(&mut manifest, workspace);
    for (_, target) in entries(&mut manifest, "target") {
        if let Value::Table(target) = target {
            inherit_dependencies(target, workspace);
        }
    }
    for (key, value) in entries(&mut manifest, "package") {
        if value.get("workspace").is_some() {
            *value = workspace["package"][key].clone();
        }
    }
    if let Value::Table(library) = manifest.entry("lib").or_insert(Table::new().into()) {
        library.extend(["bench", "doctest", "test"].map(|key| (key.to_owned(), false.into())));
    }
    manifest
}

fn inherit_dependencies(table: &mut Table, workspace: &Value) {
    for section in ["dependencies", "build-dependencies"] {
        for (name, dependency) in entries(table, section) {
            if let Value::Table(own) = dependency
                && own.remove("workspace").is_some()
            {
                inherit(own, &workspace["dependencies"][name]);
            }
        }
    }
}

fn inherit(own: &mut Table, shared: &Value) {
    let Value::Table(shared) = shared else {
        own.insert("version".to_owned(), shared.clone());
        return;
    };
    for (key, value) in shared {
        match (own.get_mut(key), value) {
            (Some(Value::Array(features)), Value::Array(more)) => features.extend_from_slice(more),
            (_, Value::String(path)) if key == "path" => {
                own.insert(key.clone(), path.replacen("crates/", "../", 1).into());
            }
            _ => _ = own.insert(key.clone(), value.clone()),
        }
    }
}

fn entries<'a>(
    table: &'a mut Table,
    section: &str,
) -> impl Iterator<Item = (&'a String, &'a mut Value)> + use<'a> {
    let section = table.get_mut(section).and_then(Value::as_table_mut);
    section.into_iter().flatten()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_project_has_our_patches_and_our_simulators_profile() {
        let ours = parse(
            ROOT_MANIFEST
                .replace("crates/", "vendor/warplab/")
                .as_bytes(),
        );
        let theirs = parse(crate::new::WORKSPACE.as_bytes());
        assert_eq!(theirs["patch"], ours["patch"]);
        let profile = |root: &Table| root["profile"]["dev"]["package"]["warplab-sim"].clone();
        assert_eq!(profile(&theirs), profile(&ours));
    }
}
