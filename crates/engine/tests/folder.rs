//! From files to builds, and from two sets of builds to pairs. The `matmul` fixture is Triton 3.9's.

use lanescope_engine::files::MemoryFiles;
use lanescope_engine::pairing::{Identity, pair};
use lanescope_engine::{Input, Session};
use lanescope_protocol::workspace::{Assemble, Build, Catalogue, Inspect, Kind, StatedLaunch, Unpack};
use lanescope_protocol::{Answers, ArchiveError, Error, Limiter, Settings};

macro_rules! fixture {
    ($path:literal) => {
        &include_bytes!(concat!("../../../tests/fixtures/", $path))[..]
    };
}

type File = (String, Vec<u8>);

fn file(path: &str, content: impl AsRef<[u8]>) -> File {
    (path.into(), content.as_ref().into())
}

fn code(name: &str) -> String {
    format!(".type {name},@function\n{name}:\n  v_mov_b32 v0, 0\n  s_endpgm\n")
}

fn catalogue(files: &[File]) -> Result<Catalogue, Error> {
    let memory = MemoryFiles::default();
    memory.0.borrow_mut().extend(files.iter().map(|(_, content)| content.clone()));
    let mut session = Session::new(memory);
    let files = session.answer(Inspect { paths: files.iter().map(|(path, _)| path.clone()).collect() })?;
    session.answer(Assemble { files })
}

fn of_each(files: &[File], part: fn(Build) -> String) -> Vec<String> {
    catalogue(files).unwrap().builds.into_iter().map(part).collect()
}

/// A Triton entry. Each tile is the argument that it is stored through, and its shape.
#[derive(Clone, Copy)]
struct Entry {
    warps: u32,
    processor: &'static str,
    element: &'static str,
    tiles: &'static [(&'static str, &'static str)],
    constant: u32,
    operations: &'static [&'static str],
}

const PLAIN: Entry = Entry {
    warps: 4,
    processor: "gfx942",
    element: "f16",
    tiles: &[("x", "64x128")],
    constant: 1,
    operations: &[],
};
const WIDE: Entry = Entry { tiles: &[("x", "128x64")], ..PLAIN };

/// `first` numbers the hashed folders.
fn cache(folder: &str, first: usize, entries: &[Entry]) -> Vec<File> {
    let files = |(Entry { warps, processor, element, tiles, constant, operations }, number): (
        &Entry,
        usize,
    )| {
        let stem = format!("{folder}/{number:A<52}/k");
        let store = |(argument, shape): &(&str, &str)| {
            format!(
                "    %p = tt.splat %{argument} : x\n    tt.store %p, %v : tensor<{shape}x!tt.ptr<{element}>>\n"
            )
        };
        let ir = format!(
            "module {{\n  tt.func public @k(%x: !tt.ptr<{element}>, %y: !tt.ptr<f32>) {{\n    \
             %c = arith.constant {constant} : i32\n{}{}",
            operations.iter().map(|name| format!("    %v = {name} %v\n")).collect::<String>(),
            tiles.iter().map(store).collect::<String>()
        );
        let json =
            format!(r#"{{"hash": "{number}", "arch": "{processor}", "num_warps": {warps}, "shared": 0}}"#);
        [("amdgcn", code("k")), ("json", json), ("ttir", ir), ("hsaco", "\x7fELF".into())]
            .map(|(ending, content)| file(&format!("{stem}.{ending}"), content))
    };
    entries.iter().zip(first..).flat_map(files).collect()
}

fn labels(entries: &[Entry]) -> Vec<String> {
    of_each(&cache("cache", 0, entries), |build| build.label)
}

/// The old entry that each new one is paired with.
fn partners(old: &[Entry], new: &[Entry]) -> Vec<Option<usize>> {
    let builds =
        [cache("c", 0, old), cache("c", old.len(), new)].map(|files| catalogue(&files).unwrap().builds);
    let [old, new] = builds.each_ref().map(|builds| {
        let identities = builds.iter().map(|build| Identity {
            name: "k",
            path: &build.path,
            traits: &build.traits,
            ..Identity::default()
        });
        identities.collect::<Vec<_>>()
    });
    pair(&old, &new).into_iter().take(new.len()).map(|[partner, _]| partner).collect()
}

#[test]
fn a_label_has_only_what_differs() {
    assert_eq!(labels(&[PLAIN]), [""]);
    assert_eq!(labels(&[PLAIN, WIDE]), ["64×128", "128×64"]);
    assert_eq!(labels(&[PLAIN, Entry { warps: 8, ..WIDE }]), ["64×128 num_warps=4", "128×64 num_warps=8"]);
    assert_eq!(labels(&[PLAIN, Entry { processor: "gfx90a", ..PLAIN }]), ["gfx942", "gfx90a"]);
    assert_eq!(labels(&[PLAIN, Entry { element: "f32", ..PLAIN }]), ["x=*fp16", "x=*fp32"]);
    assert_eq!(labels(&[PLAIN, Entry { constant: 8, ..PLAIN }]), ["const=1", "const=8"]);
    assert_eq!(labels(&[PLAIN, PLAIN, WIDE]), ["64×128 0AAAAA", "64×128 1AAAAA", "128×64"]);
}

#[test]
fn other_namesakes_are_labelled_by_their_paths() {
    let files =
        [("o/k-gfx90a.s", "k"), ("o/k-gfx942.s", "k"), ("o/lone.s", "j"), ("o/x/m.s", "m"), ("o/y/m.s", "m")];
    let files = files.map(|(path, name)| file(path, code(name)));
    assert_eq!(of_each(&files, |build| build.label), ["gfx90a", "gfx942", "", "x", "y"]);
}

#[test]
fn builds_are_listed_under_the_first_folder_that_differs() {
    let folders = |files: &[File]| of_each(files, |build| build.folder);
    assert_eq!(folders(&cache("home/cache", 0, &[PLAIN, WIDE])), ["cache", "cache"]);
    let two = [cache("t/before", 0, &[PLAIN]), cache("t/after/deep", 0, &[PLAIN])].concat();
    assert_eq!(folders(&two), ["after", "before"]);
    assert_eq!(folders(&[file("dir/k.s", code("k"))]), ["k.s"]);
}

#[test]
fn only_files_of_no_use_are_counted() {
    let mut files = cache("cache", 0, &[PLAIN]);
    files.extend([
        file("cache/X/__triton_launcher.so", "\x7fELF"),
        file("cache/Y/k.ptx", ".version 8.0\n.target sm_90\n"),
        file("cache/Z/tmp.pid_7_x/k.amdgcn", code("k")),
        file("cache/Z/lock", ""),
    ]);
    let found = catalogue(&files).unwrap();
    assert_eq!(found.builds.len(), 1);
    assert_eq!(
        found.passed_over.unwrap(),
        "Passed over 1 file of host code, 1 compiled object and 2 other files."
    );
    assert!(matches!(catalogue(&files[4..]), Err(Error::NoBuild { found: Some(_) })));
    assert!(matches!(catalogue(&files[4..5]), Err(Error::Refused { .. })));
    assert_eq!(catalogue(&files[5..6]).unwrap().builds.len(), 1);
}

#[test]
fn entries_pair_across_an_edit_and_never_across_configurations() {
    let with_bias = [&[("x", "64x128"), ("y", "128")], &[("x", "128x64"), ("y", "64")]];
    let [plain_edited, wide_edited] = with_bias.map(|tiles| Entry { tiles, constant: 5, ..PLAIN });
    let eight = Entry { warps: 8, ..PLAIN };
    assert_eq!(partners(&[PLAIN, WIDE], &[wide_edited, plain_edited]), [Some(1), Some(0)]);
    assert_eq!(partners(&[PLAIN], &[WIDE, eight, PLAIN]), [None, None, Some(0)]);
    for other in [WIDE, eight, Entry { element: "f32", ..PLAIN }, Entry { tiles: &[("y", "8x8")], ..PLAIN }] {
        assert_eq!(partners(&[PLAIN], &[other]), [None]);
    }
    // Only some of the new entries have the tile, so a flag adds it, and no edit.
    assert_eq!(partners(&[PLAIN], &[plain_edited, WIDE]), [None, None]);
    let grouped = |constant| Entry { constant, ..PLAIN };
    assert_eq!(partners(&[grouped(4), grouped(8)], &[grouped(16), grouped(4)]), [None, Some(0)]);
    assert_eq!(partners(&[PLAIN, PLAIN], &[PLAIN]), [None]);
}

#[test]
fn variants_that_differ_by_a_flag_are_told_apart_by_their_operations() {
    let with = |operations| Entry { operations, ..PLAIN };
    let old = [PLAIN, with(&["math.exp", "arith.divf"]), with(&["arith.maxnumf"])];
    assert_eq!(labels(&old), ["", "+exp", "+maxnumf"]);
    // The edit gives `exp` to all three.
    let new = [with(&["math.exp", "arith.maxnumf"]), with(&["math.exp"]), with(&["math.exp", "arith.divf"])];
    assert_eq!(partners(&old, &new), [Some(2), Some(0), Some(1)]);
}

#[test]
fn an_entrys_mlir_names_the_values_of_each_line_but_not_of_a_loop() {
    let ir = include_str!("../../../public/examples/triton-ir.txt");
    let builds =
        catalogue(&[file("attn.amdgcn", code("attn")), file("attn.ttir", ir), file("._attn.s", "\0")])
            .unwrap()
            .builds;
    let name = |line| builds[0].variables.iter().find(|own| own.line == line).map(|own| own.name.as_str());
    assert_eq!([12, 19, 20, 24].map(name), [None, Some("res"), Some("gate"), None]);
}

#[test]
fn a_hundred_thousand_namesakes_pair_by_path() {
    let paths: Vec<String> = (0..100_000).map(|number| format!("{number}/k.s")).collect();
    let old: Vec<_> = paths.iter().map(|path| Identity { name: "k", path, ..Identity::default() }).collect();
    let new: Vec<_> = old.iter().rev().copied().collect();
    assert!(pair(&old, &new).into_iter().eq((0..100_000).map(|index| [Some(99_999 - index), Some(index)])));
}

#[test]
fn a_real_entry_gives_its_launch_and_its_tiles() {
    let assembly = fixture!("triton/matmul.amdgcn");
    let files = [
        file("e/matmul.amdgcn", assembly),
        file("e/matmul.json", fixture!("triton/matmul.json")),
        file("e/matmul.ttir", fixture!("triton/matmul.ttir")),
    ];
    let build = catalogue(&files).unwrap().builds.remove(0);
    assert_eq!(
        build.launch,
        StatedLaunch { lds_bytes: Some(2048), work_group_size: Some(256), waves_per_eu: Some(0) }
    );
    // The loop carries the pointers to both loaded tiles.
    let tiles =
        build.traits.iter().filter(|own| own.value.contains('×')).map(|own| (&*own.name, &*own.value));
    let expected =
        [("tile c_ptr", "64×32"), ("dot", "64×32×16"), ("tile a_ptr", "64×16"), ("tile b_ptr", "16×32")];
    assert_eq!(tiles.collect::<Vec<_>>(), expected);

    let text = || String::from_utf8(assembly.into()).unwrap();
    let figures = |input: Input| {
        let report = input.resources().report(0);
        (report.occupancy, report.limiter, report.unknown.is_empty())
    };
    assert!(!figures(Input::open(text(), &Settings::default())).2);
    // Two groups of four waves fit in 64 KB.
    let launch = StatedLaunch { lds_bytes: Some(32768), ..build.launch };
    let input = Input::of_build(text(), &launch, &Settings::default());
    assert_eq!(figures(input.open_alike(text())), (Some(2), Some(Limiter::Lds), true));
    let settings = Settings { lds_bytes: Some(16384), ..Settings::default() };
    assert_eq!(figures(Input::of_build(text(), &launch, &settings)).0, Some(4));
    // The compiler reported 8 waves, so it took this as a minimum only.
    let launch = StatedLaunch { waves_per_eu: Some(2), ..build.launch };
    assert_eq!(figures(Input::of_build(text(), &launch, &Settings::default())).0, Some(8));
}

fn unpack(path: &str, kind: Kind, bytes: &[u8]) -> Result<Vec<File>, ArchiveError> {
    let memory = MemoryFiles::default();
    memory.0.borrow_mut().push(bytes.into());
    match lanescope_engine::Codec(&memory).answer(Unpack { path: path.into(), kind }) {
        Ok(paths) => Ok(paths.into_iter().zip(memory.0.take().into_iter().skip(1)).collect()),
        Err(Error::Archive { cause, .. }) => Err(cause),
        Err(other) => panic!("{other}"),
    }
}

/// Each archive also holds a link and macOS's files.
#[test]
fn archives_give_their_files_or_say_what_is_wrong() {
    let expected = [file("a/build/out/k.s", "k:\n  v_mov_b32 v0, 0\n  s_endpgm\n")];
    let (xz, zip) = (fixture!("archives/build.tar.xz"), fixture!("archives/build.zip"));
    let (path, tar) = unpack("a/build.tar.xz", Kind::Xz, xz).unwrap().remove(0);
    assert_eq!(unpack(&path, Kind::Tar, &tar).unwrap(), expected);
    assert_eq!(unpack("a/build.zip", Kind::Zip, zip).unwrap(), expected);
    assert_eq!(unpack("a.zip", Kind::Zip, fixture!("archives/encrypted.zip")), Err(ArchiveError::Encrypted));
    assert_eq!(unpack("a.zip", Kind::Zip, &zip[..zip.len() / 2]), Err(ArchiveError::Cut));
    assert_eq!(unpack("a.xz", Kind::Xz, &xz[..xz.len() / 2]), Err(ArchiveError::Cut));
    for length in [512, 700, 1024, 1100, 1536] {
        assert_eq!(unpack("a.tar", Kind::Tar, &tar[..length]), Err(ArchiveError::Cut), "{length}");
    }
}
