use lanescope_import::{Import, Severity, TargetChoice, import};
use lanescope_ir::{Form, Function, OperandKind, TargetSource};
use lanescope_target::{CallingConvention, Processor};

const YAML: &str = "\
--- |
  define amdgpu_kernel void @k() #0 { ret void }
  attributes #0 = { \"target-cpu\"=\"gfx1100\" \"target-features\"=\"+wavefrontsize64\" \"amdgpu-flat-work-group-size\"=\"1,256\" }
...
---
name: k
tracksRegLiveness: true
registers:
  - { id: 0, class: vreg_64, preferred-register: '' }
machineFunctionInfo: { isEntryFunction: true,
  ldsSize: 4096 }
body: |
  bb.0:
    liveins: $vgpr0_vgpr1
    %0 = COPY $vgpr0_vgpr1
    S_CBRANCH_SCC1 %bb.2, implicit undef $scc

  bb.1.work it:
    %acc:vgpr_32 = nuw V_ADD_U32_e32 1, %0.sub1, implicit $exec ; a comment

  bb.2 (align 16):
    S_ENDPGM 0, implicit %0
...
";

fn read(text: &str) -> Import {
    import(text.into(), TargetChoice::default())
}

fn only_function(text: &str) -> Function {
    let mut read = read(text);
    assert_eq!(read.diagnostics, [], "{text}");
    assert_eq!(read.module.functions.len(), 1, "{text}");
    read.module.functions.remove(0)
}

/// All that an analysis sees of a function's code.
fn outline(function: &Function) -> String {
    let inst = |inst| {
        let operands = function.operands(inst).iter().filter_map(|operand| {
            let name = match operand.kind {
                OperandKind::Virtual { reg, sub } => {
                    format!("{}:{:?}", function.vregs[reg].name, function.lanes(reg, sub))
                }
                OperandKind::Physical(reg) => reg.to_string(),
                _ => return None,
            };
            Some(format!(
                " {}{name}",
                if operand.is_def() {
                    "="
                } else if operand.reads_value() {
                    ""
                } else {
                    "~"
                }
            ))
        });
        format!("{}{};", function.opcode(inst).name, operands.collect::<String>())
    };
    let blocks = function.blocks.values().map(|block| {
        let successors: Vec<u32> = block.successors.iter().map(|next| next.as_u32()).collect();
        format!("{}→{successors:?}", block.insts.iter().copied().map(inst).collect::<String>())
    });
    blocks.collect::<Vec<_>>().join(" ")
}

const OUTLINE: &str = "COPY =%0:0xF $vgpr0_vgpr1;S_CBRANCH_SCC1 ~$scc;→[2, 1] \
                       V_ADD_U32_e32 =%acc:0x3 %0:0xC $exec;→[2] S_ENDPGM %0:0xF;→[]";

fn prefixed(prefix: &str) -> String {
    YAML.lines().map(|line| format!("{prefix}{line}\n")).collect()
}

#[test]
fn a_file_gives_its_code_target_and_attributes() {
    let function = only_function(YAML);
    assert_eq!(outline(&function), OUTLINE);
    let (target, source) = function.header.target.unwrap();
    assert_eq!((target.processor.name(), target.wave_size, source), ("gfx1100", 64, TargetSource::TargetCpu));
    let launch = function.header.launch;
    assert_eq!(
        (launch.convention, launch.work_group_size, launch.lds_bytes),
        (CallingConvention::Kernel, Some((1, 256)), 4096)
    );
}

#[test]
fn files_as_people_save_and_paste_them_read_the_same() {
    let clean = only_function(YAML);
    for text in [
        YAML.replace('\n', "\r\n"),
        YAML.replace('\n', "\r"),
        YAML.replace('\n', " \t\n"),
        YAML.replace("  ", "\t"),
        YAML.replace(' ', "\u{a0}"),
        YAML.replace("COPY", "\x1b[1;32mCOPY\x1b[0m"),
        YAML.lines()
            .map(|line| format!("{}\n", line.trim_start()))
            .collect::<String>()
            .replace(",\nlds", ", lds"),
        format!("\u{feff}{YAML}"),
        YAML.trim_end_matches(['.', '\n']).into(),
        format!("Hi,\n\nname: see below.\n```yaml\n{YAML}```\nCOPY is the suspect. Any ideas?\n"),
        format!(
            "{}\nThanks, and sorry for the long post.\n",
            YAML.trim_end_matches(['.', '\n']).to_owned() + "\n"
        ),
        prefixed("    "),
        prefixed("> > "),
        format!(
            "diff --git a/k.mir b/k.mir\n--- /dev/null\n+++ b/k.mir\n@@ -0,0 +1,23 @@\n{}",
            prefixed("+")
        ),
        format!(
            "@@ -1,23 +1,23 @@\n{}",
            prefixed(" ").replace("     %acc", "-    %old:vreg_1024 = IMPLICIT_DEF\n+    %acc")
        ),
    ] {
        let function = only_function(&text);
        assert_eq!(outline(&function), OUTLINE, "{text}");
        assert_eq!(
            (function.header.target, function.header.launch),
            (clean.header.target, clean.header.launch),
            "{text}"
        );
    }
}

#[test]
fn a_pass_dump_and_a_listing_read_as_the_yaml_does() {
    let dump = only_function(
        "# *** IR Dump After Machine Instruction Scheduler (machine-scheduler) ***:
# Machine code for function k: NoPHIs, TracksLiveness
Frame Objects:
  fi#0: size=4, align=4, at location [SP]

0B\tbb.0:
\t  successors: %bb.2(0x40000000), %bb.1(0x40000000); %bb.2(50.00%), %bb.1(50.00%)
16B\t  %0:vreg_64 = COPY $vgpr0_vgpr1
32B\t  S_CBRANCH_SCC1 %bb.2, implicit undef $scc
48B\tbb.1:
\t; predecessors: %bb.0
\t  successors: %bb.2(0x80000000); %bb.2(100.00%)
64B\t  %acc:vgpr_32 = V_ADD_U32_e32 1, %0.sub1:vreg_64, implicit $exec, debug-location !7; a.c:2:3
80B\tbb.2:
96B\t  S_ENDPGM 0, implicit %0:vreg_64

# End machine code for function k.",
    );
    assert_eq!(outline(&dump), OUTLINE);
    assert_eq!(dump.form, Form::Dump { pass: Some("machine-scheduler".into()) });

    let listing = only_function(
        "---
name: k
body:             |
  bb.0:
    Live-in:
    SGPR  VGPR
    0     0
    0     2      %0:vreg_64 = COPY $vgpr0_vgpr1
    0     2      S_CBRANCH_SCC1 %bb.2, implicit undef $scc
    Live-out: %0:000000000000000F
    Live-thr:
    0     0
  bb.1:
    0     3      %acc:vgpr_32 = V_ADD_U32_e32 1, %0.sub1:vreg_64, implicit $exec
  bb.2:
    0     2      S_ENDPGM 0, implicit %0:vreg_64
...",
    );
    assert_eq!(outline(&listing), OUTLINE);
}

#[test]
fn text_after_the_last_document_is_ignored() {
    let function = only_function(&format!(
        "{YAML}---\n========== SCHEDULING DAG ==========\nnode 0 %776 COPY\nedge 1 2 Data 1 %6370\n"
    ));
    assert_eq!(outline(&function), OUTLINE);
}

#[test]
fn operands_of_every_version_are_read() {
    for (line, expected) in [
        (
            r#"INLINEASM &"; $0, \0A", 1 /* sideeffect, x */, 1245194 /* regdef:VGPR_32 */, def %0:vgpr_32"#,
            "INLINEASM =%0:0x3;",
        ),
        (
            r#"INLINEASM &"x" [sideeffect] [attdialect], $0:[regdef:VGPR_32], def %0:vgpr_32"#,
            "INLINEASM =%0:0x3;",
        ),
        (
            r#"INLINEASM &"", sideeffect attdialect, regdef:VGPR_32, def %0:vgpr_32, %0(tied-def 3)"#,
            "INLINEASM =%0:0x3 %0:0x3;",
        ),
        (
            "$sgpr30_sgpr31 = SI_CALL $sgpr4_sgpr5, target-flags(amdgpu-rel32-lo) @f + 4, <regmask $vgpr40 $sgpr9 and 9 more...>",
            "SI_CALL =$sgpr30_sgpr31 $sgpr4_sgpr5;",
        ),
        ("SI_RETURN CustomRegMask($vgpr0,$sgpr1), implicit $vgpr0_hi16", "SI_RETURN $vgpr0_hi16;"),
        (
            "%my-x_1:vgpr_16 = SCRATCH_LOAD_SHORT_D16_t16 %stack.0.a, 0 :: (load (s16) from %stack.0)",
            "SCRATCH_LOAD_SHORT_D16_t16 =%my-x_1:0x1;",
        ),
        ("%0:vgpr(<2 x f32>) = newflag G_FCONSTANT float 1.0", "G_FCONSTANT =%0:0xF;"),
        ("%0 : sgpr_64(p4), dead $vcc_lo = V_ADD_CO_U32_e64 _, $noreg", "V_ADD_CO_U32_e64 =%0:0xF =$vcc_lo;"),
        (
            "DBG_VALUE debug-use %0:vgpr_32, _, !\"r\", !DIExpression(DW_OP_plus, 1), debug-location !6",
            "DBG_VALUE ~%0:0x3;",
        ),
        ("frame-setup CFI_INSTRUCTION offset $vgpr40, 0", "CFI_INSTRUCTION;"),
    ] {
        assert_eq!(outline(&only_function(line)), format!("{expected}→[]"));
    }
}

#[test]
fn a_bad_line_costs_one_located_error_and_marks_the_function() {
    for (line, column, cause) in [
        ("%1:vgpr_32 = COPY %0.sub9x", 26, "not a sub-register index"),
        ("%1:vgpr_33x = COPY %0", 8, "not an AMDGPU register class"),
        ("%1:vgpr_32 = COPY %0.sub2", 23, "too small to have a sub2"),
        ("%0:sgpr_32 = IMPLICIT_DEF", 8, "already has the class"),
        ("S_NOP 0 %0", 13, "expected `,`"),
        ("%1:vgpr_32 COPY %0", 16, "expected `=`"),
        ("S_NOP 0, implicit $vgpr1_vgpr3", 23, "not an AMDGPU register"),
        ("S_BRANCH %bb.7", 14, "no block bb.7"),
        ("INLINEASM &\"é, 1", 16, "never closed"),
        ("S_NOP 0, implicit acc", 23, "needs `%` or `$`"),
        ("%1:vgpr_32 = COPY vgpr0", 23, "needs `%` or `$`"),
        ("this is the slow part", 5, "expected an opcode"),
    ] {
        let text = format!(
            "> name: k\n> body: |\n>   %0:vreg_64 = IMPLICIT_DEF\n>   {line}\n>   S_ENDPGM 0, implicit %0\n"
        );
        let read = read(&text);
        let [problem] = &read.diagnostics[..] else { panic!("{line}: {:?}", read.diagnostics) };
        assert_eq!((problem.severity, problem.line, problem.column), (Severity::Error, 4, column), "{line}");
        assert!(problem.message.contains(cause), "{line}: {}", problem.message);
        assert!(
            read.module.functions[0].approximate
                && outline(&read.module.functions[0]).contains("S_ENDPGM %0"),
            "{line}"
        );
    }
}

#[test]
fn what_might_change_a_figure_is_never_silent() {
    for text in [
        "%0:vgpr_32 = COPY %1",
        "%0:_(s32) = G_IMPLICIT_DEF",
        "@@ -1,1 +1,2 @@\n+%0:vgpr_32 = IMPLICIT_DEF\n@@ -90,1 +91,1 @@\n S_ENDPGM 0",
        "name: k\nframeInfo: { isFrameAddressTaken: false }\nbody: |\n  %0:vgpr_32 = IMPLICIT_DEF",
        "S_NOP 0, implict-def %0:vgpr_32",
        "%0:vgpr_32 = V_ADD_U32_e32 1,",
        "%0:vgpr_32 = IMPLICIT_DEF\n...\nS_NOP 0, implicit %0",
        "%0:vgpr_32 = IMPLICIT_DEF\nS_CBRANCH_SCC1 %bb.9, implicit $scc",
        "# Machine code for function k: IsSSA\nbb.0:\n  %0:vgpr_32 = IMPLICIT_DEF",
    ] {
        let read = read(text);
        assert!(read.module.functions[0].approximate && !read.diagnostics.is_empty(), "{text}");
    }
    let unknown_opcode = read("%0:vgpr_32 = V_FUTURE_B32 0");
    assert!(!unknown_opcode.module.functions[0].approximate);
    assert_eq!(unknown_opcode.diagnostics[0].severity, Severity::Note);
}

#[test]
fn other_inputs_are_named() {
    for (text, message) in [
        (
            "define void @f() #0 {\n  %1 = add i32 1, 2\n}\nattributes #0 = { \"target-cpu\"=\"gfx90a\" }",
            "llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a -stop-after=machine-scheduler input.ll -o input.mir",
        ),
        ("# RUN: llc -mtriple=x86_64-- %s\nname: f\nbody: |\n  bb.0:\n    RET 0", "MIR for x86_64--"),
        ("name: f\nbody: |\n  bb.0:\n    %0:gr32 = COPY $edi\n    $eax = COPY %0", "MIR for X86"),
        ("Dear all,\nit is slow.", "no machine code found"),
        (" \n", "empty"),
        ("\x7fELF\x02\0", "compiled object"),
        ("n\0a\0m\0e\0", "binary"),
    ] {
        let read = read(text);
        assert!(read.module.functions.is_empty(), "{text}");
        assert!(
            matches!(&read.diagnostics[..], [only] if only.message.contains(message)),
            "{text}: {:?}",
            read.diagnostics
        );
    }
}

#[test]
fn the_processor_comes_from_the_most_trusted_source() {
    let found = |head: &str, processor: Option<&str>| {
        let choice =
            TargetChoice { processor: processor.and_then(Processor::named), ..TargetChoice::default() };
        let read = import(format!("{head}\n---\nname: k\nbody: |\n  S_ENDPGM 0\n"), choice);
        read.module.functions[0].header.target.map(|(target, source)| (target.processor.name(), source))
    };
    let run = "# RUN: llc -mtriple=amdgcn -mcpu=gfx908 %s";
    let triple = format!("{run}\n--- |\n  target triple = \"amdgpu9.42-amd-amdhsa\"");
    assert_eq!(found("", None), None);
    assert_eq!(found(run, None), Some(("gfx908", TargetSource::RunLine)));
    assert_eq!(found(&triple, None), Some(("gfx942", TargetSource::Triple)));
    assert_eq!(found(&triple, Some("gfx950")), Some(("gfx950", TargetSource::User)));
}
