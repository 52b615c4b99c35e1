use lanescope_engine::link;

#[test]
fn trimming_keeps_the_alias_scopes_that_scheduling_reads() {
    let text = "--- |
  define amdgpu_kernel void @k() { ret void }
  !0 = !{!1}
  !1 = distinct !{!1, !2}
  !2 = distinct !{!2}
  !3 = !{!4}
  !4 = distinct !{!4, !2}
  !5 = !{i32 1}
...
---
name: k
body: |
  bb.0:
    %0:vreg_64 = IMPLICIT_DEF
    %1:vgpr_32 = GLOBAL_LOAD_DWORD %0, 0, 0, implicit $exec :: (load (s32), !alias.scope !0, !noalias !3, addrspace 1)
";
    assert_eq!(link::trim(text).unwrap(), text.replace("  !5 = !{i32 1}", ""));
}
