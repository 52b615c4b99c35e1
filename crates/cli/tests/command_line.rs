//! The binary as a script sees it: formats, streams and exit statuses.

use std::io::Write;
use std::process::{Command, Stdio};

use expect_test::expect;

const KERNEL: &str = "name: k\nbody: |\n  bb.0:\n    %0:vreg_64 = IMPLICIT_DEF\n    %x:sreg_32 = COPY %0.sub1\n    S_ENDPGM 0, implicit %x\n";

struct Run {
    status: i32,
    out: String,
    errors: String,
}

fn command(words: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_lanescope"));
    command.args(words.split(' ')).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

fn finish(command: &mut Command, input: &[u8], close_output: bool) -> Run {
    let mut child = command.spawn().unwrap();
    if close_output {
        drop(child.stdout.take());
    }
    // A command that fails early does not read its input.
    let _ = child.stdin.take().unwrap().write_all(input);
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Run { status: output.status.code().unwrap(), out: text(output.stdout), errors: text(output.stderr) }
}

fn run(words: &str, input: impl AsRef<[u8]>) -> Run {
    finish(&mut command(words), input.as_ref(), false)
}

#[test]
fn pressure_as_text() {
    expect![[r#"
        k: 3 instructions, gfx90a (from your choice), wave64
          Peak 2 vector registers at line 4 · 8 waves in this order, the hardware maximum
          Bank peaks: 1 SGPR, 2 VGPRs, 0 AGPRs
          Pressure holds for this order of instructions only, and llc's scheduler may raise or lower it. The allocator gets the MIR of -stop-after=machine-scheduler.
          The input has no function attributes, so the largest register budget is assumed.

                  ────── before ──  ────── at ──────
            line  SGPR  VGPR  AGPR  SGPR  VGPR  AGPR
        bb.0
               4     0     0     0     0     2     0 * %0:vreg_64 = IMPLICIT_DEF
               5     0     1     0     1     1     0   %x:sreg_32 = COPY %0.sub1
               6     1     0     0     1     0     0   S_ENDPGM 0, implicit %x
        live-out     0     0     0
         through     0     0     0
    "#]]
    .assert_eq(&run("pressure - --cpu gfx90a", KERNEL).out);
}

#[test]
fn pressure_as_json_csv_and_a_listing() {
    let report: serde_json::Value =
        serde_json::from_str(&run("pressure - --format json", KERNEL).out).unwrap();
    let function = &report["functions"][0];
    assert_eq!((&report["version"], &function["name"]), (&1.into(), &"k".into()));
    assert_eq!(function["peak"], serde_json::json!({"sgpr": 1, "vgpr": 2, "agpr": 0}));
    assert!(function["occupancy"].is_null());

    assert_eq!(
        run("pressure - --format csv", KERNEL).out.lines().last(),
        Some("k,bb.0,6,1,0,0,1,0,0,true,\"S_ENDPGM 0, implicit %x\",<stdin>,,")
    );

    let listing = run("pressure - --format llvm", KERNEL).out;
    assert!(listing.contains("    0     2      %0:vreg_64 = IMPLICIT_DEF\n    0     1    \n"), "{listing}");
    assert_eq!(run("pressure - --format llvm", &listing).out, listing);
}

#[test]
fn names_from_the_input_stay_text() {
    let input = KERNEL.replace("name: k", "name: \"=a|<b>*c*\\x01\"");
    assert!(run("pressure - --format csv --summary", &input).out.contains("\n'=a|<b>"));
    let labelled = "k:\n  s_nop 0\n=HYPERLINK(A1):\n  s_cbranch_scc1 =HYPERLINK(A1)\n  s_endpgm\n";
    assert!(run("pressure - --format csv", labelled).out.contains(",'=HYPERLINK(A1),"));
    assert!(run("explain - --format markdown", &input).out.contains(r"of =a\|\<b\>\*c\*"));
    let svg = run("chart -", &input).out;
    assert!(svg.contains("=a|&lt;b&gt;*c*") && !svg.contains('\x01'));
}

#[test]
fn a_timeline_opens_into_lanes() {
    let svg = run("chart - --kind timeline --open %0", KERNEL).out;
    assert!(["%x", "sub0", "sub1", "0xC"].iter().all(|label| svg.contains(label)), "{svg}");
}

#[test]
fn a_link_gives_back_its_text() {
    let link = run("link - --site https://example.org/lanescope/", KERNEL).out;
    assert!(link.starts_with("https://example.org/lanescope/#lanescope/2/"));
    assert_eq!(run("link -", &link).out, KERNEL);
    assert_eq!(run(&format!("link {}", link.trim()), "").out, KERNEL);
}

#[test]
fn utf_16_from_a_powershell_redirect_reads_the_same() {
    let units = format!("\u{feff}{}", KERNEL.replace('\n', "\r\n"));
    let bytes: Vec<u8> = units.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let read = run("pressure -", bytes);
    assert_eq!((read.status, read.out), (0, run("pressure -", KERNEL).out));
}

#[test]
fn the_reset_that_tput_writes_changes_nothing() {
    let read = run("pressure -", KERNEL.replace('\n', "\x1b(B\x1b[m\n"));
    assert_eq!((read.status, read.out), (0, run("pressure -", KERNEL).out));
}

#[test]
fn bytes_that_are_not_utf_8_are_pointed_out() {
    let errors = run("pressure -", [b"# caf\xe9\n", KERNEL.as_bytes()].concat()).errors;
    assert!(errors.starts_with("<stdin>:1:6: note: the file has bytes that are not UTF-8"), "{errors}");
}

fn many_functions(count: usize) -> String {
    (0..count)
        .map(|number| format!("---\n{}...\n", KERNEL.replace("name: k", &format!("name: k{number}"))))
        .collect()
}

#[test]
fn a_large_module_is_reported_in_order() {
    let module = many_functions(150);
    for words in ["pressure", "explain", "resources", "apply min-pressure"] {
        let report: serde_json::Value =
            serde_json::from_str(&run(&format!("{words} - --format json"), &module).out).unwrap();
        let names =
            report["functions"].as_array().unwrap().iter().map(|function| function["name"].as_str().unwrap());
        assert!(names.eq((0..150).map(|number| format!("k{number}"))), "{words}");
    }
}

#[test]
fn json_lists_a_function_that_has_no_code() {
    let text = "a.hip:1:0: remark: Function Name: other\na.hip:1:0: remark:     VGPRs: 7\nk:\n  v_mov_b32 v0, 0\n  s_endpgm\n";
    let report: serde_json::Value = serde_json::from_str(&run("pressure - --format json", text).out).unwrap();
    let other = &report["functions"][0];
    assert_eq!((other["name"].as_str(), other.get("peak")), (Some("other"), Some(&serde_json::Value::Null)));
    assert_eq!(report["functions"][1]["peak"]["vgpr"], 1);
}

#[test]
fn a_lost_function_fails_the_check() {
    let cut = format!("---\n{KERNEL}...\n---\nname: second\nalignment: 1\n");
    let unknown: String = (0..600).map(|number| format!("    S_UNKNOWN_{number} 0\n")).collect();
    let crowded = format!("name: k\nbody: |\n  bb.0:\n{unknown}    %0:vgpr_32 = = COPY\n");
    for (text, cause) in [(cut, "ends before the `body:` of second"), (crowded, "line 604")] {
        let run = run("check - --max-vgprs 8", text);
        assert!(run.status == 2 && run.out.contains(cause), "{}", run.out);
    }
}

#[test]
fn a_wave_size_that_the_processor_of_the_input_lacks_is_an_error() {
    let errors = run("pressure - --wave-size 32", format!("# RUN: llc -mcpu=gfx900\n{KERNEL}")).errors;
    assert!(errors.contains("error: gfx900 has no wave size 32"), "{errors}");
}

#[test]
fn a_bad_line_is_reported_and_the_rest_analysed() {
    let run = run("pressure - --summary", KERNEL.replace("sub1", "sub!"));
    assert_eq!(
        (run.status, run.errors.as_str()),
        (0, "<stdin>:5:26: error: `sub` is not a sub-register index; the line is left out\n")
    );
    assert!(run.out.contains("Peak about 2"));
}

#[test]
fn unusable_input_or_usage_exits_2_with_the_cause() {
    for (words, input, cause) in [
        ("pressure -", &b""[..], "empty"),
        ("pressure -", b"\x89PNG\r\n\x1a\n\0\0", "binary"),
        ("pressure -", b"BC\xC0\xDE\0", "bitcode"),
        ("pressure -", b"\x1f\x8b\x08\0", "cut short"),
        ("passes -", b"\x1f\x8b\x08\0", "gzip"),
        ("passes -", b"", "empty"),
        ("passes -", b"# Machine code\rbb.0:\r", "carriage return"),
        ("pressure - --cpu gfx942:xnak-", KERNEL.as_bytes(), "`xnak-` is no feature"),
        ("pressure no-such-file.mir", b"", "cannot read no-such-file.mir"),
        ("pressure - --cpu gfx9000", KERNEL.as_bytes(), "not an amdgcn processor"),
        ("pressure - --cpu gfx90a --wave-size 32", KERNEL.as_bytes(), "no wave size 32"),
        ("pressure - --function j", KERNEL.as_bytes(), "the input has k"),
        ("explain - --line 99", KERNEL.as_bytes(), "line 99"),
        ("link -", b"lanescope/1/eJyr", "incomplete"),
    ] {
        let run = run(words, input);
        assert_eq!((run.status, run.out.as_str()), (2, ""), "{words}");
        assert!(run.errors.contains(cause), "{words}: {}", run.errors);
    }
}

#[test]
fn a_file_past_the_limit_is_refused_unread() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len((256 << 20) + 1).unwrap();
    let run = finish(command("pressure").arg(file.path()), b"", false);
    assert!(run.status == 2 && run.errors.contains("256 MB"), "{}", run.errors);
}

#[test]
fn a_closed_pipe_ends_it_quietly() {
    // Enough to fill every buffer on the way.
    let module = many_functions(2000);
    let formats = ["pressure - --format", "resources - --format"]
        .map(|words| ["text", "json", "csv"].map(|format| format!("{words} {format}")));
    for words in formats.as_flattened().iter().map(String::as_str).chain(["explain -", "chart -"]) {
        let run = finish(&mut command(words), module.as_bytes(), true);
        assert_eq!((run.status, run.errors.as_str()), (0, ""), "{words}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn an_unwritable_output_is_an_error() {
    let full = std::fs::OpenOptions::new().write(true).open("/dev/full").unwrap();
    let run = finish(command("pressure -").stdout(full), KERNEL.as_bytes(), false);
    assert!(run.status == 2 && run.errors.contains("cannot write the output"), "{}", run.errors);
}
