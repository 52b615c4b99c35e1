//! Trimming changes no figure, line or remark, and leaves what llc needs.

use std::io::Read;
use std::path::{Path, PathBuf};

use expect_test::expect;
use lanescope_engine::compare::Chain;
use lanescope_engine::{Input, link};
use lanescope_protocol::Settings;
use lanescope_protocol::compare::{ChangeReport, Step};
use serde_json::{Value, json};

const FOLDERS: [&str; 3] = ["../../tests/fixtures", "../../public/examples", "../transform/tests/cases"];
/// Past this, the search for an order takes seconds in a debug build.
const MOST_LINES_TO_REORDER: usize = 2000;

fn files_below(folder: &Path, found: &mut Vec<PathBuf>) {
    for entry in std::fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() { files_below(&path, found) } else { found.push(path) }
    }
}

fn read(path: &Path) -> String {
    let mut bytes = std::fs::read(path).unwrap();
    if path.extension().is_some_and(|extension| extension == "gz") {
        let packed = std::mem::take(&mut bytes);
        flate2::read::GzDecoder::new(&packed[..]).read_to_end(&mut bytes).unwrap();
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

/// Every answer about a text, each with its name.
fn answers(text: &str, settings: &Settings) -> Vec<(String, Value)> {
    let input = Input::open(text.into(), settings);
    let resources = input.resources();
    let mut answers = vec![("diagnostics".to_owned(), json!(input.diagnostics()))];
    for (index, name) in input.function_names().enumerate() {
        let mut add = |what: &str, answer| answers.push((format!("{what} of {name}"), answer));
        add("resources", json!((resources.report(index), resources.detail(index))));
        if !input.has_code(index) {
            continue;
        }
        add("pressure", json!(input.analysis(index).pressure(Default::default(), true)));
        add("explain", json!(input.analysis(index).explain_report(None, None)));
        for step in Step::offered() {
            if step == Step::MinPressure && input.lines(index).len() > MOST_LINES_TO_REORDER {
                continue;
            }
            let steps = [step];
            let comparison = Chain::run(&input, &[index], &steps).unwrap().comparison(&input, 0).unwrap();
            add(steps[0].name(), json!(ChangeReport::new(&comparison, &steps)));
        }
    }
    answers
}

/// Returns whether there was anything to trim.
#[track_caller]
fn assert_same_answers(name: &str, text: &str, settings: &Settings) -> bool {
    let Some(trimmed) = link::trim(text) else { return false };
    assert_eq!(trimmed.split('\n').count(), text.split('\n').count(), "{name}");
    let (before, after) = (answers(text, settings), answers(&trimmed, settings));
    assert_eq!(before.len(), after.len(), "{name}");
    for (before, after) in before.iter().zip(&after) {
        assert!(before == after, "{name}: {} differs", before.0);
    }
    true
}

#[test]
fn trimming_changes_no_answer_about_any_file_of_the_project() {
    let mut paths = Vec::new();
    FOLDERS.iter().for_each(|folder| files_below(Path::new(folder), &mut paths));
    let mut trimmed = 0;
    for path in paths {
        let name = path.file_name().unwrap().to_string_lossy();
        // The transforms' cases have their processor in their name.
        let processor = name.split('.').find(|part| part.starts_with("gfx")).map(String::from);
        let settings = Settings { processor, ..Settings::default() };
        trimmed += usize::from(assert_same_answers(&name, &read(&path), &settings));
    }
    assert!(trimmed >= 5, "{trimmed}");
}

#[test]
fn a_large_kernel_loses_a_third_of_its_compressed_size() {
    let text = read(Path::new("../../tests/fixtures/attention.mir.gz"));
    let size = |text: &str| miniz_oxide::deflate::compress_to_vec(text.as_bytes(), 6).len();
    let (whole, trimmed) = (size(&text), size(&link::trim(&text).unwrap()));
    assert!(3 * trimmed < 2 * whole, "{trimmed} of {whole}");
}

#[test]
fn the_code_object_version_stays_under_both_its_names() {
    for flag in ["amdgpu_code_object_version", "amdhsa_code_object_version"] {
        let text = format!(
            "--- |
  define amdgpu_kernel void @k() {{ ret void }}
  !llvm.module.flags = !{{!0}}
  !0 = !{{i32 1, !\"{flag}\", i32 400}}
  !1 = !{{}}
...
---
name: k
stack:
  - {{ id: 0, type: variable-sized }}
body: |
  bb.0:
    S_ENDPGM 0
"
        );
        let input = Input::open(link::trim(&text).unwrap(), &Settings::default());
        // For version 4, llc allows this much for objects of unknown size.
        assert_eq!(json!(input.resources().report(0))["scratch_bytes"], 4096, "{flag}");
    }
}

/// llc 22 accepts both this text and the result.
#[test]
fn what_the_machine_code_names_stays_defined() {
    let text = r#"--- |
  ; ModuleID = 'k.ll'
  target triple = "amdgcn-amd-amdhsa"
  define amdgpu_kernel void @k(ptr addrspace(1) %0, ptr addrspace(1) %out) #1 {
    %buffer = alloca [4 x i32], align 4, addrspace(5), !note !5
    %2 = call i32 @llvm.amdgcn.workitem.id.x()
    %3 = getelementptr i32, ptr addrspace(1) %0, i32 %2
    br label %4
  4:
    %"an end" = getelementptr i32, ptr addrspace(1) %3, i32 1
    %5 = load i32, ptr addrspace(1) %"an end"
    br label %exit
  exit:
    ret void
  }
  declare i32 @llvm.amdgcn.workitem.id.x() #0
  attributes #0 = { nounwind }
  attributes #1 = { "target-cpu"="gfx90a" }
  !0 = !{!1}
  !1 = distinct !{!1, !2}
  !2 = distinct !{!2}
  !5 = !{i32 1}
...
---
name: k
registers:
  - { id: 0, class: vreg_64_align2, preferred-register: '', flags: [  ] }
  - { id: 1, class: vgpr_32, preferred-register: '%2', flags: [  ] }
  - { id: 2, class: vgpr_32, preferred-register: '', flags: [  ] }
  - { id: 3, class: vgpr_32, preferred-register: '', flags: [  ] }
  - { id: 4, class: vgpr_32, preferred-register: '', flags: [  ] }
  - { id: 5, class: vgpr_32, preferred-register: '', flags: [  ] }
stack:
  - { id: 0, name: buffer, size: 16 }
body: |
  bb.0 (%ir-block.1):
    %0:vreg_64_align2 = IMPLICIT_DEF
    %1:vgpr_32 = GLOBAL_LOAD_DWORD %0, 0, 0, implicit $exec :: (load (s32) from %ir.3, !noalias !0, addrspace 1)
  bb.1 (%ir-block.4):
    %3 = GLOBAL_LOAD_DWORD %0, 4, 0, implicit $exec :: (load (s32) from %ir."an end", addrspace 1)
  bb.2.exit:
    GLOBAL_STORE_DWORD %0, %3, 0, 0, implicit $exec :: (store (s32) into %ir.out, addrspace 1)
    S_ENDPGM 0
...
"#;
    assert!(assert_same_answers("the text", text, &Settings::default()));
    let trimmed = link::trim(text).unwrap();
    let (header, body) = trimmed.split_once("body:").unwrap();
    assert!(text.ends_with(body));
    let kept: Vec<&str> = header.lines().filter(|line| !line.is_empty()).collect();
    expect![[r#"
        --- |
          target triple = "amdgcn-amd-amdhsa"
          define amdgpu_kernel void @k(ptr addrspace(1) %0, ptr addrspace(1) %out) #1 {
          %buffer = alloca [4 x i32], align 4, addrspace(5)
          %"an end" = freeze ptr poison
          freeze ptr poison
          freeze ptr poison
          unreachable
          unreachable exit:
          unreachable
          }
          attributes #1 = { "target-cpu"="gfx90a" }
          !0 = !{!1}
          !1 = distinct !{!1, !2}
          !2 = distinct !{!2}
        ...
        ---
        name: k
        registers:
          - { id: 1, class: vgpr_32, preferred-register: '%2', flags: [  ] }
          - { id: 2, class: vgpr_32, preferred-register: '', flags: [  ] }
          - { id: 3, class: vgpr_32, preferred-register: '', flags: [  ] }
          - { id: 5, class: vgpr_32, preferred-register: '', flags: [  ] }
        stack:
          - { id: 0, name: buffer, size: 16 }"#]]
    .assert_eq(&kept.join("\n"));
}
