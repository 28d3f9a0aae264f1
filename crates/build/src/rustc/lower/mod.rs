//! Adapts rustc's IR to a GPU, and cuts it into families of kernels.

mod atomics;
mod calls;
mod copies;
mod entries;
mod floats;
mod halves;
mod lines;
mod panics;
mod pass;
mod shared;
mod statics;

use super::ir::{self, Module, text};
use crate::error::{Error, Result};
use entries::Entry;
use pass::rewrite;
use statics::Static;
use std::collections::{BTreeMap, HashMap};
use std::path::Path;

/// One PTX module, before LLVM has optimised it.
pub struct Family {
    pub name: String,
    /// Such as `70`.
    pub compute: String,
    pub ir: String,
    /// See docs/ptx-notes.md.
    pub notes: String,
    /// Whether it calls a function of stock/math/.
    pub needs_math: bool,
}

/// Also returns the warnings. `root` is the folder that the user's files are named from.
pub fn families(mut module: Module, root: &Path, split: bool) -> Result<(Vec<Family>, String)> {
    let mut statics = statics::read(&mut module);
    let mut arrays = shared::Arrays::new(root);
    rewrite(&mut module, |line, context| arrays.lower(line, context));
    statics.extend(arrays.statics);
    for pass in [
        panics::lower,
        atomics::lower,
        floats::lower,
        halves::lower,
        calls::lower,
    ] {
        rewrite(&mut module, pass);
    }
    calls::lower_heads(&mut module);
    statics::cast_addresses(&mut module, &statics);

    let mut groups = BTreeMap::<String, Vec<Entry>>::new();
    for entry in entries::lower(&mut module)? {
        // The driver rejects a whole module for one instruction that the card lacks.
        let name = match entry.compute.as_str() {
            _ if !split => "all".to_owned(),
            "70" => entry.family.clone(),
            compute => format!("{}.sm_{compute}", entry.family),
        };
        groups.entry(name).or_default().push(entry);
    }
    let mut checker = statics::Checker::default();
    let mut families = Vec::new();
    for (name, entries) in groups {
        let symbols = module.reach(entries.iter().map(|entry| entry.symbol.as_str()));
        checker.check(&module, &statics, &symbols, &name);
        families.push(family(&module, name, &entries, &symbols, &statics));
    }
    match checker.errors.is_empty() {
        true => Ok((families, Vec::from_iter(checker.warnings).join("\n"))),
        false => Err(Error::Compile(Vec::from_iter(checker.errors).join("\n\n"))),
    }
}

/// The last changes, to the IR that `opt` has optimised.
pub fn finish(ir: &str) -> (String, lines::Chains) {
    let (moved, chains) = lines::at_users_lines(ir);
    let lines = moved.lines().enumerate();
    let widened = lines.map(|(at, line)| copies::widen(line, at).unwrap_or(line.into()) + "\n");
    (widened.collect(), chains)
}

fn family(
    module: &Module,
    name: String,
    entries: &[Entry],
    symbols: &[&str],
    statics: &HashMap<String, Static>,
) -> Family {
    let names = names(module, symbols);
    let new_name = |symbol| names.get(symbol).map_or(symbol, String::as_str);
    let mut notes = String::from_iter(entries.iter().map(|entry| entry.notes.as_str()));
    let mut kept = Vec::new();
    for (&symbol, variable) in symbols
        .iter()
        .filter_map(|symbol| Some(symbol).zip(statics.get(*symbol)))
    {
        notes += &variable.notes(&new_name(symbol)[1..]);
        if variable.is_writable {
            kept.push(variable.address(new_name(symbol)));
        }
    }
    let mut ir = ir::print(module, symbols, &names);
    if !kept.is_empty() {
        // LLVM would split a variable into its elements, and give a value to one that nobody writes.
        let (len, list) = (kept.len(), kept.join(", ptr "));
        ir += &format!(
            "@llvm.compiler.used = appending global [{len} x ptr] [ptr {list}], section \"llvm.metadata\"\n"
        );
    }
    let compute = entries.iter().map(|entry| &entry.compute).max();
    Family {
        name,
        compute: compute.cloned().unwrap_or_default(),
        ir,
        notes,
        needs_math: (symbols.iter())
            .any(|symbol| symbol.starts_with("@__nv_") || *symbol == "@memcmp"),
    }
}

/// Names that PTX allows for the symbols that are private, and that no edit elsewhere changes.
fn names<'a>(module: &Module, symbols: &[&'a str]) -> HashMap<&'a str, String> {
    let is_private = |symbol: &&&str| {
        let head = module.items.get(**symbol).map_or("", |item| &item.head);
        let linkage = text::tokens(head, '@')
            .next()
            .and_then(|name| match name.start {
                0 => head[name.end..].strip_prefix(" = "),
                _ => head.strip_prefix("define "),
            });
        linkage.is_some_and(|rest| rest.starts_with("internal ") || rest.starts_with("private "))
    };
    let mut uses = HashMap::<String, usize>::new();
    let mut name = |symbol: &str| {
        // Linking numbers the copies of an inline function.
        let stem = match symbol[1..]
            .trim_matches('"')
            .trim_end_matches(|c: char| c.is_ascii_digit() || c == '.')
        {
            mangled if mangled.starts_with("_ZN") => mangled.replace('.', "$"),
            _ => "$data".to_owned(),
        };
        let count = uses.entry(stem.clone()).or_default();
        *count += 1;
        if *count == 1 {
            format!("@{stem}")
        } else {
            format!("@{stem}${count}")
        }
    };
    symbols
        .iter()
        .filter(is_private)
        .map(|symbol| (*symbol, name(symbol)))
        .collect()
}
