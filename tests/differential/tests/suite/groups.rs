//! A test for each group of cases.

use differential_cases::case::Case;

fn agree(group: &[&[Case]]) {
    let has_cases = group.iter().any(|cases| !cases.is_empty());
    assert!(has_cases, "this group compares nothing: give it a case");
    warplab_runtime::test(crate::ptx(), |device| {
        let mut problems = Vec::new();
        for case in group.iter().copied().flatten() {
            let failed = |error| vec![format!("{}: {error}", case.name)];
            problems.extend(differential::check(device, case).unwrap_or_else(failed));
        }
        assert!(problems.is_empty(), "\n{}", problems.join("\n"));
        Ok(())
    });
}

#[test]
#[ignore = "needs the kernel toolchain"]
fn a_difference_is_noticed() {
    let case = |name| crate::published::find(differential_cases::integers::CASES, name);
    let mixed = Case {
        name: "arithmetic_u8",
        ..*case("arithmetic_i8")
    };
    warplab_runtime::test(crate::ptx(), |device| {
        let differences = differential::check(device, &mixed)?.join("\n");
        assert!(
            differences.contains("`a.saturating_add(b)` with a = "),
            "{differences}"
        );
        Ok(())
    });
}

macro_rules! group {
    ($name:ident) => {
        #[test]
        #[ignore = "needs the kernel toolchain"]
        fn $name() {
            agree(differential_cases::$name::CASES);
        }
    };
}

group!(atomics);
group!(calls);
group!(casts);
group!(collections);
group!(data);
group!(floats);
group!(formatting);
group!(heap);
group!(idioms);
group!(integers);
group!(libraries);
group!(locals);
group!(loops);
group!(random);
group!(recent);
group!(slices);
group!(statics);
