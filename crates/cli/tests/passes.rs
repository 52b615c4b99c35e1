//! `passes`, `diff` and `check`, run as a user would.

mod common;

use common::Folder;

/// Allocated code for gfx90a that takes `vgprs` registers.
fn kernel(name: &str, vgprs: u32) -> String {
    let last = vgprs - 1;
    format!(
        "# RUN: llc -mcpu=gfx90a\n---\nname: '{name}'\nbody: |\n  bb.0:\n    $vgpr{last} = V_MOV_B32_e32 0, implicit $exec\n    S_ENDPGM 0\n...\n"
    )
}

fn log() -> String {
    let dump = |pass: &str, order: [usize; 4]| {
        let lines = [
            "%0:vreg_128 = IMPLICIT_DEF",
            "S_NOP 0, implicit %0",
            "%1:vreg_64 = IMPLICIT_DEF",
            "S_NOP 1, implicit %1",
        ];
        let body = order.map(|line| format!("  {}\n", lines[line])).concat();
        format!(
            "# *** IR Dump After Pass ({pass}) ***:\n# Machine code for function k: NoPHIs\nbb.0:\n{body}# End machine code for function k.\n"
        )
    };
    dump("coalescer", [0, 1, 2, 3]) + &dump("rename", [0, 1, 2, 3]) + &dump("scheduler", [2, 0, 1, 3])
}

#[test]
fn a_log_gives_its_history_its_dumps_and_their_differences() {
    let folder = Folder::with(&[("k.log", &log())]);
    folder.write(
        "utf16.log",
        "\u{feff}".encode_utf16().chain(log().encode_utf16()).flat_map(u16::to_le_bytes).collect::<Vec<_>>(),
    );
    for file in ["k.log", "utf16.log"] {
        folder.expect(
            &format!("passes {file}"),
            0,
            "scheduler raises the peak most, by 2: 4 → 6 vector registers",
        );
        folder.expect(
            &format!("passes {file} --dump 3"),
            0,
            "(scheduler) ***:\n# Machine code for function k: NoPHIs\nbb.0:\n  %1",
        );
        folder.expect(&format!("diff {file} --pass scheduler"), 0, "2 vector registers in 1 value");
    }
    let json: serde_json::Value = serde_json::from_str(&folder.run("passes k.log --format json").1).unwrap();
    let last = &json["functions"][0]["passes"][2];
    assert_eq!((last["pass"].as_str(), last["peak"]["vgpr"].as_u64()), (Some("scheduler"), Some(6)));
    folder.expect("passes k.log --format csv --changed", 0, "true,0,4,0,,4,0,0,0,true\nk,3,scheduler,");
    folder.expect("diff k.log --pass scheduler --listing", 0, "k (scheduler): 1 moved (pairs are inferred)");
    folder.expect("diff k.log --pass rename", 0, "No change");
    folder.expect("diff k.log k.log --pass scheduler", 0, "No change");
    folder.expect("diff k.log --pass scheduler --since coalescer", 0, "1 instruction moved");
    folder.expect("diff k.log --pass coalescer", 2, "no dump for coalescer and a pass before it");
    folder.expect("passes k.log --function j", 2, "the log has k");
}

#[test]
fn two_modules_give_a_table() {
    let folder = Folder::with(&[
        ("a.mir", &(kernel("k", 64) + &kernel("same", 8))),
        ("b.mir", &(kernel("k", 128) + &kernel("same", 8))),
    ]);
    folder.expect("diff a.mir b.mir --format markdown", 0, "| k | 8 → 4 | 64 → 128 |");
    folder.expect("diff a.mir b.mir", 0, "1 of 2 functions changed");
}

#[test]
fn limits_name_the_function_and_the_cause() {
    let folder = Folder::with(&[
        ("out/a.mir", &kernel("small", 64)),
        ("out/deep/b.mir", &kernel("big", 128)),
        ("out/notes.txt", "not code"),
    ]);
    folder.expect("check out --min-occupancy 4 --max-vgprs 128 --max-spills 0", 0, "Passed: 2 functions.");
    folder.expect(
        "check out --min-occupancy 5",
        1,
        "out/deep/b.mir:6: error: big: 4 waves, below the minimum of 5 (bound by vector registers",
    );
    folder.expect(
        "check out --max-vgprs 127",
        1,
        "big: 128 vector registers, over the limit of 127\nFailed: 1 of 2",
    );
    folder.expect("check out --max-vgprs 127 --function small", 0, "Passed: 1 function.");
}

#[test]
fn spills_fail_whether_made_or_certain() {
    let save = "SI_SPILL_V32_SAVE $vgpr7, %stack.0, $sgpr32, 0, implicit $exec\n    S_ENDPGM";
    let defs: String = (0..17).map(|reg| format!("%{reg}:av_1024 = IMPLICIT_DEF\n")).collect();
    let uses: String = (0..17).map(|reg| format!(", implicit %{reg}")).collect();
    let folder = Folder::with(&[
        ("made.mir", &kernel("k", 8).replace("S_ENDPGM", save)),
        ("certain.mir", &format!("bb.0:\n{defs}S_ENDPGM 0{uses}")),
    ]);
    folder.expect("check certain.mir --max-spills 99 --cpu gfx90a", 1, "not allocated yet");
    folder.expect("check made.mir --max-spills 0", 1, "1 spilled register, over the limit of 0");
    folder.expect(
        "check certain.mir --max-spills 0 --cpu gfx90a",
        1,
        "must spill: its pressure is 32 registers over",
    );
}

#[test]
fn what_cannot_be_checked_fails() {
    let good = kernel("k", 8);
    let folder = Folder::with(&[
        ("good.mir", &good),
        ("broken.mir", &good.replace("= V_MOV", "V_MOV")),
        ("anywhere.mir", &good.replace("-mcpu=gfx90a", "")),
        ("empty/readme", ""),
        ("not.json", "{}"),
    ]);
    folder.expect("check good.mir missing.mir", 2, "missing.mir: error:");
    folder.expect("check good.mir broken.mir", 2, "broken.mir: error: line 6:");
    folder.expect("check empty", 2, "empty: error: There is no AMDGPU assembly");
    folder.expect("check anywhere.mir --min-occupancy 1", 1, "give --cpu");
    folder.expect("check good.mir --baseline not.json", 2, "not a usable baseline");
    folder.expect("check good.mir --function j", 2, "no function is called");
}

#[test]
fn a_baseline_follows_moved_files_and_catches_regressions() {
    let folder = Folder::with(&[
        ("old/x/k.mir", &kernel("k", 60)),
        ("old/y/k.mir", &kernel("k", 100)),
        ("other.mir", &kernel("j", 8)),
    ]);
    folder.write("base.json", folder.run("check old --format json").1);
    folder.expect("check old other.mir --baseline base.json", 0, "Passed: 3");
    folder.expect("check other.mir --baseline base.json", 1, "the baseline has none of these functions");

    folder.write("new/x/k.mir", kernel("k", 62));
    folder.write("new/y/k.mir", kernel("k", 90));
    folder.expect(
        "check new --baseline base.json",
        1,
        "k: 62 vector registers, up from 60 in the baseline\nFailed: 1 of 2",
    );
    folder.expect("check new --baseline base.json --tolerance 2", 0, "Passed");
    folder.write("new/x/k.mir", kernel("k", 65));
    folder.expect("check new --baseline base.json --tolerance 9", 1, "7 waves, down from 8 in the baseline");
    folder.expect(
        "check new --baseline base.json --format markdown",
        1,
        "| k | new/x/k.mir | 8 → 7 | 60 → 65 |",
    );
    folder.expect("check new/x/k.mir --baseline base.json", 1, "only for other files");
}

#[test]
fn names_stay_text_in_markdown() {
    let folder = Folder::with(&[("k.mir", &kernel("a|<b>", 8))]);
    folder.expect("check k.mir --format markdown", 0, r"| a\|\<b\> | k.mir |");
}
