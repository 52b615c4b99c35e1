//! A verdict promises only what would hold. The fixture is the output of clang and llc 22.

mod common;

use common::Folder;

macro_rules! fixture {
    ($name:literal) => {
        ($name, include_str!(concat!("../../../tests/fixtures/promises/", $name)))
    };
}

fn verdict(folder: &Folder, words: &str) -> String {
    let (status, output) = folder.run(&format!("pressure --summary {words}"));
    assert_eq!(status, 0, "{output}");
    output
}

/// `count` registers are written, then read. From `first_moved` on, each waits elsewhere in between.
fn crowded(cpu: &str, count: u32, first_moved: u32, lines: [fn(u32, u32) -> String; 4]) -> String {
    let [write, park, fetch, read] = lines;
    let (kept, moved) = (0..first_moved, 0..count - first_moved);
    let code = (moved.clone().flat_map(|slot| [write(0, slot), park(0, slot)]))
        .chain(kept.clone().map(|reg| write(reg, 0)))
        .chain(kept.map(|reg| read(reg, 0)))
        .chain(moved.flat_map(|slot| [fetch(0, slot), read(0, slot)]));
    format!(
        ".amdgcn_target \"amdgcn-amd-amdhsa--{cpu}\"\nk:\n{}\ns_endpgm\n",
        code.collect::<Vec<_>>().join("\n")
    )
}

const IN_LANES: [fn(u32, u32) -> String; 4] = [
    |reg, _| format!("s_mov_b32 s{reg}, 1"),
    |reg, slot| format!("v_writelane_b32 v0, s{reg}, {slot}"),
    |reg, slot| format!("v_readlane_b32 s{reg}, v0, {slot}"),
    |reg, _| format!("s_cmp_eq_u32 s{reg}, 0"),
];
const IN_AGPRS: [fn(u32, u32) -> String; 4] = [
    |reg, _| format!("v_mov_b32 v{reg}, 1"),
    |reg, slot| format!("v_accvgpr_write_b32 a{slot}, v{reg}"),
    |reg, slot| format!("v_accvgpr_read_b32 v{reg}, a{slot}"),
    |reg, _| format!("v_cmp_eq_u32 vcc, 0, v{reg}"),
];

#[test]
fn a_saving_counts_what_waits_in_lanes_or_agprs() {
    let folder = Folder::with(&[
        ("lanes.s", &crowded("gfx942", 150, 100, IN_LANES)),
        ("agprs.s", &crowded("gfx908", 88, 82, IN_AGPRS)),
        ("full.s", &crowded("gfx908", 300, 256, IN_AGPRS)),
    ]);
    // Seven waves have 96 SGPRs each, of which 6 are extras. Four have 64 VGPRs.
    folder.expect("explain lanes.s", 0, "60 fewer SGPRs gives 7 waves");
    folder.expect("explain agprs.s", 0, "24 fewer vector registers gives 4 waves");
    let full = verdict(&folder, "full.s");
    assert!(
        full.contains("Parks 44 vector registers") && full.contains("limit 256") && !full.contains("gives"),
        "{full}"
    );
}

#[test]
fn sgpr_spills_show_the_waves_per_eu_that_caused_them() {
    let folder = Folder::with(&[fixture!("sgprs.s")]);
    folder.expect("explain sgprs.s", 0, "limit 60, set by a waves-per-eu of 10 (inferred)");
    folder.expect("explain sgprs.s", 0, "Try waves_per_eu=7");
}

#[test]
fn spills_that_no_limit_caused_get_no_limit_and_no_saving() {
    let spill = "v_mov_b32 v31, 0\nscratch_store_dword off, v31, off ; 4-byte Folded Spill\n\
        scratch_load_dword v63, off, off ; 4-byte Folded Reload\nds_write_b32 v63, v63\n";
    let call = "s_getpc_b64 s[4:5]\ns_add_u32 s4, s4, f@rel32@lo+4\ns_addc_u32 s5, s5, f@rel32@hi+12\ns_swappc_b64 s[30:31], s[4:5]\n";
    let module = format!(
        ".type f,@function\nf:\n{}s_setpc_b64 s[30:31]\n.type k,@function\nk:\nv_mov_b32 v0, 0\n{call}s_endpgm\n",
        spill.replace("v63", "v127")
    );
    let folder = Folder::with(&[("unoptimised.s", &format!("{spill}s_endpgm\n")), ("callee.s", &module)]);
    let unoptimised = verdict(&folder, "unoptimised.s --cpu gfx942");
    assert!(unoptimised.contains("registers to spare") && !unoptimised.contains("Try"), "{unoptimised}");
    let caller = verdict(&folder, "callee.s --cpu gfx942 --function k");
    assert!(
        caller.contains("Calls f, which spills") && caller.contains("128 allocated, for its callee f"),
        "{caller}"
    );
    assert!(!caller.contains("gives"), "{caller}");
}

#[test]
fn without_comments_an_array_is_no_spill_and_a_spill_is_a_guess() {
    let store = "v_mov_b32 v1, 0\nscratch_store_dword off, v1, off offset:4\n";
    let folder = Folder::with(&[
        ("array.s", &format!("{store}scratch_load_dword v1, v0, off\ns_endpgm\n")),
        ("slot.s", &format!("{store}scratch_load_dword v1, off, off offset:4\ns_endpgm\n")),
    ]);
    assert!(!verdict(&folder, "array.s --cpu gfx942").contains("pill"));
    assert!(verdict(&folder, "slot.s --cpu gfx942").contains("Seems to spill 1 vector register"));
}

#[test]
fn a_what_if_does_not_change_why_it_spilled() {
    let folder = Folder::with(&[("ring.s", include_str!("../../../tests/fixtures/verdict/ring.s"))]);
    for what_if in ["", " --work-group-size 256"] {
        let verdict = verdict(&folder, &format!("ring.s{what_if}"));
        assert!(verdict.contains("limit 128, set by the work-group size of 1024"), "{verdict}");
        // Assembly would not show a waves-per-eu that asks for the same.
        assert!(verdict.contains("and no waves_per_eu above"), "{verdict}");
    }
}
