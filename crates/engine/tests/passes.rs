use lanescope_engine::Input;
use lanescope_engine::passes::Log;
use lanescope_protocol::LogError;
use lanescope_protocol::passes::{History, Phase, Printed};
use lanescope_protocol::{Settings, Tracker};

const MODULE: &str = r#"*** IR Dump After Lowering (lowering) ***
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k() #0 {
  ret void
}
attributes #0 = { "amdgpu-flat-work-group-size"="1,256" "target-cpu"="gfx90a" }
"#;

/// A function that holds `tuples` values of 32 registers at once.
fn code(name: &str, properties: &str, tuples: u32) -> String {
    let defs: String = (0..tuples).map(|reg| format!("  %{reg}:vreg_1024_align2 = IMPLICIT_DEF\n")).collect();
    let uses: String = (0..tuples).map(|reg| format!(", implicit %{reg}:vreg_1024_align2")).collect();
    format!(
        "# Machine code for function {name}: {properties}, TracksLiveness\n\nbb.0:\n{defs}  S_ENDPGM 0{uses}\n\n\
         # End machine code for function {name}.\n\n"
    )
}

fn after(pass: &str, properties: &str, tuples: u32) -> String {
    format!("# *** IR Dump After A Pass ({pass}) ***:\n{}", code("k", properties, tuples))
}

fn read(text: &str) -> Log {
    let mut log = Log::new(&Settings::default(), None, 0).unwrap();
    text.as_bytes().chunks(7).for_each(|chunk| log.feed(chunk).unwrap());
    log.finish().unwrap();
    log
}

fn sentences(history: &History) -> Vec<String> {
    history.findings.iter().map(|finding| history.sentence(finding)).collect()
}

#[test]
fn the_passes_that_cost_waves_are_named() {
    let passes = [("isel", 2), ("cse", 3), ("dce", 2), ("dce", 2), ("sched", 4)];
    let log = MODULE.to_owned() + &passes.map(|(pass, tuples)| after(pass, "IsSSA", tuples)).concat();
    let history = read(&log).history(0).unwrap();
    let rows: Vec<_> = history
        .passes
        .iter()
        .map(|pass| (pass.label.as_str(), pass.changed, pass.figures.occupancy))
        .collect();
    // gfx90a shares 512 registers among at most 8 waves.
    assert_eq!(
        rows,
        [
            ("isel", true, Some(8)),
            ("cse", true, Some(5)),
            ("dce", true, Some(8)),
            ("dce:2", false, Some(8)),
            ("sched", true, Some(4))
        ]
    );
    assert_eq!(
        sentences(&history),
        [
            "cse costs 3 waves until dce: 8 → 5 waves, 64 → 96 vector registers",
            "dce gains 3 waves: 5 → 8 waves, 96 → 64 vector registers",
            "sched costs 4 waves: 8 → 4 waves, 64 → 128 vector registers",
        ]
    );
    assert_eq!(history.main_finding().unwrap().index, 4);
}

#[test]
fn a_print_before_log_blames_the_pass_of_the_banner_before() {
    let log = [("sched", 1), ("wqm", 2)]
        .map(|(pass, tuples)| after(pass, "NoPHIs", tuples).replace("After", "Before"));
    let history = read(&log.concat()).history(0).unwrap();
    assert_eq!(sentences(&history), ["sched raises the peak most, by 32: 32 → 64 vector registers"]);
    assert_eq!((history.passes[1].pass.as_str(), history.passes[1].figures.occupancy), ("wqm", None));
}

#[test]
fn mixed_registers_count_together_and_allocated_code_pays_for_its_holes() {
    let dump = |pass: &str, properties: &str, scalar: &str, vector: &str| {
        format!(
            "# *** IR Dump After A Pass ({pass}) ***:\n# Machine code for function k: NoPHIs, TracksLiveness{properties}\nbb.0:\n\
             {scalar} = S_MOV_B32 0\n{vector} = COPY {scalar}\nS_ENDPGM 0, implicit {scalar}, implicit {vector}\n# End machine code\n"
        )
    };
    let log = [
        MODULE.into(),
        dump("sched", "", "%0:sreg_32", "%1:vgpr_32"),
        dump("virtregrewriter", "", "$sgpr4", "%1:vgpr_32"),
        dump("virtregrewriter", ", NoVRegs", "$sgpr4", "$vgpr127"),
    ];
    let history = read(&log.concat()).history(0).unwrap();
    let rows: Vec<_> = history
        .passes
        .iter()
        .map(|pass| {
            (
                pass.phase,
                pass.figures.peak.sgpr,
                pass.figures.peak.vgpr,
                pass.figures.copies,
                pass.figures.occupancy,
            )
        })
        .collect();
    assert_eq!(
        rows,
        [
            (Phase::OutOfSsa, 1, 1, 1, Some(8)),
            (Phase::Allocation, 1, 1, 1, Some(8)),
            (Phase::Allocated, 1, 1, 1, Some(4))
        ]
    );
}

#[test]
fn a_cut_dump_is_listed_but_never_blamed() {
    let log = MODULE.to_owned() + &after("isel", "IsSSA", 4) + &after("cse", "IsSSA", 4);
    let log = read(&log[..log.rfind("S_ENDPGM").unwrap()]);
    let history = log.history(0).unwrap();
    assert_eq!((history.passes[1].printed, history.findings.len()), (Printed::Cut, 0));
    assert!(log.diagnostics()[0].message.contains("breaks off"));
}

#[test]
fn host_code_is_left_out_and_a_second_compilation_is_kept_apart() {
    let host = "# Machine code for function main: IsSSA\nbb.0:\n  %0:gr32 = COPY $edi\n# End machine code\n";
    let once = after("isel", "IsSSA", 1) + &after("sched", "NoPHIs", 2);
    let log = read(&[host, MODULE, &once, &MODULE.replace("gfx90a", "gfx942"), &once].concat());
    let found: Vec<_> = log
        .functions()
        .map(|function| (function.title(), log.history(function.id).unwrap().target.unwrap().processor))
        .collect();
    assert_eq!(found, [("k".into(), "gfx90a".into()), ("k (compilation 2)".into(), "gfx942".into())]);
}

#[test]
fn a_bad_line_is_reported_once_at_its_line_in_the_log() {
    let text = [MODULE.into(), after("a", "IsSSA", 1), after("b", "IsSSA", 2)]
        .concat()
        .replace("bb.0:", "bb.0:\n  %9:vgpr_32 = ");
    let log = read(&text);
    let lines: Vec<_> =
        log.diagnostics().iter().map(|found| text.lines().nth(found.line as usize - 1).unwrap()).collect();
    assert_eq!(lines, ["  %9:vgpr_32 = "]);
    assert!(log.history(0).unwrap().passes.iter().all(|pass| !pass.figures.exact));
}

#[test]
fn a_damaged_dump_costs_only_its_own_figures() {
    let foreign = "# Machine code for function k: IsSSA\nbb.0:\n  %0:gr32 = COPY $edi\n# End machine code\n";
    let log = [
        &after("a", "IsSSA", 1),
        foreign,
        &after("b", "IsSSA", 2).replace("bb.0:", "bb.0:\n\0"),
        &after("c", "IsSSA", 3),
    ];
    let history = read(&log.concat()).history(0).unwrap();
    let rows: Vec<_> = history.passes.iter().map(|pass| pass.cells()[1].clone()).collect();
    assert_eq!(rows, ["32", "–", "~64", "96"]);
    assert_eq!(history.findings, []);
}

#[test]
fn an_extracted_dump_stands_alone_under_its_own_pass() {
    let text = [
        MODULE,
        &after("sched", "NoPHIs", 4),
        "*** IR Dump After Quads (wqm) on k omitted because no change ***\n",
    ]
    .concat();
    let log = read(&text);
    let range = log.locate(0, 1).unwrap();
    let bytes = &text[range.start as usize..range.end as usize];
    let input = Input::open(log.extract(0, 1, bytes.as_bytes()).unwrap(), &Settings::default());
    let summary = input.analysis(0).summary(Tracker::Upward);
    assert_eq!((summary.title().as_str(), summary.peak.vgpr, summary.occupancy), ("k (wqm)", 128, Some(4)));
    assert_eq!(log.extract(0, 1, bytes.replace("%3", "%4").as_bytes()), Err(LogError::Changed.into()));
}

#[test]
fn a_bundle_opens_after_the_source_line_comment() {
    let bundle = "bb.0:\n  BUNDLE debug-location !1; k.c:1 {\n    S_NOP 0\n  }\n";
    assert_eq!(read(&code("k", "NoVRegs", 0).replace("bb.0:\n", bundle)).diagnostics(), []);
}

#[test]
fn logs_past_the_limit_and_logs_without_code_are_refused() {
    let refusal = Log::new(&Settings::default(), None, (2 << 30) + 1).err();
    assert_eq!(refusal, Some(LogError::TooLarge { gigabytes: 2 }.into()));
    let mut log = Log::new(&Settings::default(), None, 0).unwrap();
    log.feed(MODULE.as_bytes()).unwrap();
    assert_eq!(log.finish(), Err(LogError::NoDump.into()));
}
