//! A test for each group of cases.

use differential_cases::case::Case;

/// The one expression outside `known_faults` that differs: it holds the same kind of loop.
const STABLE_SORT: &str = "items.sort_by_key(";

fn agree(group: &[&[Case]]) {
    warplab_runtime::test(crate::ptx(), |device| {
        let mut problems = Vec::new();
        for case in group.iter().copied().flatten() {
            let failed = |error| vec![format!("{}: {error}", case.name)];
            problems.extend(differential::check(device, case).unwrap_or_else(failed));
        }
        problems.retain(|problem| !problem.contains(STABLE_SORT));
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

/// docs/rust-in-kernels.md warns of these.
#[test]
#[ignore = "needs the kernel toolchain"]
fn known_faults_are_still_faults() {
    warplab_runtime::test(crate::ptx(), |device| {
        for case in differential_cases::known_faults::CASES
            .iter()
            .copied()
            .flatten()
        {
            let differences = differential::check(device, case)?;
            assert!(!differences.is_empty(), "{} now agrees", case.name);
        }
        let sorting = crate::published::find(differential_cases::slices::CASES, "sorting");
        let differences = differential::check(device, sorting)?.concat();
        assert!(
            differences.contains(STABLE_SORT),
            "the stable sort now agrees"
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
group!(data);
group!(floats);
group!(formatting);
group!(heap);
group!(idioms);
group!(integers);
group!(libraries);
group!(random);
group!(slices);
group!(statics);
