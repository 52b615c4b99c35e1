//! Folders, archives and Triton's cache. The fixtures are Triton 3.9's, and release 0.1's baseline of them.

mod common;

use common::Folder;
use flate2::write::GzEncoder;
use serde_json::Value;

const ASSEMBLY: &str = include_str!("../../../tests/fixtures/triton/matmul.amdgcn");
const JSON: &str = include_str!("../../../tests/fixtures/triton/matmul.json");
const IR: &str = include_str!("../../../tests/fixtures/triton/matmul.ttir");
const HOST: &str = "\t.text\nmain:\n\txorl\t%eax, %eax\n\tretq\n";

fn kernel(name: &str, vgprs: u32) -> String {
    let last = vgprs - 1;
    format!(
        ".amdgcn_target \"amdgcn-amd-amdhsa--gfx942\"\n.type {name},@function\n{name}:\n  v_mov_b32 v{last}, 0\n  s_endpgm\n"
    )
}

fn add_entry(folder: &Folder, entry: &str, stages: u32, lds_bytes: u32) {
    let mut json: Value = serde_json::from_str(JSON).unwrap();
    (json["num_stages"], json["shared"]) = (stages.into(), lds_bytes.into());
    folder.write(&format!("{entry}/matmul.json"), json.to_string());
    folder.write(&format!("{entry}/matmul.amdgcn"), ASSEMBLY);
    folder.write(&format!("{entry}/matmul.ttir"), IR);
    folder.write(&format!("{entry}/matmul.hsaco"), "\x7fELF");
}

/// The values of some keys for each function, as one line each.
fn rows(folder: &Folder, words: &str, pointers: &[&str]) -> Vec<String> {
    let output = folder.run(&format!("{words} --format json")).1;
    let json = serde_json::Deserializer::from_str(&output).into_iter::<Value>().next().unwrap().unwrap();
    let cell = |row: &Value, key: &str| {
        row.pointer(&format!("/{key}")).unwrap_or(&Value::Null).to_string().replace('"', "")
    };
    let row = |row| pointers.iter().map(|key| cell(row, key)).collect::<Vec<_>>().join(" ");
    json["functions"].as_array().unwrap().iter().map(row).collect()
}

fn save_baseline(folder: &Folder, path: &str) {
    folder.write("base.json", folder.run(&format!("check {path} --format json")).1);
}

#[test]
fn every_command_names_the_build_of_each_function() {
    let folder =
        Folder::with(&[("o/a/k.s", &kernel("k", 8)), ("o/b/k.s", &kernel("k", 9)), ("o/host.s", HOST)]);
    for command in ["resources", "pressure", "explain", "check"] {
        assert_eq!(
            rows(&folder, &format!("{command} o"), &["name", "path", "label"]),
            ["k o/a/k.s a", "k o/b/k.s b"]
        );
        folder.expect(&format!("{command} o"), 0, "lanescope: Passed over 1 file of host code.");
    }
    folder.expect("explain o/a o/b/k.s", 0, "── o/b/k.s\nk:");
    folder.expect("resources o --format csv", 0, ",o/b/k.s,b,\n");
    folder.expect("pressure o --format csv", 0, ",o/b/k.s,b,\n");
    assert_eq!(rows(&folder, "resources o/a/k.s o o/a", &["path"]), ["o/a/k.s", "o/b/k.s"]);

    folder.write("o/broken.mir", "name: k\n");
    folder.expect("resources o", 2, "o/broken.mir:1:1: error:");
    assert_eq!(rows(&folder, "resources o", &["vgprs"]), ["8", "9"]);
}

#[test]
fn a_whole_name_in_one_file_wins_over_a_part_in_another() {
    let folder = Folder::with(&[("o/a.s", &kernel("scal_tail", 8)), ("o/b.s", &kernel("scal", 8))]);
    for command in ["resources o", "check o", "diff o o"] {
        assert_eq!(rows(&folder, &format!("{command} --function scal"), &["name"]), ["scal"]);
        assert_eq!(rows(&folder, &format!("{command} --function tail"), &["name"]), ["scal_tail"]);
        folder.expect(&format!("{command} --function gemm"), 2, "no function is called");
    }
    save_baseline(&folder, "o");
    folder.expect("check o/a.s --function scal --baseline base.json", 2, "no function is called");
}

#[test]
fn check_passes_over_no_device_code() {
    let folder = Folder::with(&[("o/good.s", &kernel("k", 8)), ("objects/k.o", "\x7fELF"), ("host.s", HOST)]);
    let remains: [&[u8]; 6] =
        [b"", b"\0\0\0", b"\t.te", b"garbage\n", b"\x1f\x8b\x08", &ASSEMBLY.as_bytes()[..60]];
    for remains in remains {
        folder.write("o/bad.s", remains);
        folder.expect("check o", 2, "o/bad.s: error:");
    }
    folder.expect("check o/good.s objects", 2, "objects: error:");
    folder.expect("check o/good.s objects/k.o", 2, "objects/k.o: error:");
    folder.expect("check o/good.s host.s", 0, "Passed: 1 function");
    folder.expect("check host.s host.s", 2, "host.s: error:");
}

#[test]
fn a_baseline_follows_each_configuration_through_an_edit() {
    let folder = Folder::with(&[]);
    // Of four waves each, 8 groups of 8 KB fit in a compute unit, and 2 of 32 KB.
    add_entry(&folder, "old/A", 1, 8192);
    add_entry(&folder, "old/B", 2, 32768);
    add_entry(&folder, "new/C", 2, 32768);
    add_entry(&folder, "new/D", 1, 8192);
    assert_eq!(
        rows(&folder, "resources old", &["label", "lds_bytes", "occupancy"]),
        ["num_stages=1 8192 8", "num_stages=2 32768 2"]
    );
    assert_eq!(rows(&folder, "resources old/B/matmul.amdgcn", &["lds_bytes", "unknown"]), ["32768 []"]);
    let pairs = ["old/A/matmul.amdgcn new/D/matmul.amdgcn", "old/B/matmul.amdgcn new/C/matmul.amdgcn"];
    assert_eq!(rows(&folder, "diff old new", &["old_path", "path"]), pairs);
    assert_eq!(rows(&folder, "diff old/A new/C", &["old/occupancy", "new/occupancy"]), ["null 2", "8 null"]);

    save_baseline(&folder, "old");
    folder.expect("check new --baseline base.json", 0, "Passed: 2");
    add_entry(&folder, "old/E", 2, 32768);
    folder.expect("check old --baseline base.json", 0, "Passed: 3");
    add_entry(&folder, "old/F", 1, 16384);
    folder.expect("check old --baseline base.json", 1, "4 waves, down from 8");
}

#[test]
fn a_released_baseline_passes_a_cache_whose_lds_it_did_not_know() {
    let folder =
        Folder::with(&[("base.json", include_str!("../../../tests/fixtures/triton/baseline-0.1.json"))]);
    add_entry(&folder, "cache/A", 2, 65536);
    folder.expect("check cache --baseline base.json", 0, "Passed: 1");
    folder.write("cache/A/matmul.amdgcn", ASSEMBLY.replace(" 44\n", " 48\n"));
    folder.expect("check cache --baseline base.json", 1, "up from 44");
}

#[test]
fn an_archive_stands_for_its_folder() {
    let folder = Folder::with(&[("new/a/k.s", &kernel("k", 16)), ("new/b/k.s", &kernel("k", 24))]);
    let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), flate2::Compression::fast()));
    archive.append_dir_all("build", folder.path().join("new")).unwrap();
    let bytes = archive.into_inner().unwrap().finish().unwrap();
    folder.write("old.tgz", &bytes);
    folder.write("new/b/k.s", kernel("k", 32));
    let changes = rows(&folder, "diff old.tgz new", &["old_path", "old/vgprs", "new/vgprs"]);
    assert_eq!(changes, ["old/build/a/k.s 16 16", "old/build/b/k.s 24 32"]);
    folder.write("cut.tgz", &bytes[..bytes.len() / 2]);
    folder.expect("check new cut.tgz", 2, "cut.tgz: error: the archive cannot be unpacked: it is cut short");
}

#[test]
fn a_link_holds_a_caches_builds_with_their_launch_but_not_where_it_lies() {
    let folder = Folder::with(&[]);
    add_entry(&folder, "private/cache/a", 1, 4096);
    add_entry(&folder, "private/cache/b", 2, 8192);
    let builds = |path: &str| {
        let link = folder.run(&format!("link {path}")).1;
        let contents = lanescope_engine::link::decode(link.lines().next().unwrap()).unwrap();
        contents.builds.into_iter().map(|build| (build.path, build.launch.lds_bytes)).collect::<Vec<_>>()
    };
    let (first, second) = (("a/matmul.amdgcn".into(), Some(4096)), ("b/matmul.amdgcn".into(), Some(8192)));
    assert_eq!(builds("private/cache"), [first, second]);
    assert_eq!(builds("private/cache/b/matmul.amdgcn"), [("matmul.amdgcn".into(), Some(8192))]);
}
