use lanescope_import::log::{Dump, Found, Indexer, Moment};
use lanescope_import::recognise;
use lanescope_protocol::workspace::Kind;

#[derive(Debug, Default, PartialEq)]
struct Index {
    dumps: Vec<Dump>,
    contexts: Vec<String>,
    remarks: Vec<String>,
}

fn index_in<'a>(chunks: impl IntoIterator<Item = &'a [u8]>) -> Index {
    let mut index = Index::default();
    let mut keep = |found: Found<'_>| match found {
        Found::Dump(dump, signatures) => {
            index.dumps.push(dump.clone());
            index.contexts.push(signatures.context(&dump.function));
        }
        Found::Unchanged { function, banner, .. } => {
            index.remarks.push(format!("{} left {function}", banner.pass))
        }
        Found::Oversized { line } => index.remarks.push(format!("oversized at {line}")),
        Found::Crash { pass, function, .. } => index.remarks.push(format!("{pass} crashed on {function}")),
    };
    let mut indexer = Indexer::default();
    chunks.into_iter().for_each(|chunk| indexer.feed(chunk, &mut keep));
    indexer.finish(&mut keep);
    index
}

/// Every case also shows that one-byte chunks give the same.
fn index(log: &str) -> Index {
    let whole = index_in([log.as_bytes()]);
    assert_eq!(whole, index_in(log.as_bytes().chunks(1)));
    whole
}

const DUMP: &str = "\
# Machine code for function k: NoPHIs, TracksLiveness

bb.0:
  %0:vgpr_32 = COPY $vgpr0 ; naïve.c:1
  S_ENDPGM 0, implicit %0:vgpr_32

# End machine code for function k.
";

fn fingerprint(log: &str) -> u64 {
    let [dump] = &index(log).dumps[..] else { panic!("expected one dump in {log}") };
    assert!(dump.complete, "{log}");
    dump.fingerprint
}

#[test]
fn banners_of_every_mode_name_their_pass() {
    for (banner, moment, pass) in [
        (
            "# *** IR Dump After Machine Instruction Scheduler (machine-scheduler) ***:",
            Moment::After,
            "machine-scheduler",
        ),
        ("# *** IR Dump Before Greedy Register Allocator ***:", Moment::Before, "Greedy Register Allocator"),
        ("; *** IR Dump After MachineSchedulerPass on k ***", Moment::After, "MachineSchedulerPass"),
        ("*** IR Dump After Live Interval Analysis (liveintervals) on k ***", Moment::After, "liveintervals"),
        ("# *** IR Dump After Fold on entry (fold) ***:", Moment::After, "fold"),
        ("# After Instruction Selection", Moment::After, "Instruction Selection"),
        (
            "********** REGISTER COALESCER **********\n********** Function: k\n********** INTERVALS **********\n\
             %0 [16r,32r:0) 0@16r\n\n\n\nRegMasks:\n********** MACHINEINSTRS **********",
            Moment::During,
            "register coalescer",
        ),
        (
            "*** IR Dump After Sink (sink) ***\ndefine void @k() {\n  a\n  b\n  ret void\n}",
            Moment::During,
            "",
        ),
    ] {
        let found = &index(&format!("{banner}\n{DUMP}")).dumps[0].banner;
        assert_eq!((found.moment, found.pass.as_str()), (moment, pass), "{banner}");
    }
}

#[test]
fn decoration_does_not_change_the_code() {
    let each_line = |edit: &dyn Fn(usize, &str) -> String| -> String {
        DUMP.lines().enumerate().map(|(number, line)| edit(number, line) + "\n").collect()
    };
    let in_diff = |removed: &str| {
        each_line(&|_, line| format!(" {line}")).replace("   S_END", &format!("{removed}\n+  S_END"))
    };
    for log in [
        DUMP.replace('\n', "\r\n"),
        format!("\u{feff}{DUMP}"),
        DUMP.trim_end().into(),
        DUMP.replace(' ', "\u{a0}"),
        DUMP.replace("bb.0", "0B\tbb.0").replace("  %0", "16B\t  %0"),
        each_line(&|_, line| format!("> {line}")),
        each_line(&|number, line| format!("2026-01-05T10:00:0{number}Z {line}")),
        in_diff("-  S_NOP 0"),
        in_diff("\x1b[31m-  S_NOP 0\x1b[0m"),
        format!(
            "-# Machine code for function k: IsSSA\n{}",
            each_line(&|_, line| format!("\x1b[32m+{line}\x1b[0m"))
        ),
    ] {
        assert_eq!(fingerprint(&log), fingerprint(DUMP), "{log}");
    }
    assert_ne!(fingerprint(&DUMP.replace("$vgpr0", "$vgpr1")), fingerprint(DUMP));
}

#[test]
fn the_new_pass_managers_diffs_have_only_blocks() {
    let log = "*** IR Dump After ISelPass on k ***\n-\n+bb.0:\n+  S_ENDPGM 0\n \n\
               *** IR Dump After NopPass on k ***\n bb.0:\n-  S_ENDPGM 0\n+  S_ENDPGM 1\n\n";
    let dumps = index(log).dumps;
    assert!(dumps.len() == 2 && dumps.iter().all(|dump| dump.complete && dump.function == "k"));
    let again = &index(&log[dumps[1].bytes.start as usize..dumps[1].bytes.end as usize]).dumps[0];
    assert!(again.text("", &again.banner).contains("k: TracksLiveness\nbb.0:\n  S_ENDPGM 1\n\n# End"));
}

#[test]
fn attributes_come_from_the_last_whole_module() {
    let log = format!(
        "*** IR Dump After A (a) ***\ntarget triple = \"amdgcn--\"\ndefine amdgpu_kernel void @k() #1 {{\n}}\n\
         attributes #0 = {{ other }}\nattributes #1 = {{ \"target-cpu\"=\"gfx90a\" }}\n\
         *** IR Dump After B (b) ***\ndefine amdgpu_kernel void @k() #0 {{\n}}\n{DUMP}"
    );
    assert_eq!(
        index(&log).contexts,
        [
            "target triple = \"amdgcn--\"\ndefine amdgpu_kernel void @k() #1 { ... }\nattributes #1 = { \"target-cpu\"=\"gfx90a\" }\n"
        ]
    );
}

#[test]
fn a_crash_ends_its_dump_and_is_reported() {
    let half = &DUMP[..DUMP.find("  S_END").unwrap()];
    let log = format!(
        "*** IR Dump After Sink (sink) on k omitted because no change ***\n\
         {half}Stack dump:\n2.\tRunning pass 'Greedy Register Allocator' on function '@k'\n{DUMP}"
    );
    let found = index(&log);
    assert_eq!(found.dumps.iter().map(|dump| dump.complete).collect::<Vec<_>>(), [false, true]);
    assert_eq!(found.remarks, ["sink left k", "Greedy Register Allocator crashed on k"]);
}

#[test]
fn a_log_cut_anywhere_keeps_what_came_before_and_can_be_fetched_again() {
    let log = format!("noise\n{DUMP}@s = constant c\"# Machine code for function x:\"\n{DUMP}");
    let whole = index(&log).dumps;
    assert_eq!(whole.iter().map(|dump| dump.line).collect::<Vec<_>>(), [2, 10]);
    let mut random = fastrand::Rng::with_seed(6);
    for cut in 0..log.len() {
        let bytes = &log.as_bytes()[..cut];
        let dumps = index_in(bytes.chunks(random.usize(1..40))).dumps;
        let ended = whole.iter().take_while(|dump| dump.bytes.end <= cut as u64).count();
        assert_eq!(dumps[..ended], whole[..ended]);
        for dump in dumps {
            let again = index_in([&bytes[dump.bytes.start as usize..dump.bytes.end as usize]]).dumps;
            assert_eq!(
                (again[0].fingerprint, again[0].complete),
                (dump.fingerprint, dump.complete),
                "cut at {cut}"
            );
        }
    }
}

#[test]
fn lines_are_traced_to_the_log_past_what_a_diff_removed() {
    let log = "x\n # Machine code for function k:\n bb.0:\n-  S_NOP 1\n-  S_NOP 2\n+  S_NOP 3\n # End machine code\n";
    let dump = &index(log).dumps[0];
    let text = dump.text("context\n", &dump.banner);
    for (needle, line_in_log) in [("bb.0", 3), ("S_NOP 3", 6)] {
        let line = text.lines().position(|line| line.contains(needle)).unwrap() as u32 + 1;
        assert_eq!(dump.line_in_log("context\n", line), line_in_log);
    }
}

#[test]
fn only_repeated_dumps_or_an_unread_rest_make_a_log() {
    let one = format!("# *** IR Dump After Sink (sink) ***:\n{DUMP}");
    let two_functions = one.clone() + &one.replace(" k", " j");
    let verdicts = [(one.as_str(), 0), (&one.repeat(2), 0), (&one, 1), (&two_functions, 1), ("name: k", 1)]
        .map(|(head, rest)| recognise("", head.as_bytes(), head.len() as u64 + rest) == Kind::PassLog);
    assert_eq!(verdicts, [false, true, true, false, false]);
}
