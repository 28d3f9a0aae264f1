//! Corrects what NVIDIA's last stages get wrong, which no change to their input reliably avoids.

pub fn mend(ptx: &str) -> String {
    for_older_drivers(&negations(&rotations(ptx)))
}

/// libnvvm names its own PTX version, though it uses nothing newer than driver 535 knows.
/// Our ptxas is that old, and would reject anything else.
fn for_older_drivers(ptx: &str) -> String {
    ptx.replace("\n.version 8.8\n", "\n.version 8.2\n")
}

/// On an H100, `neg.s16` and `abs.s16` of -32768 give +32768 to a `cvt` that widens the result.
fn negations(ptx: &str) -> String {
    let in_32_bits = |line: &str| {
        let (operation, operands) = line.strip_prefix('\t')?.split_once(".s16 ")?;
        let (to, from) = operands.trim().strip_suffix(';')?.split_once(", ")?;
        matches!(operation, "neg" | "abs").then(|| {
            format!(
                "\t{{ .reg .b32 %wide; cvt.s32.s16 %wide, {from}; {operation}.s32 %wide, %wide; cvt.u16.u32 {to}, %wide; }}\n"
            )
        })
    };
    ptx.lines()
        .map(|line| in_32_bits(line).unwrap_or_else(|| format!("{line}\n")))
        .collect()
}

/// libnvvm spells a 64-bit rotation as two shifts, without first reducing the count modulo 64.
/// It also finds rotations in plain shifts, and then drops the user's own mask.
fn rotations(ptx: &str) -> String {
    let mut mended = String::with_capacity(ptx.len());
    let mut lines = ptx.lines().peekable();
    while let Some(line) = lines.next() {
        let count = lines
            .peek()
            .and_then(|next| next.strip_prefix("\tsub.u32 \t%amt2, 64, "))
            .and_then(|rest| rest.strip_suffix(';'));
        match count.zip(line.rsplit_once(' ')) {
            Some((count, (first_shift, _))) => {
                mended += &format!(
                    "\tand.b32 \t%amt2, {count}, 63;\n{first_shift} %amt2;\n\tsub.u32 \t%amt2, 64, %amt2;\n"
                );
                lines.next();
            }
            None => mended.extend([line, "\n"]),
        }
    }
    mended
}

#[test]
fn a_rotation_takes_its_count_modulo_64() {
    let ptx = "\tshl.b64 \t%lhs, %rd1, %r6;\n\tsub.u32 \t%amt2, 64, %r6;\n\tret;\n";
    assert_eq!(
        rotations(ptx),
        "\tand.b32 \t%amt2, %r6, 63;\n\tshl.b64 \t%lhs, %rd1, %amt2;\n\tsub.u32 \t%amt2, 64, %amt2;\n\tret;\n"
    );
}

#[test]
fn a_16_bit_negation_is_done_in_32_bits() {
    assert_eq!(
        negations("\tneg.s16 \t%rs2, %rs1;\n\tmin.s16 \t%rs3, %rs2, 1;\n"),
        "\t{ .reg .b32 %wide; cvt.s32.s16 %wide, %rs1; neg.s32 %wide, %wide; cvt.u16.u32 %rs2, %wide; }\n\tmin.s16 \t%rs3, %rs2, 1;\n"
    );
}

#[test]
fn only_the_version_directive_is_lowered() {
    assert_eq!(
        for_older_drivers("// .version 8.8\n\n.version 8.8\n.target sm_70\n"),
        "// .version 8.8\n\n.version 8.2\n.target sm_70\n"
    );
}
