//! Replaces the `half` crate's conversions of an `f16`, on which its operators rest, by the GPU's own.

use super::pass::Context;
use crate::rustc::ir::text;

/// How the symbols of those functions start.
const MODULE: &str = "@_ZN4half8binary164arch19";

// With LLVM's own casts, it would see through them, and fuse products that the crate rounds.
const WIDEN: &str = "define internal float @half.widen(i16 %bits) alwaysinline nounwind {
  %wide = call float asm \"cvt.f32.f16 $0, $1;\", \"=f,h\"(i16 %bits) nounwind memory(none)
  ret float %wide";

const NARROW: &str = "define internal i16 @half.narrow(float %wide) alwaysinline nounwind {
  %bits = call i16 asm \"cvt.rn.f16.f32 $0, $1;\", \"=h,f\"(float %wide) nounwind memory(none)
  ret i16 %bits";

pub fn lower(line: &str, context: &mut Context<'_>) -> Option<String> {
    let symbol = line
        .contains(MODULE)
        .then(|| text::Call::parse(line))??
        .symbol;
    let (own, definition) = match symbol.strip_prefix(MODULE)? {
        name if name.starts_with("f16_to_f32_fallback") => ("@half.widen", WIDEN),
        name if name.starts_with("f32_to_f16_fallback") => ("@half.narrow", NARROW),
        _ => return None,
    };
    context.add(definition);
    Some(line.replace(symbol, own))
}
