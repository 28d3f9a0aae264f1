//! Adds cases to the suite, and runs random programs.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use differential::random::{self, Batch, Failure};

const USAGE: &str = "\
usage: cargo run -p differential -- COMMAND

  add NAME                    start a group of cases in cases/src/NAME.rs, with its test
  random FIRST END [FOLDER]   check the programs of the seeds FIRST..END; keep their PTX in FOLDER
  replay FILE.ptx...          check kept programs again, which needs no compiler
  show SEED                   print one program
  generate                    write the checked-in programs again

WARPLAB_DEVICE chooses the device.";

const SUITE: &str = env!("CARGO_MANIFEST_DIR");
const PROGRAMS_IN_A_CRATE: u64 = 100;

fn main() -> ExitCode {
    let args: Vec<String> = std::env::args().skip(1).collect();
    match run(&args.iter().map(String::as_str).collect::<Vec<_>>()) {
        Ok(agreed) => ExitCode::from(u8::from(!agreed)),
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}

fn run(args: &[&str]) -> Result<bool, Failure> {
    let seed = |text: &str| {
        text.parse::<u64>()
            .map_err(|_| format!("`{text}` is not a seed"))
    };
    let mut agreed = true;
    match args {
        ["add", name] => add(Path::new(SUITE), name)?,
        ["random", first, end, folder @ ..] if folder.len() < 2 && seed(first)? < seed(end)? => {
            let end = seed(end)?;
            for first in (seed(first)?..end).step_by(PROGRAMS_IN_A_CRATE as usize) {
                let batch =
                    Batch::build(first..end.min(first.saturating_add(PROGRAMS_IN_A_CRATE)))?;
                if let [folder] = folder {
                    fs::create_dir_all(folder)?;
                    fs::write(Path::new(folder).join(format!("{first}.ptx")), &batch.0)?;
                }
                agreed &= report(&format!("from seed {first}"), &batch)?;
            }
        }
        ["replay", files @ ..] if !files.is_empty() => {
            for file in files {
                let text = fs::read_to_string(file).map_err(|error| format!("{file}: {error}"))?;
                agreed &= report(file, &Batch(text))?;
            }
        }
        ["show", text] => print!("{}", random::program(seed(text)?)),
        ["generate"] => fs::write(
            Path::new(SUITE).join("cases/src/random.rs"),
            random::checked_in(),
        )?,
        _ => return Err(format!("expected one of these commands\n\n{USAGE}").into()),
    }
    Ok(agreed)
}

fn report(title: &str, batch: &Batch) -> Result<bool, Failure> {
    let (count, differences) = batch.check()?;
    if count == 0 {
        return Err(format!("{title} holds no programs: `random` writes such files").into());
    }
    differences.iter().for_each(|line| println!("{line}"));
    println!(
        "{title}: {} of {count} programs agree",
        count - differences.len()
    );
    Ok(differences.is_empty())
}

fn add(suite: &Path, name: &str) -> Result<(), Failure> {
    let is_letter = |c: char| c.is_ascii_lowercase();
    if !name.starts_with(is_letter)
        || !name
            .chars()
            .all(|c| is_letter(c) || c.is_ascii_digit() || c == '_')
    {
        return Err(format!("`{name}` cannot name a module: write it like `carry_chains`").into());
    }
    let path = suite.join(format!("cases/src/{name}.rs"));
    let cannot = |error| format!("cannot create {}: {error}", path.display());
    let mut file = fs::File::create_new(&path).map_err(cannot)?;
    write!(
        file,
        "//! Say here what these cases cover.\n\ncases! {{\n    fn {name}(a: T, b: T) for T in [u8, i64] {{\n        \
         a.wrapping_mul(b), a.checked_add(b),\n    }}\n}}\n"
    )?;
    insert_sorted(
        &suite.join("cases/src/lib.rs"),
        "pub mod ",
        &format!("{name};"),
    )?;
    insert_sorted(
        &suite.join("tests/suite/groups.rs"),
        "group!(",
        &format!("{name});"),
    )?;
    println!(
        "Edit {}, then run: cargo test -p differential -- --ignored {name}",
        path.display()
    );
    Ok(())
}

/// Adds a line to the file's last run of lines that start with `prefix`.
fn insert_sorted(path: &Path, prefix: &str, rest: &str) -> Result<(), Failure> {
    let (text, new) = (fs::read_to_string(path)?, format!("{prefix}{rest}"));
    let mut lines: Vec<&str> = text.lines().collect();
    let earlier = |line: &&str| !line.starts_with(prefix) || **line < *new;
    lines.insert(
        lines.iter().rposition(earlier).map_or(0, |index| index + 1),
        &new,
    );
    Ok(fs::write(path, lines.join("\n") + "\n")?)
}
