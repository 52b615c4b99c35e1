//! The verdict on compiled code, through the command. Fixtures are the output of llc and clang 22,
//! and the baselines are those of release 0.1.

mod common;

use common::Folder;

macro_rules! fixture {
    ($name:literal) => {
        ($name, include_str!(concat!("../../../tests/fixtures/verdict/", $name)))
    };
}

fn first_function(folder: &Folder, words: &str) -> serde_json::Value {
    let (status, output) = folder.run(&format!("{words} --format json"));
    assert_eq!(status, 0, "{output}");
    serde_json::from_str::<serde_json::Value>(&output).unwrap()["functions"][0].take()
}

#[test]
fn the_hardwares_waves_stand_beside_llcs() {
    // Eight waves to a group and three to a SIMD: one group fits.
    let folder = Folder::with(&[fixture!("whole-groups.s")]);
    for command in ["resources", "pressure", "explain", "check"] {
        let function = first_function(&folder, &format!("{command} whole-groups.s"));
        assert_eq!(
            (&function["occupancy"], &function["llvm_occupancy"]),
            (&2.into(), &3.into()),
            "{command}"
        );
    }
    folder.expect(
        "explain whole-groups.s",
        0,
        "llc counts 3 waves, but the hardware places work-groups whole",
    );
    folder.expect("resources whole-groups.s", 0, "32 fewer vector registers gives 4 waves");
    folder.expect("explain whole-groups.s --work-group-size 1024", 0, "not one work-group of 1024 fits");
}

#[test]
fn lds_that_only_loads_fill_is_of_unknown_size() {
    let folder = Folder::with(&[fixture!("lds-filled-by-loads.s")]);
    assert_eq!(first_function(&folder, "resources lds-filled-by-loads.s")["needs_lds_size"], true);
    folder.expect("explain lds-filled-by-loads.s", 0, "at most 8 waves");
    folder.expect("resources lds-filled-by-loads.s", 0, "?  over 20480 costs a wave");
    folder.expect("resources lds-filled-by-loads.s --summary", 0, "≤8  hardware       3       0    ?");
    folder.expect("explain lds-filled-by-loads.s --lds 65536", 0, "· 2 waves, bound by LDS");
}

#[test]
fn a_disassembly_without_masks_asks_for_its_wave_size() {
    let folder = Folder::with(&[fixture!("wave64.dis")]);
    folder.expect("resources wave64.dis --cpu gfx1100", 0, "--wave-size");
    folder.expect("explain wave64.dis --cpu gfx1100", 0, "at most 16 waves");
    folder.expect("explain wave64.dis --cpu gfx1100 --wave-size 64", 0, "· 8 waves");
}

#[test]
fn naming_the_processor_does_not_raise_a_reported_occupancy() {
    let folder = Folder::with(&[fixture!("waves-cap.txt")]);
    assert_eq!(first_function(&folder, "resources waves-cap.txt --cpu gfx942")["occupancy"], 2);
    folder.expect("check waves-cap.txt --cpu gfx942 --min-occupancy 4", 1, "2 waves, below the minimum");
}

#[test]
fn metadata_alone_says_what_made_it_spill() {
    let folder = Folder::with(&[fixture!("spills.txt")]);
    folder.expect("explain spills.txt", 0, "Spills 40 vector registers");
    // A group of 1,024 needs 4 waves, which leaves each 128 registers.
    folder.expect("explain spills.txt --cpu gfx90a", 0, "limit 128, set by the work-group size of 1024");
    folder.expect("explain spills.txt --cpu gfx90a --format markdown", 0, r"\_\_launch\_bounds\_\_(256)");
    assert!(first_function(&folder, "explain spills.txt")["peak"].is_null());
}

#[test]
fn every_command_gives_one_verdict_and_no_limit_that_the_code_contradicts() {
    let folder = Folder::with(&[fixture!("ring.s")]);
    let verdict = first_function(&folder, "explain ring.s")["verdict"].take();
    assert_eq!(verdict["clauses"][0]["text"], "Spills 6 vector registers (none in loops)");
    for command in ["pressure", "resources"] {
        assert_eq!(first_function(&folder, &format!("{command} ring.s"))["verdict"], verdict, "{command}");
    }
    folder.expect("chart ring.s", 0, "Spills 6 vector registers");
    // It has 128 VGPRs and no AGPR, so the file was not halved; and no saving buys a wave while it spills.
    let panel = first_function(&folder, "resources ring.s")["occupancy_panel"].take();
    assert_eq!((&panel["vgpr_limit"], &panel["agpr_limit"]), (&128.into(), &0.into()));
    assert!(panel["next_step"].is_null());
    assert!(!folder.run("explain ring.s").1.contains("64 can be"));
}

#[test]
fn av_values_overflow_into_the_other_file_of_gfx908() {
    let folder = Folder::with(&[fixture!("either-bank.mir")]);
    // llc gives it 256 VGPRs and 64 AGPRs, and no spill.
    let counts = first_function(&folder, "resources either-bank.mir");
    assert_eq!((&counts["vgprs"], &counts["agprs"]), (&256.into(), &64.into()));
    let explained = first_function(&folder, "explain either-bank.mir");
    assert_eq!(explained["explanation"]["registers"], explained["peak_vector"]);
    assert!(explained["verdict"]["remedy"].is_null());
    folder.expect("explain either-bank.mir", 0, "64  AGPRs, in a file of their own");
}

#[test]
fn copies_in_a_loop_are_reported_with_their_cause() {
    let folder = Folder::with(&[fixture!("loop-copies.s")]);
    let cause = "8  AGPR moves in the loop at line 15: v_mfma_f32_16x16x16_f16 writes its result elsewhere";
    folder.expect("explain loop-copies.s", 0, cause);
}

#[test]
fn a_change_that_goes_both_ways_is_mixed() {
    // 40 spills end, and a wave goes.
    let folder = Folder::with(&[fixture!("spills.txt"), fixture!("spills-ended.txt")]);
    folder.expect("diff spills.txt spills-ended.txt --cpu gfx90a", 0, "mixed");
    folder.write("fewer.txt", fixture!("spills.txt").1.replace("40", "30"));
    folder.expect("diff spills.txt fewer.txt --cpu gfx90a", 0, "better");
    folder.expect("diff fewer.txt spills.txt --cpu gfx90a", 0, "worse");
}

#[test]
fn a_released_baseline_passes_an_unchanged_build_and_fails_a_worse_one() {
    let builds = [fixture!("whole-groups.s"), fixture!("ring.s"), fixture!("either-bank.mir")];
    let folder = Folder::with(
        &[&builds[..], &[fixture!("baseline-0.1.json"), fixture!("baseline-0.1-remarks.json")]].concat(),
    );
    let check = "check whole-groups.s ring.s either-bank.mir --baseline baseline-0.1.json";
    folder.expect(check, 0, "Passed: 3 functions");
    folder.write("waves-cap.s", fixture!("waves-cap.txt").1);
    folder.expect("check waves-cap.s --cpu gfx942 --baseline baseline-0.1-remarks.json", 0, "Passed");
    folder.expect(&format!("{check} --lds 65536"), 1, "down from 3 in the baseline");
}
