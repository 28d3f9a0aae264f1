//! Makes a crate's output: an rlib of bitcode, or PTX from the bitcode of the crate and its dependencies.

use object::read::archive::ArchiveFile;
use rustc_codegen_ssa::back::archive::ArArchiveBuilderBuilder;
use rustc_codegen_ssa::back::link::{each_linked_rlib, link_binary};
use rustc_codegen_ssa::{CompiledModules, CrateInfo, looks_like_rust_object_file};
use rustc_data_structures::memmap::Mmap;
use rustc_metadata::EncodedMetadata;
use rustc_session::Session;
use rustc_session::config::{CrateType, OutputFilenames};
use rustc_session::output::out_filename;
use std::error::Error;
use std::fs::{self, File};
use std::path::Path;

pub(crate) fn link(
    sess: &Session,
    modules: CompiledModules,
    mut info: CrateInfo,
    metadata: EncodedMetadata,
    outputs: &OutputFilenames,
    backend: &'static str,
) {
    let makes_ptx = |kind: &CrateType| matches!(kind, CrateType::Cdylib | CrateType::Executable);
    if outputs.outputs.should_link() {
        for &kind in info.crate_types.iter().filter(|kind| makes_ptx(kind)) {
            let ptx =
                crate::nvvm::codegen_bitcode_modules(sess, &bitcode(sess, &modules, &info, kind));
            let file = out_filename(sess, kind, outputs, info.local_crate_name);
            if let Err(error) = fs::write(file.as_path(), ptx) {
                sess.dcx().fatal(format!(
                    "cannot write {}: {error}",
                    file.as_path().display()
                ));
            }
        }
    }
    // rustc packs the archives, and removes the temporary files.
    info.crate_types.retain(|kind| !makes_ptx(kind));
    link_binary(
        sess,
        &ArArchiveBuilderBuilder,
        modules,
        info,
        metadata,
        outputs,
        backend,
    );
}

/// All codegen units, the crate's own first.
fn bitcode(
    sess: &Session,
    modules: &CompiledModules,
    info: &CrateInfo,
    kind: CrateType,
) -> Vec<Vec<u8>> {
    let unreadable = |path: &Path, error: &dyn Error| -> ! {
        sess.dcx()
            .fatal(format!("cannot read {}: {error}", path.display()))
    };
    let own = modules.modules.iter().chain(&modules.allocator_module);
    let mut units: Vec<Vec<u8>> = own
        .filter_map(|module| module.object.as_deref())
        .map(|path| fs::read(path).unwrap_or_else(|error| unreadable(path, &error)))
        .collect();
    each_linked_rlib(info, Some(kind), &mut |_, path| {
        units.extend(units_of(path).unwrap_or_else(|error| unreadable(path, &*error)));
    })
    .unwrap_or_else(|error| sess.dcx().emit_fatal(error));
    units
}

fn units_of(rlib: &Path) -> Result<Vec<Vec<u8>>, Box<dyn Error>> {
    // SAFETY: nothing changes a dependency while rustc runs.
    let bytes = unsafe { Mmap::map(File::open(rlib)?)? };
    let mut units = Vec::new();
    for member in ArchiveFile::parse(&*bytes)?.members() {
        let member = member?;
        if looks_like_rust_object_file(str::from_utf8(member.name())?) {
            units.push(member.data(&*bytes)?.to_vec());
        }
    }
    Ok(units)
}
