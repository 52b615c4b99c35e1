//! `lanescope apply`: what goes to which stream, and the options.

use std::process::Command;

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/fixtures");

/// The exit status, standard output and standard error.
fn apply(words: &str) -> (Option<i32>, String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_lanescope"));
    let done = command.current_dir(FIXTURES).arg("apply").args(words.split(' ')).output().unwrap();
    (done.status.code(), String::from_utf8(done.stdout).unwrap(), String::from_utf8(done.stderr).unwrap())
}

#[test]
fn a_rewrite_keeps_the_text_round_it() {
    let (status, out, errors) = apply("form-clauses wide-loads.mir");
    assert_eq!((status, errors.as_str()), (Some(0), ""));
    let input = std::fs::read_to_string(format!("{FIXTURES}/wide-loads.mir")).unwrap();
    assert_eq!(out, input.replacen("    S_NOP", "    KILL %ptr\n    S_NOP", 1));
}

#[test]
fn standard_error_explains_an_unchanged_text_and_carries_warnings() {
    assert!(
        apply("form-clauses wide-loads.mir --xnack off")
            .2
            .contains("form-clauses on wide_loads: XNACK is off")
    );
    assert!(
        apply("form-clauses wide-loads.mir --hint bundle").2.contains("warning: form-clauses on wide_loads")
    );
}

#[test]
fn json_has_both_sides_and_the_remarks_of_every_step() {
    let (_, out, _) = apply("fold-agpr,form-clauses accumulator.mir --format json");
    let report = &serde_json::from_str::<serde_json::Value>(&out).unwrap()["functions"][0];
    assert_eq!(
        [&report["before"]["copies"][1]["registers"], &report["after"]["copies"][1]["registers"]],
        [4, 0]
    );
    let remarks = report["remarks"].as_array().unwrap();
    assert!(remarks.iter().any(|remark| remark["transform"] == "form-clauses"));
    assert!(remarks.iter().any(|remark| remark["outcome"] == "applied" && remark["lines_before"][0] == 11));
}

#[test]
fn an_option_of_another_transform_is_refused() {
    let (status, out, errors) = apply("fold-agpr accumulator.mir --max-clause 4");
    assert_eq!((status, out.as_str()), (Some(2), ""));
    assert!(errors.contains("options of form-clauses"), "{errors}");
}

/// The lines of min-pressure's output that hold any of these words, each as that word.
fn order_of(fixture: &str, words: &[&'static str]) -> Vec<&'static str> {
    let (status, out, _) = apply(&format!("min-pressure order/{fixture} --cpu gfx942"));
    assert_eq!(status, Some(0));
    out.lines().filter_map(|line| words.iter().copied().find(|word| line.contains(word))).collect()
}

#[test]
fn lds_reads_stay_above_a_barrier_in_inline_assembly() {
    assert_eq!(order_of("asm-barrier.txt", &["DS_READ", "INLINEASM"]), ["DS_READ", "DS_READ", "INLINEASM"]);
}

#[test]
fn an_lds_read_stays_below_the_load_that_fills_it() {
    assert_eq!(order_of("load-to-lds.mir", &["DS_READ", "LOAD_LDS"]), ["LOAD_LDS", "DS_READ"]);
}

#[test]
fn code_with_its_waits_is_returned_as_it_came() {
    let (status, out, errors) = apply("min-pressure order/waits-placed.mir --cpu gfx900");
    let input = std::fs::read_to_string(format!("{FIXTURES}/order/waits-placed.mir")).unwrap();
    assert_eq!((status, out), (Some(0), input));
    assert!(
        errors.contains("waits or hazard nops") && errors.contains("-stop-before=machine-scheduler"),
        "{errors}"
    );
}
