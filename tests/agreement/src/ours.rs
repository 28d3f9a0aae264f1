//! Our own Rust kernels, run through the catalogue at their default sizes.
//!
//! People with no GPU edit these kernels. So a probe's question is a hash of only the instructions of
//! the kernels that it launched. An edited kernel then counts as not recorded, and the others still
//! compare.

use std::path::Path;

use warplab_catalogue::{Request, Size, Values};
use warplab_ptx::{Function, Instruction, Module, StatementKind};
use warplab_runtime::{Device, Options, Ptx};
use xxhash_rust::xxh3::xxh3_64;

use crate::case::{Observed, Part, Probe};
use crate::error::Result;
use crate::files::ptx_files;
use crate::tolerance::Tolerance;

/// How much of an output is kept whole, where it cannot be compared by its digest.
const KEPT_BYTES: usize = 4096;

/// Runs every entry on the PTX in `repository`/kernels/ptx.
pub fn run(repository: &Path, options: &Options) -> Result<Vec<(Probe, Observed)>> {
    let files = ptx_files(&repository.join("kernels/ptx"))?;
    let leak = |(name, text): (String, String)| (&*name.leak(), &*text.leak());
    let modules = &*files.into_iter().map(leak).collect::<Vec<_>>().leak();
    let device = Device::with_options(Ptx::embedded(modules, &[]), options)?;

    let mut parsed = Vec::new();
    for &(_, text) in modules {
        parsed.push((text, warplab_ptx::parse(text)?));
    }

    let mut results = Vec::new();
    for entry in warplab_catalogue::entries() {
        let about = entry.about();
        let exact_sums = about
            .is_long_sum
            .then_some(("integers", Values::SmallIntegers));
        // It chooses a kernel by the number of multiprocessors. For one narrow tile, all devices choose alike.
        let size = (about.name == "matmul_bf16_fitted").then(|| Size(vec![120, 56, 104]));
        for (label, values) in [("random", Values::Any)].into_iter().chain(exact_sums) {
            let run = entry.run_once(
                &device,
                &Request {
                    values,
                    size: size.clone(),
                    ..Request::default()
                },
            )?;
            if !run.passed() {
                return Err(format!("`{}` fails its own check", about.name).into());
            }
            let output = run.job.output()?;
            let rounds = values == Values::Any && matches!(output.dtype, "f32" | "bf16");
            let mut code = Code {
                text: run.job.size().to_string(),
                ..Code::default()
            };
            for launch in &run.outcomes {
                code.add_kernel(&parsed, &launch.kernel)?;
                // The shape may depend on the device, and it decides the order of a sum. Tensor cores
                // add in the same order whichever block has the tile.
                if rounds && output.dtype == "f32" {
                    code.text += &format!("{:?} {:?}\n", launch.shape.grid, launch.shape.block);
                }
            }
            if values == Values::Any && code.has_float_atomic {
                continue;
            }
            let inexact = rounds && code.is_inexact;
            let end = if inexact {
                output.bytes.len().min(KEPT_BYTES)
            } else {
                output.bytes.len()
            };
            let (size, tolerance) = match output.dtype {
                "u8" => (1, Tolerance::WHOLE_KERNEL),
                "bf16" => (2, Tolerance::WHOLE_KERNEL_IN_BF16),
                _ => (4, Tolerance::WHOLE_KERNEL),
            };
            let probe = Probe {
                name: format!("{PREFIX}{}.{label}", about.name),
                question: xxh3_64(code.text.as_bytes()),
                part: Part::Output {
                    bytes: 0..end,
                    size,
                },
                tolerance: inexact.then_some(tolerance),
                operands: Vec::new(),
            };
            results.push((
                probe,
                Observed {
                    output: output.bytes,
                    ..Observed::default()
                },
            ));
        }
    }
    Ok(results)
}

/// Starts the name of each of these probes.
pub const PREFIX: &str = "ours.";

/// What a probe needs to know of the kernels that a run launched.
#[derive(Debug, Default, PartialEq)]
struct Code {
    /// The text that the probe's question is a hash of.
    text: String,
    /// Such atomics happen in another order in each run, and so round differently.
    has_float_atomic: bool,
    /// Whether an instruction may give other last bits on the simulator than on a GPU.
    is_inexact: bool,
}

impl Code {
    /// Adds a kernel's instructions, and its module's functions if it calls any.
    fn add_kernel(&mut self, modules: &[(&str, Module)], name: &str) -> Result<()> {
        for (text, module) in modules {
            let Some(kernel) = module.kernels().find(|kernel| kernel.name == name) else {
                continue;
            };
            self.add_function(text, kernel)?;
            if kernel.body.as_ref().is_some_and(|body| body.has_call) {
                for function in module.functions.iter().filter(|one| !one.is_kernel) {
                    self.add_function(text, function)?;
                }
            }
            return Ok(());
        }
        Err(format!("kernels/ptx has no kernel `{name}`").into())
    }

    /// Line numbers, labels and symbols are left out, since they move when another kernel is edited.
    ///
    /// The recording holds hashes of this text. If you change its layout, record `ours.` again.
    fn add_function(&mut self, text: &str, function: &Function) -> Result<()> {
        let mut statements = function.statements(text)?;
        // The text runs from the end of the parameters to just before the last brace.
        self.text += " )";
        statements.pop();
        let mut line_of_brace = 0;
        for statement in statements {
            match &statement.kind {
                StatementKind::Instruction(instruction) => self.note(instruction),
                StatementKind::Open => line_of_brace = statement.line,
                StatementKind::Close => {}
                // Inline PTX declares its registers like this. The compiler's own come and go.
                StatementKind::Declare(_) if statement.line == line_of_brace => {}
                _ => continue,
            }
            let words = text[statement.span].split_whitespace();
            let kept = words.filter(|word| !word.contains(['_', '$']));
            self.text.extend(kept.flat_map(|word| [" ", word]));
        }
        Ok(())
    }

    fn note(&mut self, instruction: &Instruction) {
        let is_float = instruction.modifiers().any(|one| one.starts_with('f'));
        self.has_float_atomic |= is_float && matches!(instruction.opcode(), "atom" | "red");
        // The driver may fuse a `mul.f32` that names no rounding with the next addition.
        self.is_inexact |= instruction.mnemonic == "mul.f32"
            || instruction.has("approx")
            || instruction.has("full");
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_edit_of_the_kernel_itself_changes_its_question() {
        let module = ".version 8.2\n.target sm_70\n.file 1 \"a.rs\"\n\
                      .entry a()\n{\n.loc 1 5 1\n$L__BB0_1:\nadd.s32 %r1, %r1, 7;\nbra $L__BB0_1;\n}\n\
                      .entry b()\n{\nmov.u32 %r1, 9;\n}\n";
        let of = |text: &str| {
            let (mut code, parsed) = (Code::default(), warplab_ptx::parse(text).unwrap());
            code.add_kernel(&[(text, parsed)], "a").unwrap();
            code
        };
        for (old, new) in [
            ("1 5 1", "1 6 1"),
            ("BB0", "BB1"),
            (", 9", ", 8"),
            ("\n", "\r\n"),
        ] {
            assert_eq!(of(&module.replace(old, new)), of(module), "{old}");
        }
        assert_ne!(of(&module.replace(", 7", ", 8")), of(module));
    }
}
