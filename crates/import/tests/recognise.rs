use lanescope_import::recognise;
use lanescope_protocol::workspace::Kind;

const ASSEMBLY: &str = "k:\n  v_mov_b32 v0, 0\n  s_endpgm\n";
const MIR: &str = "name: k\nbody: |\n  bb.0:\n    %0:vgpr_32 = COPY $vgpr0\n    S_ENDPGM 0\n";
const PROSE: &str = "It is slow.\nWe looked.\nThe loop has this:\n  v_mov_b32 v0, 0\nWhy?\nNobody knows.\n";
const HOST: &str = "\t.text\nmain:\n\txorl\t%eax, %eax\n\tretq\n";

#[track_caller]
fn check(path: &str, content: impl AsRef<[u8]>, kind: Kind) {
    assert_eq!(recognise(path, content.as_ref(), content.as_ref().len() as u64), kind, "{path}");
}

#[test]
fn content_wins_over_the_name() {
    check("k.txt", ASSEMBLY, Kind::Assembly);
    check("k.mir", ASSEMBLY, Kind::Assembly);
    check("k.s", MIR, Kind::Mir);
    check("", MIR, Kind::Mir);
    check("k.s", HOST, Kind::HostCode);
    check("k.mir", format!("--- |\n  target triple = \"x86_64-linux\"\n...\n---\n{MIR}"), Kind::HostCode);
    check("k.py", format!(".amdgcn_target \"amdgcn-amd-amdhsa--gfx942\"\n{ASSEMBLY}"), Kind::Assembly);
    check("make.log", "cc k.hip\n\x1b[1mk.hip:1:1: remark: \x1b[0m    VGPRs: 8\n", Kind::Report);
    check("a", "; ModuleID = 'k'\ndefine void @k() {\n  ret void\n}\n", Kind::LlvmIr);
    check("a", "module {\n  tt.func public @k() {\n", Kind::TritonIr);
    check("a", r#"{"hash": "0", "num_warps": 4, "shared": 0}"#, Kind::LaunchSettings);
    check("a", "https://example.org/#lanescope/1/abc", Kind::Link);
    check("k.s", " \n", Kind::Empty);
    check("k.s", b"\x7fELF\x02", Kind::Binary);
    check("k.s", b"\x1f\x8b\x08", Kind::Gzip);
    check("k.s", b"\xff\xfek\0", Kind::Utf16);
}

#[test]
fn a_quote_of_code_is_no_code() {
    check("notes.txt", PROSE, Kind::Other);
    check("README.md", format!("```\n{MIR}```\n"), Kind::Other);
    check("emit.py", format!("CODE = '''\n{ASSEMBLY}'''\n"), Kind::Source);
    check("ci.yml", "name: Build\non: push\n", Kind::Other);
    check("k.autotune.json", r#"{"key": [1], "configs_timings": [[{"num_warps": 4}, [0.1]]]}"#, Kind::Other);
}

#[test]
fn what_is_left_of_device_code_is_not_taken_for_the_hosts() {
    check("k.s", "\t.text\n\t.amdgcn_tar", Kind::Assembly);
    check("k.s", format!("{HOST}{ASSEMBLY}"), Kind::Assembly);
    let target = "\t.amdgcn_target \"amdgcn-amd-amdhsa--gfx942\"\n";
    check("k.s", target, Kind::Assembly);
    check("k.s", format!("{target}amdhsa.kernels:  []\n\t.end_amdgpu_metadata\n"), Kind::HostCode);
}
