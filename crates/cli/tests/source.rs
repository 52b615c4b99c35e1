//! `lanescope source`, and which files the command reads on an input's word.

mod common;

use std::process::Command;

use common::Folder;
use lanescope_engine::link;

const SECRET: &str = "the secret\n";

/// A kernel that says that it came from line 1 of `path`.
fn naming(path: &str) -> String {
    format!(
        ".type k,@function\nk:\n.file 1 \"{path}\"\n.loc 1 1 1\nv_mov_b32 v0, 0\nglobal_store_dword v[1:2], v0, off\ns_endpgm\n"
    )
}

/// All that `source` prints and that `link --with-source` holds, when run in `working` with this home.
fn revealed(folder: &Folder, working: &str, home: &str, words: &str) -> String {
    let run = |command: &str| {
        let mut lanescope = Command::new(env!("CARGO_BIN_EXE_lanescope"));
        lanescope.args(format!("{command} {words}").split(' ')).current_dir(folder.path().join(working));
        let done = lanescope.env("HOME", folder.path().join(home)).output().unwrap();
        assert!(done.status.success(), "{}", String::from_utf8_lossy(&done.stderr));
        String::from_utf8(done.stdout).unwrap()
    };
    let linked = link::decode(&run("link --with-source")).unwrap();
    format!("{}{}{linked:?}", run("source"), run("source --format json"))
}

#[test]
fn the_annotated_source_has_figures_beside_the_text_in_every_format() {
    let (code, text) = (
        include_str!("../../../public/examples/triton.txt"),
        include_str!("../../../public/examples/triton-source.txt"),
    );
    let helpers: String =
        (1..=400).map(|line| format!("    helper_{line}({})\n", "x, ".repeat(30))).collect();
    let folder = Folder::with(&[
        ("cache/attn.s", code),
        ("far/away/attn.py", text),
        ("edited/attn.py", &text[14..]),
        ("lib/standard.py", &helpers),
    ]);
    folder.expect("source cache", 0, "attn.py was not found");
    folder.expect("source cache --source-root far", 0, "64       64               38      res = tl.load(");
    folder.expect("source cache far/away/attn.py --all", 0, "↳ standard.py:50");
    folder.expect("source cache --all --source-root lib", 0, "↳ standard.py:50  helper_50(");
    folder.expect(
        "source cache far --format markdown",
        0,
        "| 38 | &nbsp;&nbsp;&nbsp;&nbsp;res = tl.load(Res + m\\[:, None\\]",
    );
    folder.expect("source cache --format csv", 0, "attn,/src/attention/attn.py,19,");
    folder.expect("source cache --source-file standard.py", 0, "32 from standard.py:50");
    folder.expect("source cache edited/attn.py", 0, "edited/attn.py is not the text that was compiled");
    folder.expect("check cache --max-spills 0", 1, "64 from attn.py:19");
    folder.expect("resources cache --spills", 0, "; from attn.py:19;");
}

#[test]
fn diff_follows_a_line_to_its_new_place() {
    let code = |loaded: u32, dwords: &str, registers: &str| {
        format!(
            ".type k,@function\nk:\n.file 1 \"k.py\"\n.loc 1 {loaded} 1\nglobal_load_{dwords} {registers}, v0, s[0:1]\n.loc 1 4 1\nglobal_store_{dwords} v0, {registers}, s[0:1]\ns_endpgm\n"
        )
    };
    let folder = Folder::with(&[
        ("old/k.s", &code(1, "dwordx4", "v[4:7]")),
        ("old/k.py", "x = load()\nfor i in n:\n  pass\nstore(x)\n"),
        ("new/k.s", &code(3, "dword", "v4")),
        ("new/k.py", "for i in n:\n  pass\nx = load()\nstore(x)\n"),
    ]);
    // The address is first used by the load, so it counts there too.
    folder.expect("diff old new --source", 0, "1    3  5 → 2       0  x = load()");
}

#[test]
fn a_file_is_read_below_the_inputs_folder_the_working_folder_or_a_root() {
    let folder = Folder::with(&[
        ("in/sub/k.py", SECRET),
        ("work/src/w.py", SECRET),
        ("root/deep/r.py", SECRET),
        ("home/.keep", ""),
    ]);
    for (named, more) in [("/elsewhere/sub/k.py", ""), ("src/w.py", ""), ("r.py", " --source-root ../root")] {
        folder.write("in/k.s", naming(named));
        assert_eq!(
            revealed(&folder, "work", "home", &format!("../in/k.s{more}")).matches(SECRET.trim()).count(),
            3,
            "{named}"
        );
    }
    assert!(
        !format!("{:?}", link::decode(&folder.run("link in/k.s --source-root root").1).unwrap())
            .contains(SECRET.trim())
    );
}

#[test]
#[cfg(unix)]
fn a_crafted_file_directive_pulls_in_nothing_from_elsewhere() {
    let folder = Folder::with(&[("home/private/key.py", SECRET), ("in/.env", SECRET), ("work/.keep", "")]);
    let private = folder.path().join("home/private/key.py");
    std::os::unix::fs::symlink(&private, folder.path().join("in/linked.py")).unwrap();
    std::os::unix::fs::symlink(".env", folder.path().join("in/disguised.py")).unwrap();
    let paths = [
        private.to_str().unwrap(),
        "../home/private/key.py",
        "private/key.py",
        "linked.py",
        ".env",
        "disguised.py",
    ];
    for path in paths {
        folder.write("in/k.s", naming(path));
        folder.write("home/k.s", naming(path));
        for (working, input) in
            [("work", "../in/k.s"), ("work", "../in"), ("home", "../in/k.s"), ("home", "k.s")]
        {
            assert!(
                !revealed(&folder, working, "home", input).contains(SECRET.trim()),
                "{path} from {working}"
            );
        }
    }
}
