//! Attribution to source lines. The small cases' figures follow by reasoning from their code.

use lanescope_engine::source::Candidates;
use lanescope_engine::{Input, Session, link};
use lanescope_protocol::link::{self as links, Contents, ViewState};
use lanescope_protocol::source::{
    Doubt, HOW_TO_GET_LINES, LinePair, LineVariable, PairLines, SourceLine, SourceReport, SourceText,
};
use lanescope_protocol::{Answers, Settings, Tracker};

const ASSEMBLY: &str = include_str!("../../../fuzz/seeds/assembly/inlined.s");
const MIR: &str = include_str!("../../../fuzz/seeds/mir/inlined.mir");
const TRITON: &str = include_str!("../../../public/examples/triton.txt");
const TRITON_SOURCE: &str = include_str!("../../../public/examples/triton-source.txt");

fn input(text: &str) -> Input {
    Input::open(text.into(), &Settings::default())
}

fn report(text: &str) -> SourceReport {
    input(text).analysis(0).source_report()
}

/// The lines for which `figure` is not zero.
fn column(lines: &[SourceLine], figure: fn(&SourceLine) -> u32) -> Vec<String> {
    lines
        .iter()
        .filter(|line| figure(line) > 0)
        .map(|line| format!("{} {}", line.place(), figure(line)))
        .collect()
}

fn line(report: &SourceReport, number: u32) -> &SourceLine {
    &report.lines[report.position_of(number).unwrap()]
}

#[test]
fn a_spill_belongs_to_the_line_that_made_its_value_in_the_kernels_own_file() {
    let report = report(ASSEMBLY);
    assert_eq!(report.files, ["/src/k.hip", "/src/tile.h"]);
    assert_eq!(column(&report.lines, |line| line.vgpr_spills), ["k.hip:2 1"]);
    assert_eq!(column(&report.lines, |line| line.vgpr_reloads), ["k.hip:2 1"]);
    assert_eq!(column(&line(&report, 2).inlined, |line| line.vgpr_spills), ["tile.h:8 1"]);
    let lifetime = line(&report, 2).lifetimes.iter().find(|lifetime| lifetime.uses == [5]).unwrap();
    assert_eq!(
        (lifetime.registers, lifetime.until, lifetime.is_spilled, lifetime.spans_loop),
        (1, 5, true, true)
    );
    assert_eq!(line(&report, 3).variables, ["sum"]);
}

#[test]
fn another_file_takes_its_own_lines_and_leaves_the_rest() {
    let settings = Settings { source_file: Some("tile.h".into()), ..Settings::default() };
    let report = Input::open(MIR.into(), &settings).analysis(0).source_report();
    assert_eq!(report.file(), Some("/src/tile.h"));
    assert_eq!(
        column(&report.lines, |line| line.instructions),
        ["no source line 1", "tile.h:8 1", "k.hip:5 1"]
    );
}

#[test]
fn a_value_without_a_line_takes_that_of_its_first_use() {
    let report = report(MIR);
    let loaded = line(&report, 2);
    // The address is made with no line, and lives on beside the four registers that are loaded.
    assert_eq!((loaded.held, loaded.inferred, &loaded.variables[..]), (6, true, &["old".to_owned()][..]));
    assert_eq!(column(&report.lines, |line| line.held), ["k.hip:2 6"]);
}

#[test]
fn a_dump_has_its_chains_and_names_in_comments() {
    let report = report(
        "# Machine code for function k: IsSSA\nbb.0:
  %0:vreg_64 = IMPLICIT_DEF debug-location !6; ./tile.h:8:5 @[ ./tile.h:13:3 @[ k.hip:2:3 ] ]
  DBG_VALUE %0:vreg_64, $noreg, !\"old\", !DIExpression(), debug-location !5; k.hip:0 line no:2
  S_ENDPGM 0, implicit %0:vreg_64, debug-location !7; k.hip:5:1\n# End machine code for function k.\n",
    );
    let outer = line(&report, 2);
    assert_eq!((outer.held, &outer.variables[0][..]), (2, "old"));
    assert_eq!([&outer.inlined[0], &outer.inlined[0].inlined[0]].map(|inner| inner.line), [13, 8]);
}

#[test]
fn dwarf_directives_give_what_the_comments_do() {
    let without_callers: Vec<&str> = TRITON.lines().map(|line| line.split(" @[").next().unwrap()).collect();
    assert_eq!(report(&without_callers.join("\n")), report(TRITON));
}

/// The three figures were counted apart from Lanescope, by following each spilled register to its `.loc`.
#[test]
fn the_verdict_leads_with_the_lines_that_spill() {
    let names = vec![LineVariable { file: "attn.py".into(), line: 19, name: "res".into() }];
    let input = input(TRITON).with_variables(names);
    let (summary, report) = (input.analysis(0).summary(Tracker::Upward), input.analysis(0).source_report());
    assert_eq!(
        summary.spilled_from.unwrap(),
        "64 from attn.py:19, 32 from :20, 22 reloaded in the loop from :24"
    );
    assert_eq!(report.lines.iter().map(|line| line.vgpr_spills).sum::<u32>(), 119);
    assert_eq!((line(&report, 19).lifetimes[0].until, &line(&report, 19).variables[0][..]), (38, "res"));
}

#[test]
fn spills_that_the_compiler_counts_and_the_code_lacks_have_no_line() {
    let stating = |count: u32| {
        let metadata = format!(
            ".amdgpu_metadata\n---\namdhsa.kernels:\n  - .name: k\n    .vgpr_spill_count: {count}\n...\n.end_amdgpu_metadata\n"
        );
        column(&report(&format!("{ASSEMBLY}{metadata}")).lines, |line| line.vgpr_spills)
    };
    assert_eq!(stating(3), ["no source line 2", "k.hip:2 1"]);
    assert_eq!(stating(0), [""; 0]);
}

#[test]
fn code_that_spills_without_lines_says_how_to_get_them() {
    let has_note = |text: &str| {
        input(text)
            .analysis(0)
            .summary(Tracker::Upward)
            .verdict
            .notes
            .iter()
            .any(|note| note == HOW_TO_GET_LINES)
    };
    assert_eq!([ASSEMBLY, &ASSEMBLY.replace(".loc", ";")].map(has_note), [false, true]);
}

fn text_among(code: &str, files: &[(&str, &str)]) -> Option<SourceText> {
    let (input, paths) = (input(code), files.iter().map(|(path, _)| path.to_string()).collect::<Vec<_>>());
    let candidates =
        Candidates { paths: &paths, build: "new/k.s", read: &|position| Some(files[position].1.into()) };
    input.analysis(0).source_text(input.analysis(0).source_report().file()?, &candidates)
}

#[test]
fn the_longest_suffix_wins_then_the_text_that_fits_then_the_nearest() {
    let from = |files: &[(&str, &str)]| text_among(TRITON, files).and_then(|found| found.from);
    let shifted = format!("\n\n{TRITON_SOURCE}");
    assert_eq!(
        from(&[("x/attention/attn.py", &shifted), ("attn.py", TRITON_SOURCE)]).unwrap(),
        "x/attention/attn.py"
    );
    assert_eq!(from(&[("old/attn.py", TRITON_SOURCE), ("new/attn.py", &shifted)]).unwrap(), "old/attn.py");
    assert_eq!(
        from(&[("new/attn.py", TRITON_SOURCE), ("old/attn.py", TRITON_SOURCE)]).unwrap(),
        "new/attn.py"
    );
    assert_eq!(from(&[("my_attn.py", TRITON_SOURCE)]), None);
}

#[test]
fn a_text_that_was_not_compiled_is_doubted_however_its_lines_end() {
    let doubt = |code: &str, name, text: &str| text_among(code, &[(name, text)]).unwrap().doubt;
    assert_eq!(doubt(TRITON, "attn.py", &format!("\u{feff}{}", TRITON_SOURCE.replace('\n', "\r\n"))), None);
    assert!(matches!(
        doubt(TRITON, "attn.py", &format!("\n{TRITON_SOURCE}")),
        Some(Doubt::NoCodeThere { .. })
    ));
    let cut = TRITON_SOURCE.lines().take(37).collect::<Vec<_>>().join("\n");
    assert_eq!(doubt(TRITON, "attn.py", &cut), Some(Doubt::MissingLine { line: 38 }));

    // `printf 'a\n' | md5sum`
    let summed = "k:\n.file 0 \"/s\" \"k.c\" md5 0x60b725f10c9c85c70d97880dfe8191b3\n.loc 0 1 1\ns_endpgm\n";
    assert_eq!(
        ["a\n", "a\r\n", "b\n"].map(|text| doubt(summed, "k.c", text)),
        [None, None, Some(Doubt::Checksum)]
    );
}

#[test]
fn embedded_source_is_read_and_travels_only_if_it_is_kept() {
    for (code, text) in [(ASSEMBLY, "a\n\"b\"é\n"), (MIR, "a\nb\n")] {
        assert_eq!(text_among(code, &[]).unwrap().text, text);
        let through_link = |is_kept: bool| {
            let contents = Contents::of_one("k", links::Input::Text(code.into()), ViewState::default());
            let made = link::encode(contents, false, &|_| is_kept).unwrap();
            assert_eq!(made.embedded, ["/src/k.hip"]);
            let links::Input::Text(code) = link::decode(&made.fragment).unwrap().documents.remove(0).input
            else {
                panic!()
            };
            code
        };
        assert_eq!(through_link(true), code);
        assert!(!through_link(false).contains("source"));
        assert_eq!(report(&through_link(false)).lines, report(code).lines);
    }
}

#[test]
fn a_line_that_moved_is_paired_with_itself_and_an_edited_one_with_its_neighbour() {
    let texts = ["load\nx = 1\nfor\n}\nstore\n}", "x = 2\nfor\n}\nload\nnew\nstore\n}"];
    let pairs = Session::default().answer(PairLines(texts.map(String::from))).unwrap();
    let compared: Vec<[u32; 2]> =
        pairs.into_iter().map(LinePair::compared).map(|pair| pair.map(|line| line.unwrap_or(0))).collect();
    assert_eq!(compared, [[1, 4], [2, 1], [3, 2], [4, 3], [1, 4], [0, 5], [5, 6], [6, 7]]);
}

#[test]
fn any_two_texts_have_each_line_in_one_row_and_in_order() {
    let mut random = fastrand::Rng::with_seed(16);
    for _ in 0..300 {
        let texts = [(); 2]
            .map(|()| (0..random.usize(..14)).map(|_| format!("{}\n", random.u8(..12))).collect::<String>());
        let pairs = Session::default().answer(PairLines(texts.clone())).unwrap();
        for (side, text) in texts.iter().enumerate() {
            assert!(
                pairs.iter().filter_map(|pair| pair.lines[side]).eq(1..=text.lines().count() as u32),
                "{texts:?}"
            );
        }
    }
}

/// Code from two lines of `k.py`, whose values Triton calls `x` and `y`.
fn named_kernel(lines: [u32; 2]) -> Input {
    let [x, y] = lines;
    let code = format!(
        "k:\n.file 1 \"/w/src\" \"k.py\"\n.loc 1 {x} 1\nv_mov_b32 v0, 0\n.loc 1 {y} 1\nv_mov_b32 v1, 0\n\
         .loc 1 4 1\nglobal_store_dword v0, v1, s[0:1]\ns_endpgm\n"
    );
    let variable = |(line, name): (u32, &str)| LineVariable { file: "k.py".into(), line, name: name.into() };
    input(&code).with_variables([(x, "x"), (y, "y")].map(variable).into())
}

fn text_of(input: &Input, files: &[(&str, &str)]) -> SourceText {
    let paths: Vec<String> = files.iter().map(|(path, _)| path.to_string()).collect();
    let candidates = Candidates { paths: &paths, build: "k.s", read: &|file| Some(files[file].1.into()) };
    input.analysis(0).source_text("/w/src/k.py", &candidates).unwrap()
}

const COMPILED: &str = "def k():\n  x = f()\n  y = g()\n  store(x, y)\n";
const SWAPPED: &str = "def k():\n  y = g()\n  x = f()\n  store(x, y)\n";

#[test]
fn python_whose_lines_assign_other_variables_is_doubted() {
    let doubt = |text| text_of(&named_kernel([2, 3]), &[("k.py", text)]).doubt;
    assert_eq!(doubt(COMPILED), None);
    assert_eq!(doubt(SWAPPED), Some(Doubt::OtherVariable { line: 2 }));
    assert_eq!(doubt("x = f(  # (\n  1)\ny += g()\nstore(x, y)\n"), None);
    assert_eq!(doubt("def k():\n  for i in r:\n    z, y = g()\n  store(x, y)\n"), None);
}

#[test]
fn a_confirmed_text_wins_over_an_edited_one_at_the_compiled_path() {
    let found = text_of(&named_kernel([2, 3]), &[("kept/k.py", COMPILED), ("src/k.py", SWAPPED)]);
    assert_eq!((found.from.unwrap().as_str(), found.doubt), ("kept/k.py", None));
}

#[test]
fn without_the_old_text_lines_are_paired_by_their_variables() {
    let builds = [named_kernel([2, 3]), named_kernel([3, 2])];
    let reports = builds.each_ref().map(|build| build.analysis(0).source_report());
    let texts = builds.each_ref().map(|build| text_of(build, &[("k.py", SWAPPED)]));
    let query = PairLines::of([0, 1].map(|side| (&reports[side], Some(&texts[side])))).unwrap();
    let pairs: Vec<_> =
        Session::default().answer(query).unwrap().into_iter().map(LinePair::compared).collect();
    assert!(pairs.contains(&[Some(2), Some(3)]) && pairs.contains(&[Some(3), Some(2)]), "{pairs:?}");
}

/// Clang compiles an OpenCL kernel as a stub, on its first line, that inlines the body.
#[test]
fn a_value_in_an_inlined_body_lives_to_the_end_of_its_loop() {
    let code = "k:\n.file 1 \"/w\" \"k.cl\"\n.loc 1 1 0\ns_nop 0\n.loc 1 3 1 ; k.cl:3:1 @[ k.cl:1 ]\nv_mov_b32 v0, 0\n\
        .L1:\n.loc 1 5 1 ; k.cl:5:1 @[ k.cl:1 ]\nv_add_u32 v1, v0, v1\n\
        .loc 1 6 1 ; k.cl:6:1 @[ k.cl:1 ]\ns_cbranch_scc1 .L1\ns_endpgm\n";
    assert_eq!(line(&report(code), 3).lifetimes[0].until, 6);
}

#[test]
fn a_function_without_lines_has_all_its_figures_on_line_zero() {
    let input = input(&TRITON.replace(".loc", ";"));
    let [all] = &input.analysis(0).counted_lines(&SourceReport::default())[..] else { panic!("one line") };
    assert_eq!((all.line, all.held, all.vgpr_spills, all.in_loops().vgpr_reloads), (0, 373, 119, 22));
}

#[test]
fn a_source_file_that_the_code_lacks_is_named() {
    let settings = Settings { source_file: Some("nope.h".into()), ..Settings::default() };
    let notes = Input::open(TRITON.into(), &settings).analysis(0).summary(Tracker::Upward).verdict.notes;
    assert!(notes.iter().any(|note| note.contains("nope.h") && note.contains("attn.py")), "{notes:?}");
}

#[test]
fn before_allocation_a_spill_with_no_line_takes_the_line_of_its_reload() {
    let dump = "# Machine code for function k: NoPHIs, TracksLiveness\nbb.0:\n\
        S_NOP 0, implicit $sgpr32, debug-location !0; k.c:2:1\n\
        %0:vgpr_32 = V_MOV_B32_e32 0, implicit $exec\n\
        SI_SPILL_V32_SAVE %0:vgpr_32, %stack.0, $sgpr32, 0, implicit $exec :: (store (s32) into %stack.0, addrspace 5)\n\
        %1:vgpr_32 = SI_SPILL_V32_RESTORE %stack.0, $sgpr32, 0, implicit $exec :: (load (s32) from %stack.0, addrspace 5)\n\
        S_ENDPGM 0, implicit %1:vgpr_32, debug-location !1; k.c:7:1\n# End machine code for function k.\n";
    assert_eq!(column(&report(dump).lines, |line| line.vgpr_spills), ["k.c:7 1"]);
}

#[test]
fn spills_of_values_with_no_line_take_the_line_that_uses_their_reload() {
    let spill =
        |value| format!("v_mov_b32 v0, {value}\nscratch_store_dword off, v0, off ; 4-byte Folded Spill\n");
    let code = format!(
        "k:\n.file 1 \"/w\" \"k.c\"\n.loc 1 0 0\n{}s_cbranch_scc1 .L1\n{}.L1:\n\
         scratch_load_dword v1, off, off ; 4-byte Folded Reload\n.loc 1 7 1\nv_add_u32 v1, v1, v1\n\
         global_store_dword v1, v1, s[0:1]\ns_endpgm\n",
        spill(0),
        spill(1)
    );
    assert_eq!(column(&report(&code).lines, |line| line.vgpr_spills), ["k.c:7 2"]);
}
