//! Expected waves follow from gfx942's 512 vector registers, which are given out in eights.

use std::collections::HashMap;

use lanescope_engine::Session;
use lanescope_engine::files::MemoryFiles;
use lanescope_protocol::difference::Status;
use lanescope_protocol::export::{Print, Report};
use lanescope_protocol::kernels::{
    Arrangement, Arrow, Column, Comparing, Filter, GetOutline, ListRows, Locate, Measure, Outline, Place,
    Retain, Role, Row, Sort, Spilling, Trend,
};
use lanescope_protocol::workspace::{Build, BuildId, StatedLaunch, Trait};
use lanescope_protocol::{Answers, Error, Limiter, Settings};

/// What `-Rpass-analysis=kernel-resource-usage` says of a kernel.
fn remarks(name: &str, vgprs: u32, spills: u32) -> String {
    let lines = [
        format!("Function Name: {name}"),
        "    TotalSGPRs: 20".into(),
        format!("    VGPRs: {vgprs}"),
        "    AGPRs: 0".into(),
        format!("    ScratchSize [bytes/lane]: {}", spills * 4),
        "    Dynamic Stack: False".into(),
        format!("    Occupancy [waves/SIMD]: {}", (512 / vgprs.next_multiple_of(8)).min(8)),
        "    SGPRs Spill: 0".into(),
        format!("    VGPRs Spill: {spills}"),
        "    LDS Size [bytes/block]: 0".into(),
    ];
    lines.map(|line| format!("k.hip:1:1: remark: {line} [-Rpass-analysis=kernel-resource-usage]\n")).concat()
}

fn build(id: u32, path: &str) -> Build {
    let folder = path.split('/').next().unwrap().into();
    Build { id: BuildId(id), path: path.into(), folder, ..Build::default() }
}

#[derive(Default)]
struct Page {
    session: Session,
    arrangement: Arrangement,
}

impl Page {
    fn of(files: &[(&str, String)]) -> Self {
        let mut page = Self::default();
        files.iter().zip(0..).for_each(|((path, text), id)| page.measure(build(id, path), text));
        page
    }

    fn measure(&mut self, build: Build, text: &str) {
        let files = MemoryFiles::default();
        files.0.borrow_mut().push(text.into());
        self.session.attachments = Box::new(files);
        let settings = Settings { processor: Some("gfx942".into()), ..Settings::default() };
        self.session.answer(Measure { builds: vec![build], settings }).unwrap();
    }

    fn window(&mut self, first: u32, count: u32) -> Vec<Row> {
        self.session.answer(ListRows { arrangement: self.arrangement.clone(), first, count }).unwrap().rows
    }

    fn rows(&mut self) -> Vec<Row> {
        self.window(0, u32::MAX)
    }

    fn column(&mut self, column: Column) -> Vec<String> {
        self.rows().iter().map(|row| row.cell(column).text.clone()).collect()
    }

    fn passing(&mut self, filter: Filter) -> Vec<String> {
        self.arrangement.filter = filter;
        self.column(Column::Name)
    }

    fn outline(&mut self) -> Outline {
        self.session.answer(GetOutline(self.arrangement.clone())).unwrap()
    }

    fn csv(&mut self) -> Vec<HashMap<String, String>> {
        let report = Report::KernelsCsv(self.arrangement.clone());
        let text = self.session.answer(Print { report, path: String::new(), label: String::new() }).unwrap();
        csv::Reader::from_reader(text.as_bytes()).deserialize().map(Result::unwrap).collect()
    }
}

fn library() -> Page {
    let gemm = |size: u32| format!("_ZN4blas4gemmIfLi{size}EEEvPT_");
    let first = remarks(&gemm(8), 64, 0) + &remarks(&gemm(16), 256, 0) + &remarks(&gemm(32), 128, 9);
    Page::of(&[("lib/gemm.txt", first), ("lib/copy.txt", remarks("copy", 64, 0))])
}

#[test]
fn spilling_kernels_come_first_and_then_the_largest() {
    let mut page = library();
    assert_eq!(page.column(Column::Name), ["gemm<float, 32>", "gemm<float, 16>", "gemm<float, 8>", "copy"]);
    assert_eq!(page.column(Column::Waves), ["4", "2", "8", "8"]);
    let rows = page.window(0, 2);
    assert_eq!((rows.len(), rows[0].spilling, rows[1].spilling), (2, Some(Spilling::Vector), None));
    assert_eq!((rows[0].name.as_str(), rows[0].has_code), ("void blas::gemm<float, 32>(float*)", false));
    assert_eq!((page.window(3, 10).len(), page.window(9, 10).len()), (1, 0));
}

#[test]
fn columns_that_say_nothing_are_hidden_and_the_rest_fit_their_cells() {
    use Column::*;
    let mut page = library();
    let headings = page.outline().headings;
    let columns: Vec<Column> = headings.iter().map(|heading| heading.column).collect();
    assert_eq!(columns, [Name, Waves, Limiter, Vector, Spills, Scratch, Sgprs, Processor, From]);
    for heading in headings {
        assert!(page.column(heading.column).iter().all(|cell| cell.chars().count() as u32 <= heading.width));
    }
}

#[test]
fn a_heading_sorts_one_way_then_the_other_then_not_at_all() {
    let mut page = library();
    let mut click = |column| {
        page.arrangement.sort = Sort::after_click(page.arrangement.sort, column);
        page.column(column)
    };
    assert_eq!(click(Column::Name), ["copy", "gemm<float, 8>", "gemm<float, 16>", "gemm<float, 32>"]);
    assert_eq!(click(Column::Waves), ["2", "4", "8", "8"]);
    assert_eq!(click(Column::Vector), ["256", "128", "64", "64"]);
    assert_eq!(click(Column::Vector), ["64", "64", "128", "256"]);
    assert_eq!(click(Column::Vector), ["128", "256", "64", "64"]);
}

#[test]
fn filters_and_searches_narrow_the_rows_and_the_plot() {
    let mut page = library();
    let search = |text: &str| Filter { search: text.into(), ..Filter::default() };
    assert_eq!(page.passing(search("GEMM<float,8")), ["gemm<float, 8>"]);
    assert_eq!(page.passing(search("16 blas")), ["gemm<float, 16>"]);
    assert_eq!(page.passing(search("copy.txt")), ["copy"]);
    assert_eq!(
        page.passing(Filter { limiter: Some(Limiter::Hardware), ..search("gemm") }),
        ["gemm<float, 8>"]
    );
    assert!(page.passing(Filter { processor: Some("gfx90a".into()), ..Filter::default() }).is_empty());
    assert!(page.passing(Filter { role: Some(Role::Callable), ..Filter::default() }).is_empty());
    assert_eq!(page.passing(Filter { spilling: true, ..Filter::default() }), ["gemm<float, 32>"]);
    let Outline { tally, plot, .. } = page.outline();
    assert_eq!((tally.total, tally.listed, tally.spilling, plot.spots.len()), (4, 1, 1, 1));
}

#[test]
fn the_plot_counts_kernels_that_coincide() {
    let mut page = library();
    let plot = page.outline().plot;
    let spots =
        plot.spots.iter().map(|spot| (spot.place.registers, spot.count, spot.spilling, spot.position));
    assert_eq!(spots.collect::<Vec<_>>(), [(128, 1, 1, 0), (256, 1, 0, 1), (64, 2, 0, 2)]);
    assert_eq!(plot.steps, [(64, 8), (72, 7), (80, 6), (96, 5), (128, 4), (168, 3), (256, 2), (512, 1)]);
    let last = page.rows().remove(3).kernel;
    let found = page.session.answer(Locate(Arrangement::default(), last)).unwrap().unwrap();
    assert_eq!((found.position, found.in_plot), (3, Some(Place { registers: 64, waves: 8 })));
}

#[test]
fn before_allocation_a_kernel_would_spill_what_is_over_the_limit() {
    // Nine values of 32 registers, where work-groups of 1024 leave each wave 128.
    let defs: String =
        (0..9).map(|value| format!("    %{value}:vreg_1024_align2 = IMPLICIT_DEF\n")).collect();
    let uses: String = (0..9).map(|value| format!(", implicit %{value}")).collect();
    let ir = "--- |\n  define amdgpu_kernel void @k() {\n    ret void\n  }\n...\n";
    let text = format!("{ir}---\nname: k\nbody: |\n  bb.0:\n{defs}    S_ENDPGM 0{uses}\n...\n");
    let mut page = Page::default();
    let launch =
        StatedLaunch { work_group_size: Some(1024), lds_bytes: Some(512), ..StatedLaunch::default() };
    page.measure(Build { launch, ..build(0, "k.mir") }, &text);
    let row = page.rows().remove(0);
    assert_eq!(row.spilling, Some(Spilling::WouldSpill));
    let cells = [Column::Vector, Column::Spills, Column::Lds].map(|column| row.cell(column).text.as_str());
    assert_eq!(cells, ["≈128", "≈160", "512"]);
}

#[test]
fn measuring_again_replaces_rows_and_a_bad_file_is_noted() {
    let mut page = library();
    page.measure(build(0, "lib/gemm.txt"), "Dear reader,");
    assert_eq!(page.column(Column::Name), ["copy"]);
    let unread = page.outline().unread;
    assert!(
        matches!(&unread[..], [one] if one.build == BuildId(0) && matches!(one.error, Error::Unreadable { .. }))
    );
    page.session.answer(Retain(vec![BuildId(1)])).unwrap();
    assert_eq!((page.outline().tally.unread, page.rows().len()), (0, 1));
    page.session.answer(Retain(Vec::new())).unwrap();
    assert!(page.rows().is_empty());
}

fn edited() -> Page {
    let before = [("same", 32, 0), ("grew", 64, 0), ("spilt", 128, 0), ("shrank", 96, 0), ("gone", 8, 0)];
    let after = [("fresh", 8, 0), ("same", 32, 0), ("grew", 72, 0), ("spilt", 128, 5), ("shrank", 64, 0)];
    let text = |kernels: [(&str, u32, u32); 5]| {
        kernels.map(|(name, vgprs, spills)| remarks(name, vgprs, spills)).concat()
    };
    Page::of(&[("after/k.txt", text(after)), ("before/k.txt", text(before))])
}

#[test]
fn two_folders_are_compared_unasked_with_the_worst_first() {
    let mut page = edited();
    let outline = page.outline();
    assert_eq!(outline.comparing, Comparing::Folders { old: "before".into(), new: "after".into() });
    assert_eq!(page.column(Column::Name), ["spilt", "grew", "shrank", "fresh", "gone", "same"]);
    let rows = page.rows();
    let statuses: Vec<Status> = rows.iter().filter_map(|row| row.status).collect();
    assert_eq!(
        statuses,
        [Status::Worse, Status::Worse, Status::Better, Status::Added, Status::Removed, Status::Same]
    );
    let waves = rows[1].cell(Column::Waves);
    assert_eq!(
        (waves.old.as_deref(), waves.text.as_str(), waves.trend),
        (Some("8"), "7", Some(Trend::Worse))
    );
    assert_eq!(rows[2].cell(Column::Vector).trend, Some(Trend::Better));
    assert_eq!((rows[1].old.as_ref().unwrap().build, rows[1].kernel.build), (BuildId(1), BuildId(0)));
    let place = |registers, waves| Place { registers, waves };
    let arrows =
        [Arrow { from: place(64, 8), to: place(72, 7) }, Arrow { from: place(96, 5), to: place(64, 8) }];
    assert_eq!(outline.plot.arrows, arrows);
}

#[test]
fn parts_of_one_build_are_not_compared_for_a_function_that_they_share() {
    let with_init = |name| remarks("init", 8, 0) + &remarks(name, 64, 0);
    let mut page = Page::of(&[("blas/k.txt", with_init("gemm")), ("fft/k.txt", with_init("fft"))]);
    assert_eq!(page.outline().comparing, Comparing::Off);
}

#[test]
fn archives_of_folders_pair_and_are_ordered_as_those_folders() {
    let files = [("a/new/x.txt", 72), ("a/new/y.txt", 8), ("b/old/x.txt", 64), ("b/old/y.txt", 8)];
    let mut page = Page::of(&files.map(|(path, vgprs)| (path, remarks("init", vgprs, 0))));
    assert_eq!(page.column(Column::Change), ["worse", "same"]);
}

#[test]
fn the_user_may_swap_the_sides_or_list_them_all() {
    let mut page = edited();
    page.arrangement.comparing = Comparing::Builds { old: BuildId(0), new: BuildId(1) };
    assert_eq!(page.column(Column::Name)[0], "shrank");
    page.arrangement.comparing = Comparing::Off;
    assert_eq!(page.rows().len(), 10);
    assert_eq!(page.passing(Filter { folder: Some("before".into()), ..Filter::default() }).len(), 5);
    let mut strangers = Page::of(&[("a/k.txt", remarks("one", 8, 0)), ("b/k.txt", remarks("other", 8, 0))]);
    assert_eq!(strangers.outline().comparing, Comparing::Off);
}

#[test]
fn entries_of_a_sweep_are_paired_by_their_options() {
    let mut page = Page::default();
    let entries =
        [("old/A/k.txt", 4, 64), ("old/B/k.txt", 8, 128), ("new/C/k.txt", 8, 128), ("new/D/k.txt", 4, 72)];
    for ((path, warps, vgprs), id) in entries.into_iter().zip(0..) {
        let traits = vec![Trait { name: "num_warps".into(), value: format!("{warps}") }];
        let label = format!("num_warps={warps}");
        page.measure(Build { traits, label, ..build(id, path) }, &remarks("attn", vgprs, 0));
    }
    assert_eq!(page.column(Column::Label), ["num_warps=4", "num_warps=8"]);
    assert_eq!(page.column(Column::Change), ["worse", "same"]);
}

#[test]
fn csv_has_the_listed_rows_with_plain_numbers() {
    let mut page = edited();
    let rows = page.csv();
    let cells = |row: usize| {
        ["function", "change", "total_vgprs", "old_total_vgprs"].map(|name| rows[row][name].as_str())
    };
    assert_eq!([cells(1), cells(4)], [["grew", "worse", "72", "64"], ["gone", "removed", "", "8"]]);
    let mut page = Page::of(&[("=sum.txt", remarks("_Z1fi", 8, 0))]);
    let row = page.csv().remove(0);
    assert_eq!(
        ["demangled", "path", "occupancy"].map(|name| row[name].as_str()),
        ["f(int)", "'=sum.txt", "8"]
    );
}
