use serde_json::json;

use crate::Desk;

#[test]
fn one_thread_of_grayscale_is_followed() {
    let desk = Desk::new();
    let line = "trace grayscale --block-idx 1,2 --thread-idx 3,5";
    desk.run(line).says(
        0,
        &[
            "reads `rgb` element 2,313 (column 19, row 37)",
            "writes `gray` element 2,313",
            "gray[(row, col)] =",
        ],
    );
    let document = desk.run(&format!("{line} --json")).json(0);
    let steps = document["runs"][0]["traces"][0]["steps"]
        .as_array()
        .unwrap();
    let accesses: Vec<_> = steps
        .iter()
        .flat_map(|step| step["accesses"].as_array().unwrap())
        .collect();
    assert_eq!(
        accesses
            .iter()
            .map(|access| &access["element"])
            .collect::<Vec<_>>(),
        [2313, 2313]
    );
    assert_eq!(accesses[1]["coordinates"], json!([37, 19]));
}

#[test]
fn an_idle_thread_and_a_missing_one_are_told_apart() {
    let desk = Desk::new();
    desk.run("trace grayscale --block-idx 3,0 --thread-idx 14")
        .says(0, &["This thread is idle"]);
    desk.run("trace grayscale --block-idx 4,0 --thread-idx 0")
        .says(2, &["outside the grid of 4x5"]);
    desk.run("trace grayscale --thread-idx 16")
        .says(2, &["outside the block of 16x16"]);
    desk.run("trace grayscale --device gpu")
        .says(2, &["needs the simulator"]);
}

#[test]
fn with_no_thread_named_the_writers_and_the_idle_are_listed() {
    let desk = Desk::new();
    desk.run("trace grayscale")
        .says(0, &["row 64..76, column 48..62", "408 of 5,120 threads"]);
    desk.run("trace vector_add --size 6 --block 4").says(
        0,
        &[
            "thread (1,0,0) of block (1,0,0)  element 5",
            "(2,0,0) to (3,0,0)",
        ],
    );
}
