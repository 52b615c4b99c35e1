//! The options of clause forming, the older bundle form, and that a KILL changes only liveness.

mod common;

use common::{class, clauses, index, read, rewrite};
use expect_test::expect;
use lanescope_analysis::{Liveness, Point, Tracker};
use lanescope_ir::Function;
use lanescope_ir::RegisterName;
use lanescope_transform::{
    ClauseEnd, ClauseOptions, Clauses, Excess, Hint, Outcome, PressureCheck, Reason, Refusal, bundle_clauses,
};

fn form(text: &str, cpu: &str, options: ClauseOptions) -> (String, Clauses) {
    let (output, mut found) = rewrite(text, cpu, |edit| clauses(edit, options));
    (output, found.remove(0))
}

/// Loads through one pointer, each into a result that `result` spells, and then reads them all.
fn loads(count: usize, attributes: &str, result: impl Fn(usize) -> String) -> String {
    let mut text = format!(
        "--- |\n  define void @f() #0 {{ ret void }}\n  attributes #0 = {{ {attributes} }}\n...\n---\nname: f\n\
         body: |\n  bb.0:\n    %p:vreg_64 = IMPLICIT_DEF\n"
    );
    text.extend(
        (0..count).map(|reg| format!("    {} = GLOBAL_LOAD_DWORD %p, 0, 0, implicit $exec\n", result(reg))),
    );
    text.extend((0..count).map(|reg| format!("    S_NOP 0, implicit %{reg}\n")));
    text
}

fn lengths(text: &str, options: ClauseOptions) -> Vec<u32> {
    form(text, "gfx900", options).1.clauses.iter().map(|clause| clause.length).collect()
}

#[test]
fn each_limit_can_be_changed() {
    let text = |attributes| loads(70, attributes, |reg| format!("%{reg}:vgpr_32"));
    let (plain, default) = (text("nounwind"), ClauseOptions::default());
    // Ten waves leave 24 VGPRs, and the pointer takes two.
    assert_eq!(lengths(&plain, default), [15, 7]);
    assert_eq!(lengths(&plain, ClauseOptions { max_length: Some(10), ..default }), [10, 10, 2]);
    assert_eq!(
        lengths(&plain, ClauseOptions { pressure_check: PressureCheck::Off, ..default }),
        [15, 15, 15, 15, 10]
    );
    assert_eq!(lengths(&plain, ClauseOptions { xnack: Some(false), ..default }), []);

    let without_xnack = text(r#""target-features"="-xnack""#);
    assert_eq!(lengths(&without_xnack, default), []);
    assert_eq!(lengths(&without_xnack, ClauseOptions { xnack: Some(true), ..default }), [15, 7]);

    let tight = text(r#""amdgpu-waves-per-eu"="10,10" "amdgpu-flat-work-group-size"="1,64""#);
    assert_eq!(lengths(&tight, default), [10]);
    assert_eq!(lengths(&tight, ClauseOptions { pressure_check: PressureCheck::Whole, ..default }), [15, 7]);
}

#[test]
fn remarks_name_what_ended_each_clause() {
    let text = loads(24, "nounwind", |reg| format!("%{reg}:vgpr_32"));
    let remarks = form(&text, "gfx900", ClauseOptions::default()).1.remarks;
    let ends: Vec<_> =
        remarks.into_iter().filter_map(|remark| Some((remark.outcome, remark.reason?))).collect();
    let excess = Excess::Occupancy { vector: 25, scalar: 0, least: 10, waves: 9 };
    for (outcome, end) in [
        (Outcome::Note, ClauseEnd::LengthLimit(15)),
        (Outcome::Note, ClauseEnd::PressureOfNext(excess)),
        (Outcome::Declined, ClauseEnd::PressureOfFirst(excess)),
    ] {
        assert!(ends.contains(&(outcome, Reason::ClauseEnd(end))), "{ends:#?}");
    }
}

#[test]
fn a_bundle_has_early_clobber_results() {
    let text = "bb.0:
  %0:vreg_128 = IMPLICIT_DEF
  undef %1.sub0:vreg_128 = GLOBAL_LOAD_DWORD %0.sub0_sub1, 0, 0, implicit $exec
  %1.sub1 = GLOBAL_LOAD_DWORD %0.sub0_sub1, 4, 0, implicit $exec
  %2:vgpr_32 = GLOBAL_LOAD_DWORD killed %0.sub2_sub3, 0, 0, implicit $exec
  S_ENDPGM 0, implicit %1, implicit %2
";
    expect![[r#"
        bb.0:
          %0:vreg_128 = IMPLICIT_DEF
          undef early-clobber %1.sub0_sub1:vreg_128, early-clobber %2:vgpr_32 = BUNDLE %0, implicit $exec {
            undef %1.sub0:vreg_128 = GLOBAL_LOAD_DWORD %0.sub0_sub1, 0, 0, implicit $exec
            internal %1.sub1 = GLOBAL_LOAD_DWORD %0.sub0_sub1, 4, 0, implicit $exec
            %2:vgpr_32 = GLOBAL_LOAD_DWORD %0.sub2_sub3, 0, 0, implicit $exec
          }
          S_ENDPGM 0, implicit %1, implicit %2
    "#]]
    .assert_eq(&form(text, "gfx900", ClauseOptions { hint: Hint::Bundle, ..ClauseOptions::default() }).0);
}

#[test]
fn a_bundle_of_wide_tuples_is_over_the_budget_where_kills_are_not() {
    let attributes = r#""amdgpu-waves-per-eu"="10,10" "amdgpu-flat-work-group-size"="1,64""#;
    let text = loads(10, attributes, |reg| format!("undef %{reg}.sub0:vreg_512"));
    let [kills, bundle] = [Hint::Kill, Hint::Bundle]
        .map(|hint| form(&text, "gfx900", ClauseOptions { hint, ..ClauseOptions::default() }).1);
    assert_eq!((kills.clauses[0].overfull, bundle.clauses[0].overfull), (None, Some((10 * 16 + 2, 24))));
    assert!(bundle.remarks.iter().any(|remark| remark.outcome == Outcome::Warning));
}

#[test]
fn the_bundler_waits_for_allocation() {
    let text = loads(2, "nounwind", |reg| format!("%{reg}:vgpr_32"));
    let (output, found) = rewrite(&text, "gfx900", bundle_clauses);
    assert_eq!(output, text);
    let why = Refusal::StillVirtual(RegisterName::Word("p".into()));
    assert_eq!(found[0].remarks[0].reason, Some(Reason::Refusal(why)));
}

#[test]
fn a_header_repeats_no_memory_operand_of_the_same_size() {
    let text = "bb.0:
  $vgpr2 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 0, 0, implicit $exec, debug-location !3 :: (load (s32), addrspace 1)
  $vgpr3 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 4, 0, implicit $exec :: (load (<2 x s16>), addrspace 1)
  $vgpr4 = GLOBAL_LOAD_USHORT $vgpr0_vgpr1, 8, 0, implicit $exec :: (load (s16), addrspace 1)
";
    let (output, _) = rewrite(text, "gfx900", bundle_clauses);
    assert!(
        output.contains("$exec, debug-location !3 :: (load (s32), addrspace 1), (load (s16), addrspace 1) {"),
        "{output}"
    );
}

/// Loads whose addresses are parts of earlier results, with other code among them, in a loop.
fn random_loads(random: &mut fastrand::Rng) -> String {
    let mut sizes = vec![8];
    let mut text = format!("bb.0:\n  %0:{} = IMPLICIT_DEF\nbb.1:\n", class('v', 8));
    for _ in 0..random.usize(2..30) {
        let reg = random.usize(..sizes.len());
        let pair = match sizes[reg] / 2 {
            1 => format!("%{reg}"),
            pairs => format!("%{reg}.{}", index(2 * random.usize(..pairs), 2)),
        };
        let (new, size) = (sizes.len(), 2 << random.usize(..2));
        text += &match random.u8(..10) {
            0 => format!("  S_NOP 0, implicit {pair}\n"),
            1 => format!("  DBG_VALUE {pair}, 0, 0\n"),
            2 => format!("  %0.sub2_sub3 = GLOBAL_LOAD_DWORDX2 {pair}, 0, 0, implicit $exec\n"),
            _ => {
                sizes.push(size);
                format!(
                    "  %{new}:{} = GLOBAL_LOAD_DWORDX{size} {pair}, 0, 0, implicit $exec\n",
                    class('v', size)
                )
            }
        };
    }
    text + "  S_CBRANCH_SCC1 %bb.1, implicit undef $scc\nbb.2:\n  S_ENDPGM 0\n"
}

fn points_without_kills(function: &Function, liveness: &Liveness) -> Vec<Point> {
    liveness
        .points
        .all()
        .filter(|point| &*function.opcode(liveness.points.head(*point)).name != "KILL")
        .collect()
}

#[test]
fn a_kill_changes_nothing_but_liveness_inside_its_clause() {
    let mut kills = 0;
    for seed in 0..300 {
        let text = random_loads(&mut fastrand::Rng::with_seed(seed));
        let (output, found) = form(&text, "gfx90a", ClauseOptions::default());
        let (added, kept): (Vec<&str>, Vec<&str>) =
            output.lines().partition(|line| line.starts_with("  KILL "));
        assert_eq!(kept, text.lines().collect::<Vec<_>>(), "seed {seed}");
        kills += added.len();

        let modules = [&text, &output].map(|text| read(text, "gfx90a"));
        let [before, after] = [0, 1].map(|side| Liveness::new(&modules[side].functions[0]));
        let moved = points_without_kills(&modules[1].functions[0], &after);
        let points = before.points.by_inst();
        let spans: Vec<_> = found
            .clauses
            .iter()
            .map(|clause| points[clause.first].unwrap()..=points[clause.last].unwrap())
            .collect();
        for (was, now) in before.points.all().zip(moved) {
            let (old, new) = (Tracker::at(&before, was.writing()), Tracker::at(&after, now.writing()));
            let Some(span) = spans.iter().find(|span| span.contains(&was)) else {
                assert!(
                    old.live().eq(new.live()),
                    "seed {seed}: liveness changed outside a clause\n{output}"
                );
                continue;
            };
            assert!(old.live().all(|live| new.lanes(live.reg).contains(live.lanes)), "seed {seed}");
            // No result may take a register that any load of the clause reads.
            let reads = before
                .points
                .all()
                .filter(|point| span.contains(point))
                .flat_map(|point| before.accesses(point));
            assert!(
                reads.into_iter().all(|access| new.lanes(access.reg).contains(access.read)),
                "seed {seed}\n{output}"
            );
        }
    }
    assert!(kills > 300, "only {kills} KILLs were tried");
}
