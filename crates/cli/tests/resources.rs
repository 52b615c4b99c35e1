use std::process::{Command, Output};

fn lanescope(words: &str) -> Output {
    let fixtures = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/fixtures/resources");
    Command::new(env!("CARGO_BIN_EXE_lanescope"))
        .current_dir(fixtures)
        .args(words.split(' '))
        .output()
        .unwrap()
}

fn printed(words: &str) -> String {
    let output = lanescope(words);
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn a_what_if_changes_the_occupancy_in_json() {
    let kernel = |what_if: &str| {
        let text = printed(&format!("resources raytrace.s --function render --format json{what_if}"));
        serde_json::from_str::<serde_json::Value>(&text).unwrap()["functions"][0].take()
    };
    let (own, tried) = (kernel(""), kernel(" --lds 65536 --work-group-size 256"));
    assert_eq!(
        ["total_vgprs", "sgprs", "scratch_bytes", "occupancy"].map(|key| own[key].as_u64().unwrap()),
        [100, 108, 96, 4]
    );
    assert_eq!((tried["occupancy"].as_u64(), tried["limiter"].as_str()), (Some(1), Some("lds")));
}

#[test]
fn remarks_have_resources_but_no_pressure() {
    let table = printed("resources remarks.txt --format csv");
    assert_eq!(
        table.lines().nth(1),
        Some("gemm,reported,130,0,130,34,28,6,0,0,3,,true,3,false,,remarks.txt,,")
    );
    let refused = lanescope("pressure remarks.txt");
    assert_eq!((refused.status.code(), refused.stdout.len()), (Some(2), 0));
    assert!(String::from_utf8_lossy(&refused.stderr).contains("lanescope resources"));
}

#[test]
fn the_calculator_needs_a_processor_and_no_file() {
    let text = printed("resources --cpu gfx942 --vgprs 130 --work-group-size 256");
    assert!(
        text.contains("3 of 8 waves, bound by vector registers · 2 fewer vector registers gives 4 waves"),
        "{text}"
    );
    for words in ["resources", "resources --vgprs 130", "resources remarks.txt --vgprs 130"] {
        assert_eq!(lanescope(words).status.code(), Some(2), "{words}");
    }
}
