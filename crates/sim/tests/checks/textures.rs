//! The forms of texture and surface instructions that only other compilers write, and their misuse.

use warplab_sim::{AddressMode, Channel, Kind, Sampling, Severity, Storage, TexelFormat, Texels};

use crate::kernel::Kernel;

/// `data` holds 4 x 2 texels, in rows of 8 words, and `%a` is the handle. The body's `%x` must equal `expected`.
fn with(format: Channel, sampling: Option<Sampling>, body: &str, expected: &str) -> Kernel {
    let check = format!("setp.ne.u32 %p, %x, {expected}; @%p trap;");
    let mut kernel = Kernel::new(
        1,
        1,
        &format!("ld.global.u64 %a, [%flags];\n{body}\n{check}"),
    );
    let texels = Texels {
        storage: Storage::Array,
        address: 0,
        format: TexelFormat {
            channel: format,
            channels: 1,
        },
        extents: vec![4, 2],
        pitch: 32,
    };
    kernel.object = Some((texels, sampling));
    kernel
}

fn surface(body: &str, expected: &str) -> Kernel {
    with(Channel::U32, None, body, expected)
}

const SAMPLE: &str = "tex.2d.v4.u32.f32 {%x, %y, %z, %w}, [%a, {0f3f800000, 0f3f800000}];";

fn texture() -> Kernel {
    with(Channel::U32, Some(Sampling::point()), SAMPLE, "9")
}

#[test]
fn a_surface_load_past_the_edge_traps_clamps_or_gives_zero() {
    let load = |mode: &str, at: &str| format!("suld.b.2d.b32.{mode} {{%x}}, [%a, {{{at}}}];");
    surface(&load("trap", "8, 1"), "10").stays_silent();
    surface(&load("clamp", "400, 9"), "11").stays_silent();
    surface(&load("clamp", "-4, 1"), "8").stays_silent();
    surface(&load("zero", "16, 0"), "0").stays_silent();
    surface(&load("zero", "12, 0"), "3").stays_silent();
    let finding = surface(&load("trap", "16, 1"), "0").fails(Kind::OutOfBounds, &["suld"]);
    let label = &finding.labels[0].text;
    assert!(label.ends_with("reads texel (4, 1), but it is 4 wide, 2 high"));
    let finding = surface(&load("trap", "3, 1"), "0").fails(Kind::Misaligned, &["suld"]);
    assert!(finding.help.contains("x counts bytes"));
}

#[test]
fn a_dropped_or_guarded_access_changes_nothing() {
    let store = |guard: &str, x: u32| {
        format!(
            "setp.eq.u32 %q, %t, 0; {guard} sust.b.2d.b32.zero [%a, {{{x}, 0}}], {{77}};
            ld.global.u32 %x, [%data+12];"
        )
    };
    surface(&store("@%q", 12), "77").stays_silent();
    surface(&store("@!%q", 12), "3").stays_silent();
    surface(&store("", 16), "3").stays_silent();
    let load = "setp.eq.u32 %q, %t, 0; mov.u32 %x, 9; @!%q suld.b.2d.b32.zero {%x}, [%a, {4, 0}];";
    surface(load, "9").stays_silent();
}

#[test]
fn linear_memory_is_read_by_index_and_is_zero_past_its_end() {
    let fetch = |index: &str, expected| {
        let body = format!("tex.1d.v4.s32.s32 {{%x, %y, %z, %w}}, [%a, {{{index}}}];");
        let mut kernel = with(Channel::U32, Some(Sampling::linear()), &body, expected);
        let texels = &mut kernel.object.as_mut().unwrap().0;
        (texels.storage, texels.extents) = (Storage::Linear, vec![8]);
        kernel
    };
    fetch("7", "7").stays_silent();
    fetch("8", "0").stays_silent();
    fetch("-1", "0").stays_silent();
    let sampled = fetch("0", "0").but("s32.s32", "s32.f32");
    let finding = sampled.fails(Kind::TypeMismatch, &["tex.1d"]);
    assert!(finding.help.contains("tex1Dfetch"));
}

#[test]
fn an_object_that_does_not_fit_its_instruction_is_a_finding() {
    let says = |kernel: Kernel, kind, words: &str| {
        let message = kernel.fails(kind, &["tex."]).message;
        assert!(message.contains(words), "{message}");
    };
    texture().stays_silent();
    let pointer = texture().but("ld.global.u64 %a, [%flags]", "mov.u64 %a, %data");
    says(pointer, Kind::OutOfBounds, "that does not exist");
    says(surface(SAMPLE, "0"), Kind::TypeMismatch, "for a texture");
    let flat = texture().but("2d", "1d").but(", 0f3f800000}", "}");
    says(flat, Kind::TypeMismatch, "has 2 dimensions");
    let floats = texture().but("u32.f32", "f32.f32");
    says(floats, Kind::TypeMismatch, "which gives integers");
    let bytes = |reads_integers| {
        let sampling = Sampling {
            reads_integers,
            ..Sampling::point()
        };
        with(Channel::U8, Some(sampling), SAMPLE, "0")
    };
    bytes(true).stays_silent();
    says(bytes(false), Kind::TypeMismatch, "which gives floats");
}

#[test]
fn what_a_driver_makes_but_a_gpu_cannot_sample_is_a_finding() {
    let blended = with(Channel::U32, Some(Sampling::linear()), SAMPLE, "0");
    let finding = blended.fails(Kind::TypeMismatch, &["tex.2d"]);
    assert!(finding.help.contains("point filter"));

    // A GPU gives zeros for this.
    let mut one_slice = texture();
    one_slice.object.as_mut().unwrap().0.extents = vec![4, 2, 1];
    one_slice.fails(Kind::TypeMismatch, &["tex.2d"]);

    let mut too_long = texture();
    too_long.object.as_mut().unwrap().0.pitch = 1 << 16;
    too_long.fails(Kind::OutOfBounds, &["tex.2d"]);
}

#[test]
fn a_line_is_blended_with_the_border_above_it() {
    let sampling = Sampling {
        border: [100.0; 4],
        ..Sampling::linear().with_edges(AddressMode::Border)
    };
    // The first texel is 0, and 0x42480000 is 50.
    let body = "tex.1d.v4.f32.f32 {%x, %y, %z, %w}, [%a, {0f3f000000}];";
    let mut kernel = with(Channel::F32, Some(sampling), body, "0x42480000");
    kernel.object.as_mut().unwrap().0.extents = vec![4];
    kernel.stays_silent();
}

#[test]
fn a_texel_may_be_written_after_its_read_but_not_before() {
    let write = "st.global.u32 [%data+36], 9;";
    let sampling = Some(Sampling::point());
    with(Channel::U32, sampling, &format!("{SAMPLE}\n{write}"), "9").stays_silent();
    let stale = with(Channel::U32, sampling, &format!("{write}\n{SAMPLE}"), "9");
    stale.fails(Kind::DataRace, &["tex.", "st.global"]);
    // The other thread's write may come first.
    let mut rival = with(Channel::U32, sampling, &format!("{SAMPLE}\n{write}"), "9")
        .but("st.global", "setp.eq.u32 %q, %t, 32; @%q st.global");
    rival.launch.block[0] = 33;
    rival.has_only(Kind::DataRace, Severity::Error);
}

#[test]
fn samples_are_counted_apart_from_loads() {
    let counters = texture().run().counters.unwrap();
    assert_eq!(
        (counters.texture_accesses, counters.global_load_bytes),
        (1, 8)
    );
}
