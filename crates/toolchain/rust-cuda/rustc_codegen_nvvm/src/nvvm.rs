//! Links a module for each family of kernels, and has libnvvm compile it.

use crate::back::{Bitcode, LlvmMod};
use crate::context::CodegenArgs;
use crate::entry::Entry;
use crate::library::Library;
use crate::llvm::{self, Module, Value};
use crate::statics::Owners;
use nvvm::{NvvmOption, NvvmProgram};
use rustc_codegen_ssa::traits::ModuleBufferMethods;
use rustc_data_structures::{fingerprint::Fingerprint, stable_hasher::StableHasher};
use rustc_session::Session;
use std::collections::BTreeMap;
use std::hash::Hash;
use std::path::Path;
use std::{env, fs, process};

// see libintrinsics.ll on what this is.
const LIBINTRINSICS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/libintrinsics.bc"));

/// NVIDIA's math functions.
const LIBDEVICE: &[u8] = include_bytes!(env!("LIBDEVICE"));

/// The PTX modules, each after a line that names it.
pub(crate) fn codegen_bitcode_modules(sess: &Session, modules: &[Vec<u8>]) -> String {
    let library = Library::new(modules);
    let mut entries: Vec<Entry> = library.entries.iter().map(Entry::parse).collect();
    entries.sort_by(|a, b| a.symbol.cmp(&b.symbol));

    // The driver rejects a whole module for one instruction that the card lacks.
    let split = env::var_os("WARPLAB_SPLIT").is_some_and(|value| value == "1");
    let mut families = BTreeMap::<String, Vec<Entry>>::new();
    for entry in entries {
        let name = match entry.compute.as_str() {
            _ if !split => "all".to_string(),
            "" | "70" => entry.family.clone(),
            compute => format!("{}.sm_{compute}", entry.family),
        };
        families.entry(name).or_default().push(entry);
    }

    let mut owners = Owners::default();
    let module = |(name, entries): (&String, &Vec<Entry>)| {
        let ptx = codegen_family(sess, &library, name, entries, &mut owners);
        format!("// warplab:module {name}\n{ptx}")
    };
    families.iter().map(module).collect()
}

/// One PTX module, with `entries` and all that they reach.
fn codegen_family(
    sess: &Session,
    library: &Library<'_>,
    name: &str,
    entries: &[Entry],
    owners: &mut Owners,
) -> String {
    let module = LlvmMod::new("family");
    let roots: Vec<&str> = entries.iter().map(|entry| entry.symbol.as_str()).collect();
    let mut notes = library.link(module.llmod(), &roots);
    owners.claim(sess, name, &mut notes);
    for (_, text) in &notes {
        if let Some(error) = text.strip_prefix(crate::statics::REFUSED) {
            sess.dcx().err(error.to_owned());
        }
    }
    sess.dcx().abort_if_errors();
    for kernel in entries.iter().filter(|entry| entry.kernel) {
        annotate(&module, kernel);
    }
    name_versions(&module);
    if sess.opts.cg.save_temps {
        let folder = sess.io.output_dir.as_deref().unwrap_or(Path::new("."));
        write(sess, &folder.join(format!("{name}.ll")), &module.text());
    }
    unsafe { llvm::LLVMRustMergeCompileUnits(module.llmod()) };

    let mut ptx = compile_or_recall(sess, &options(sess, entries), module.llmod());
    if ptx.ends_with(crate::optimiser::NOT_UNROLLED) {
        sess.dcx()
            .struct_warn("libnvvm could not finish this code with its loops unrolled, so it may run more slowly")
            .with_help("move the inner loop of a nest into an `#[inline(never)]` function")
            .emit();
    }
    // libnvvm drops the variables that nothing reads.
    let mut notes: Vec<_> = notes
        .iter()
        .filter(|(symbol, _)| ptx.contains(symbol))
        .collect();
    notes.sort();
    let notes: String = notes.iter().map(|(_, text)| text.as_str()).collect();
    let header = ".address_size 64\n";
    let after_header = ptx.find(header).map_or(0, |start| start + header.len());
    ptx.insert_str(after_header, &format!("\n{notes}"));
    ptx
}

/// libnvvm's options, as text: the nvvm crate has no names for the architectures after 8.0.
fn options(sess: &Session, entries: &[Entry]) -> Vec<String> {
    let compute = entries
        .iter()
        .map(|entry| &entry.compute)
        .filter(|compute| !compute.is_empty())
        .max();
    let given = CodegenArgs::from_session(sess).nvvm_options.into_iter();
    given
        .filter(|option| compute.is_none() || !matches!(option, NvvmOption::Arch(_)))
        .map(|option| option.to_string())
        .chain(compute.map(|compute| format!("-arch=compute_{compute}")))
        .collect()
}

fn number(module: &LlvmMod, value: u32) -> &Value {
    unsafe {
        llvm::LLVMConstInt(
            llvm::LLVMInt32TypeInContext(module.llcx()),
            value.into(),
            llvm::False,
        )
    }
}

fn add_metadata(module: &LlvmMod, name: &std::ffi::CStr, values: &[&Value]) {
    unsafe {
        let node = llvm::LLVMMDNodeInContext(module.llcx(), values.as_ptr(), values.len() as u32);
        llvm::LLVMAddNamedMetadataOperand(module.llmod(), name.as_ptr(), node);
    }
}

/// Tells libnvvm that a function is a kernel, and its launch bounds.
fn annotate(module: &LlvmMod, kernel: &Entry) {
    let symbol = &kernel.symbol;
    let function = unsafe {
        llvm::LLVMRustGetNamedValue(module.llmod(), symbol.as_ptr().cast(), symbol.len())
    };
    for (key, value) in [
        ("kernel", 1),
        ("maxntidx", kernel.max_threads),
        ("minctasm", kernel.min_blocks),
    ] {
        if value > 0 {
            let key = unsafe {
                llvm::LLVMMDStringInContext(module.llcx(), key.as_ptr().cast(), key.len() as u32)
            };
            add_metadata(
                module,
                c"nvvm.annotations",
                &[function.unwrap(), key, number(module, value)],
            );
        }
    }
}

/// libnvvm takes a module that names no version to be too old.
fn name_versions(module: &LlvmMod) {
    let (ir, debug) = (nvvm::ir_version(), nvvm::dbg_version());
    let versions = [ir.0, ir.1, debug.0, debug.1].map(|part| number(module, part as u32));
    add_metadata(module, c"nvvmir.version", &versions);
}

/// Runs libnvvm, unless the cache holds its answer for this very module.
fn compile_or_recall(sess: &Session, options: &[String], module: &Module) -> String {
    let bitcode = Bitcode::new(module);
    let Some(folder) = env::var_os("WARPLAB_NVVM_CACHE") else {
        return compile(sess, options, module, bitcode.data());
    };
    let mut hasher = StableHasher::new();
    (bitcode.data(), options).hash(&mut hasher);
    let file = Path::new(&folder).join(hasher.finish::<Fingerprint>().to_hex());
    fs::read_to_string(&file).unwrap_or_else(|_| {
        let ptx = compile(sess, options, module, bitcode.data());
        write(sess, &file, &ptx);
        ptx
    })
}

/// Writes a file whole or not at all.
fn write(sess: &Session, file: &Path, text: &str) {
    let partial = file.with_extension(process::id().to_string());
    let written = fs::create_dir_all(file.parent().unwrap())
        .and_then(|()| fs::write(&partial, text))
        .and_then(|()| fs::rename(&partial, file));
    if let Err(error) = written {
        sess.dcx()
            .fatal(format!("cannot write {}: {error}", file.display()));
    }
}

fn compile(sess: &Session, options: &[String], module: &Module, bitcode: &[u8]) -> String {
    let program = NvvmProgram::new()
        .unwrap_or_else(|error| sess.dcx().fatal(format!("cannot start libnvvm: {error}")));
    let compiled = program
        .add_module(bitcode, "merged".to_string())
        .and_then(|()| program.add_lazy_module(LIBINTRINSICS, "libintrinsics".to_string()))
        // libnvvm tends to loop or crash on an invalid program.
        .and_then(|()| program.verify())
        // Only now: the verifier rejects an intrinsic that libdevice itself uses.
        .and_then(|()| program.add_lazy_module(LIBDEVICE, "libdevice".to_string()))
        .and_then(|()| crate::optimiser::compile(&program, module, bitcode.len(), options));
    match compiled {
        Ok(Some(ptx)) => String::from_utf8_lossy(&ptx).into_owned(),
        Ok(None) => compile(sess, options, module, Bitcode::new(module).data()),
        Err(error) => {
            let log = program.compiler_log().ok().flatten().unwrap_or_default();
            sess.dcx().fatal(format!(
                "libnvvm cannot compile this code ({error}):\n{}",
                log.trim_end()
            ))
        }
    }
}
