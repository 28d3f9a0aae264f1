//! What happens to a module after either compiler has made it: workarounds for faults in NVIDIA's
//! last stages, and tidying. docs/toolchain.md lists the faults.

mod countdown;
mod limits;
mod listing;
mod old_driver;
mod parameter_address;
mod respell;
mod rotation;
mod tidy;
mod trap_exit;
mod uniform_registers;

pub use limits::{Problem, may_not_link, oversized, undefined};
pub use listing::Listing;

/// The text of the module with every workaround applied.
pub fn finish(listing: &Listing<'_>) -> String {
    let mut edits = Vec::new();
    for code in &listing.functions {
        countdown::mark(code, &mut edits);
        uniform_registers::separate_accesses(code, &mut edits);
        rotation::reduce_counts(listing.text, code, &mut edits);
        respell::respell(listing.text, code, &mut edits);
        trap_exit::add(code, &mut edits);
        parameter_address::resolve(code, &mut edits);
    }
    old_driver::lower_version(listing, &mut edits);
    tidy::tidy(listing, &mut edits);
    tidy::without_spare_blanks(&warplab_ptx::rewrite(listing.text, edits))
}
