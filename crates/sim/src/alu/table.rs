//! The table of instructions, and how a mnemonic finds its row.

use super::modifiers::{Modifiers, Then, type_name, type_named};
use super::{Form, Type, approximate, bits, compare, convert, float, general, integer, video};

/// One lane's sources, each extended to 64 bits as its type's sign says.
pub(super) type Sources = [u64; 4];

#[derive(Clone, Copy)]
pub(super) enum Compute {
    Value(fn(&Modifiers, Sources) -> u64),
    /// The flag is the carry or the second result. The old carry is the last of the sources.
    ValueAndFlag(fn(&Modifiers, Sources) -> (u64, bool)),
}

/// The forms of one instruction that share their operands and their meaning.
pub(super) struct Row {
    /// The opcode, then one group of choices for each modifier: `a|b` takes one of the two, and
    /// `a|b?` at most one. Capitals name the groups in [`GROUPS`].
    syntax: &'static str,
    /// The results, `=`, the sources. `t` and `s` are the first and second type named, `w` is twice
    /// as wide as `t`, `h` is b16, `u` is u32 and `p` a predicate. An operand in capitals is
    /// there only with a second step, such as `.and`.
    operands: &'static str,
    pub compute: Compute,
}

pub(super) const fn row(
    syntax: &'static str,
    operands: &'static str,
    lane: fn(&Modifiers, Sources) -> u64,
) -> Row {
    Row {
        syntax,
        operands,
        compute: Compute::Value(lane),
    }
}

pub(super) const fn row_with_flag(
    syntax: &'static str,
    operands: &'static str,
    lane: fn(&Modifiers, Sources) -> (u64, bool),
) -> Row {
    Row {
        syntax,
        operands,
        compute: Compute::ValueAndFlag(lane),
    }
}

const GROUPS: [(&str, &str); 11] = [
    ("BITS", "b16|b32|b64"),
    ("INT", "u16|u32|u64|s16|s32|s64"),
    ("ANYINT", "u8|u16|u32|u64|s8|s16|s32|s64"),
    ("INT32", "u32|s32"),
    ("LONG", "u32|u64|s32|s64"),
    ("ROUND", "rn|rz|rm|rp"),
    ("WHOLE", "rni|rzi|rmi|rpi"),
    ("ORDER", "eq|ne|lt|le|gt|ge"),
    ("UORDER", "eq|ne|lt|le|gt|ge|lo|ls|hi|hs"),
    (
        "FORDER",
        "eq|ne|lt|le|gt|ge|equ|neu|ltu|leu|gtu|geu|num|nan",
    ),
    ("BOOL", "and|or|xor"),
];

const FAMILIES: [&[Row]; 7] = [
    integer::ROWS,
    bits::ROWS,
    compare::ROWS,
    float::ROWS,
    approximate::ROWS,
    convert::ROWS,
    video::ROWS,
];

/// A row's number takes the bits of [`Form::modifiers`] above those of [`Modifiers::pack`].
const ROW_SHIFT: u32 = 24;

/// More words than any row takes.
const MOST_WORDS: usize = 8;

fn rows() -> impl Iterator<Item = &'static Row> {
    FAMILIES.into_iter().flatten()
}

/// The row and the modifiers that [`find`] packed.
pub(super) fn unpack(packed: u32) -> (&'static Row, Modifiers) {
    let row = rows().nth((packed >> ROW_SHIFT) as usize);
    (
        row.expect("`find` packed a row's number"),
        Modifiers::unpack(packed),
    )
}

/// The choices for one modifier.
struct Group {
    choices: &'static str,
    optional: bool,
}

impl Row {
    fn opcode(&self) -> &'static str {
        self.syntax.split(' ').next().unwrap_or_default()
    }

    fn groups(&self) -> impl Iterator<Item = Group> {
        self.syntax.split(' ').skip(1).map(|group| {
            let name = group.trim_end_matches('?');
            let named = GROUPS.iter().find(|entry| entry.0 == name);
            Group {
                choices: named.map_or(name, |entry| entry.1),
                optional: name != group,
            }
        })
    }

    /// As in ptxas, modifiers come in any order, but types keep theirs.
    fn accepts(&self, words: &[&str]) -> bool {
        let mut left = words.to_vec();
        for group in self.groups() {
            let first_type = left.iter().position(|word| is_type(word));
            let taken = (0..left.len()).find(|&at| {
                group.choices.split('|').any(|choice| choice == left[at])
                    && (!is_type(left[at]) || first_type == Some(at))
            });
            match taken {
                Some(at) => drop(left.remove(at)),
                None if group.optional => {}
                None => return false,
            }
        }
        left.is_empty()
    }

    pub fn results(&self) -> usize {
        self.operands
            .bytes()
            .take_while(|&letter| letter != b'=')
            .count()
    }

    pub fn operands(&self, modifiers: &Modifiers) -> impl Iterator<Item = Type> {
        self.operands.bytes().filter_map(|letter| {
            if letter.is_ascii_uppercase() && modifiers.then == Then::Nothing {
                return None;
            }
            Some(match (letter.to_ascii_lowercase(), modifiers.ty) {
                (b't', ty) => ty,
                (b's', _) => modifiers.source,
                (b'w', Type::U16) | (b'u', _) => Type::U32,
                (b'w', Type::S16) => Type::S32,
                (b'w', Type::U32) => Type::U64,
                (b'w', _) => Type::S64,
                (b'h', _) => Type::B16,
                (b'p', _) => Type::Pred,
                _ => return None,
            })
        })
    }

    fn mnemonics(&self) -> Vec<String> {
        self.groups()
            .fold(vec![self.opcode().to_owned()], |starts, group| {
                let mut longer = Vec::new();
                for start in starts {
                    longer.extend(
                        group
                            .choices
                            .split('|')
                            .map(|word| format!("{start}.{word}")),
                    );
                    longer.extend(group.optional.then_some(start));
                }
                longer
            })
    }
}

fn is_type(word: &str) -> bool {
    type_named(word).is_some() || matches!(word, "e4m3x2" | "e5m2x2" | "tf32")
}

/// The form, run by [`general::run`].
pub(super) fn find(mnemonic: &str, results: usize, sources: usize) -> Option<Form> {
    let mut words = mnemonic.split('.');
    let opcode = words.next()?;
    let words: Vec<&str> = words.take(MOST_WORDS).collect();
    let modifiers = Modifiers::read(&words);
    let (number, row) = rows().enumerate().find(|(_, row)| {
        row.syntax
            .strip_prefix(opcode)
            .is_some_and(|rest| rest.starts_with(' '))
            && row.results() == results
            && row.operands(&modifiers).count() - results == sources
            && row.accepts(&words)
    })?;
    Some(Form {
        run: general::run,
        vectorized: false,
        operands: row.operands(&modifiers).collect(),
        results,
        flops: flops(opcode, modifiers.ty),
        modifiers: (number as u32) << ROW_SHIFT | modifiers.pack(),
    })
}

fn flops(opcode: &str, ty: Type) -> u8 {
    let values = match ty {
        Type::F16 | Type::Bf16 | Type::F32 | Type::F64 => 1,
        Type::F16x2 | Type::Bf16x2 => 2,
        _ => 0,
    };
    match opcode {
        "fma" | "mad" => 2 * values,
        "add" | "sub" | "mul" | "div" | "rcp" | "sqrt" | "rsqrt" => values,
        "sin" | "cos" | "tanh" | "ex2" | "lg2" => values,
        _ => 0,
    }
}

/// An instruction that only computes, with one choice of its modifiers.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct InstructionForm {
    /// Such as `fma.rn.ftz.f32`.
    pub mnemonic: String,
    /// The PTX type of each result, such as `f32`.
    pub results: Vec<&'static str>,
    /// The PTX type of each source.
    pub sources: Vec<&'static str>,
}

/// Every arithmetic, logic, comparison and conversion form that the simulator runs.
pub fn instruction_forms() -> Vec<InstructionForm> {
    let mut forms = Vec::new();
    for row in rows() {
        for mnemonic in row.mnemonics() {
            let words: Vec<&str> = mnemonic.split('.').skip(1).collect();
            let modifiers = Modifiers::read(&words);
            let mut results: Vec<_> = row.operands(&modifiers).map(type_name).collect();
            let sources = results.split_off(row.results());
            forms.push(InstructionForm {
                mnemonic,
                results,
                sources,
            });
        }
    }
    forms
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_listed_form_is_found_in_its_own_row() {
        assert!(rows().count() <= 1 << (32 - ROW_SHIFT));
        for row in rows() {
            assert!(row.groups().count() < MOST_WORDS, "{}", row.syntax);
            for mnemonic in row.mnemonics() {
                let words: Vec<&str> = mnemonic.split('.').skip(1).collect();
                let operands = row.operands(&Modifiers::read(&words)).count();
                let form = find(&mnemonic, row.results(), operands - row.results()).unwrap();
                assert_eq!(unpack(form.modifiers).0.syntax, row.syntax, "{mnemonic}");
            }
        }
    }

    #[test]
    fn modifiers_come_in_any_order_but_types_keep_theirs() {
        let packed = |mnemonic| find(mnemonic, 1, 1).map(|form| form.modifiers);
        assert!(packed("cvt.rn.ftz.f32.f64").is_some());
        assert_eq!(packed("cvt.ftz.f32.f64.rn"), packed("cvt.rn.ftz.f32.f64"));
        assert_eq!(packed("cvt.rn.ftz.f64.f32"), None);
    }

    #[test]
    fn what_is_not_a_form_is_refused() {
        for mnemonic in [
            "",
            ".",
            "add",
            "add.",
            "add.s32.s32",
            "add.ftz.s32",
            "add.rn.rz.f32",
        ] {
            assert!(find(mnemonic, 1, 2).is_none(), "{mnemonic}");
        }
        assert!(find("add.s32", 1, 3).is_none());
        assert!(find("add.s32", 2, 1).is_none());
        assert!(find("add.s32", usize::MAX, usize::MAX).is_none());
    }
}
