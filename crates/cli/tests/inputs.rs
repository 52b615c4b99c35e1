//! Inputs of the kinds that people post, through the whole command.

use std::process::{Command, Output};

use serde_json::{Value, json};

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/fixtures/inputs");

fn run_in(folder: impl AsRef<std::path::Path>, words: &str) -> Output {
    Command::new(env!("CARGO_BIN_EXE_lanescope")).current_dir(folder).args(words.split(' ')).output().unwrap()
}

/// For each function, the values at these JSON pointers.
fn figures(words: &str, pointers: &[&str]) -> Value {
    let report: Value =
        serde_json::from_slice(&run_in(FIXTURES, &format!("{words} --format json")).stdout).unwrap();
    let row = |function: &Value| -> Value {
        pointers.iter().map(|at| function.pointer(at).unwrap().clone()).collect()
    };
    report["functions"].as_array().unwrap().iter().map(row).collect()
}

#[test]
fn a_parallel_builds_remarks_go_to_their_own_kernels() {
    let found = figures("resources interleaved.log", &["/name", "/vgprs", "/vgpr_spills", "/exact"]);
    assert_eq!(found, json!([["left", 128, 49, true], ["right", 24, 0, true]]));
}

#[test]
fn labels_within_a_disassembled_function_do_not_split_it() {
    // v0, v[4:7], v[8:11] and v[12:13].
    assert_eq!(
        figures("pressure labels.dis --cpu gfx942", &["/name", "/peak/vgpr"]),
        json!([["two_steps", 11]])
    );
}

#[test]
fn disassembled_data_sections_are_no_functions() {
    assert_eq!(
        figures("resources all-sections.dis --cpu gfx942", &["/name", "/exact"]),
        json!([["big_lds", true]])
    );
}

#[test]
fn a_branch_without_its_percent_sign_is_reported_and_still_loops() {
    let errors = String::from_utf8(run_in(FIXTURES, "pressure typo.mir --summary").stderr).unwrap();
    assert!(errors.starts_with("typo.mir:7:18: error: ") && errors.contains("`%bb.1`"), "{errors}");
    assert_eq!(figures("pressure typo.mir", &["/peak/vgpr", "/exact"]), json!([[8, false]]));
}

#[test]
fn a_debuggers_listing_is_a_function() {
    assert_eq!(
        figures("pressure debugger.txt", &["/name", "/peak/vgpr", "/exact"]),
        json!([["move16", 5, true]])
    );
}

#[test]
fn a_mesa_log_gives_its_shader_with_its_statistics() {
    assert_eq!(figures("resources mesa.txt", &["/name", "/vgprs", "/exact"]), json!([["tint", 28, true]]));
}

#[test]
fn raw_words_make_the_counts_approximate() {
    assert_eq!(figures("resources encoded.s", &["/exact"]), json!([[false]]));
}

#[test]
fn llcs_list_of_registers_at_the_peak_gives_llcs_figures() {
    let found = figures("pressure max-pressure.txt", &["/name", "/peak/vgpr", "/peak/sgpr", "/exact"]);
    assert_eq!(found, json!([["k", 7, 5, false]]));
}

#[test]
fn control_characters_are_escaped_in_all_but_a_documents_own_text() {
    let (folder, title) = (tempfile::tempdir().unwrap(), "\x1b]0;title\x07\u{9b}2J");
    let mir = format!(
        r#"name: "k\e]0;title\a\x9b2J"
body: |
  bb.0:
    %0:vgpr_32 = IMPLICIT_DEF ; {title}
    S_ENDPGM 0, implicit %0
"#
    );
    let files = [
        ("k.mir", mir),
        ("k.s", format!("\"k{title}\":\nv_mov_b32 v0, v[\x07]\ns_endpgm")),
        ("bad\x07.s", "v_mov_b32 v0\ns_endpgm".into()),
    ];
    for (name, text) in &files {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let commands = [
        "pressure k.mir",
        "explain k.mir --format markdown",
        "resources k.s --format csv",
        "resources k.s --format json",
        "check . --max-vgprs 0",
        "diff k.mir k.s",
        "apply min-pressure k.mir --diff",
        "pressure bad\x07.s",
        "passes missing\x07",
        "pressure k.s extra\x07",
    ];
    for words in commands {
        let Output { stdout, stderr, .. } = run_in(&folder, words);
        let printed = String::from_utf8([stdout, stderr].concat()).unwrap();
        assert!(!printed.contains(|found: char| found.is_control() && found != '\n'), "{words}: {printed:?}");
        assert!(
            ["title", "\\u0007", "extra"].iter().any(|shown| printed.contains(shown)),
            "{words}: {printed}"
        );
    }
    let text = &files[0].1;
    assert_eq!(run_in(&folder, "apply min-pressure k.mir").stdout, text.as_bytes());
    std::fs::write(folder.path().join("link"), run_in(&folder, "link k.mir --whole").stdout).unwrap();
    assert_eq!(run_in(&folder, "link link").stdout, text.as_bytes());
}
