//! The names and element types by which findings speak of variables.

use crate::Element;
use crate::ptx::Variable;

/// The one symbol behind every use of dynamic shared memory in Rust.
const DYNAMIC_SHARED: &str = "_Zcuda_std_dyn_shared";

/// The name that a variable has in the source.
pub(crate) fn of_variable(variable: &Variable) -> String {
    if variable.name == DYNAMIC_SHARED {
        return "dynamic_shared()".to_owned();
    }
    let note = variable.note.name.as_deref();
    let name = note.or_else(|| last_component(&variable.name));
    name.unwrap_or(&variable.name).to_owned()
}

pub(crate) fn element_of(variable: &Variable) -> Element {
    variable.note.element.clone().unwrap_or_else(|| {
        // Compilers declare every array as bytes, so its alignment is the best hint there is.
        let size = match variable.scalar_bytes {
            1 if variable.size.is_multiple_of(variable.align) && variable.align <= 8 => {
                variable.align
            }
            bytes => bytes,
        } as u32;
        let name = match variable.scalar {
            "b8" if size > 1 => format!("b{}", 8 * size),
            "b8" => "u8".to_owned(),
            scalar => scalar.replace('s', "i"),
        };
        Element { name, size }
    })
}

/// The unqualified name in a mangled symbol: `tile` in `_ZZ6matmulPfE4tile`.
fn last_component(symbol: &str) -> Option<&str> {
    let mangled = symbol.strip_prefix("_Z")?;
    // The second `tile` of a function ends in `_0`.
    let plain = match mangled.as_bytes() {
        [.., b'_', b'0'..=b'9'] => mangled.get(..mangled.len() - 2)?,
        _ => mangled,
    };
    let candidates = [Some(mangled), Some(plain), mangled.strip_suffix('E')];
    candidates.into_iter().flatten().find_map(|text| {
        let (before, name) = split_last_name(text)?;
        let is_rust_hash = name.len() == 17 && name.starts_with('h');
        match is_rust_hash {
            true => split_last_name(before).map(|(_, name)| name),
            false => Some(name),
        }
    })
}

/// Splits off the shortest ending that is a name with its length before it.
fn split_last_name(text: &str) -> Option<(&str, &str)> {
    (1..text.len().min(256)).find_map(|length| {
        let (before, name) = text.split_at_checked(text.len() - length)?;
        let before = before.strip_suffix(&length.to_string())?;
        let starts_well = !name.starts_with(|first: char| first.is_ascii_digit());
        // In `E5row1a`, `1a` is no name: one follows an `E`, or a longer name that it ends.
        let follows_well = before.ends_with(['E', 'L', 'N']) || !ends_inside_name(text, length);
        (starts_well && follows_well).then_some((before, name))
    })
}

/// Whether a name longer than `shorter` ends `text` and follows an `E`.
fn ends_inside_name(text: &str, shorter: usize) -> bool {
    (shorter + 1..text.len().min(256)).any(|length| {
        let before = text.get(..text.len() - length);
        before.is_some_and(|before| before.ends_with(&format!("E{length}")))
    })
}

#[cfg(test)]
mod tests {
    use super::last_component;

    #[test]
    fn mangled_symbols_give_their_own_name() {
        for (symbol, name) in [
            ("_ZZ6matmulPKfPfiE6tile_a", Some("tile_a")),
            ("_ZZ6reduceIfLi256EEvPT_E1s", Some("s")),
            ("_ZZ4scanE4sums_0", Some("sums")),
            ("_ZZ4scanE6sums_0", Some("sums_0")),
            ("_ZZ1kE5row1a", Some("row1a")),
            ("_ZN2ns5tableE", Some("table")),
            ("_ZL7weights", Some("weights")),
            ("_ZN6sample4tile6SHARED17h0123456789abcdefE", Some("SHARED")),
            ("plain", None),
        ] {
            assert_eq!(last_component(symbol), name, "{symbol}");
        }
    }
}
