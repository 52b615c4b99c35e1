mod support;

use lanescope_ir::Figure::{self, *};
use support::read;

fn figures<const N: usize>(text: &str, figures: [Figure; N]) -> [Option<u32>; N] {
    let functions = read(text).module.functions;
    figures.map(|figure| functions.last().unwrap().header.stated.get(figure))
}

fn with_vgprs(before: &str, expression: &str) -> String {
    format!(
        "{before}\nk:\ns_endpgm\n.amdhsa_kernel k\n.amdhsa_next_free_vgpr {expression}\n.end_amdhsa_kernel"
    )
}

#[test]
fn metadata_does_not_replace_the_descriptor() {
    let descriptor = ".amdhsa_kernel k
        .amdhsa_next_free_vgpr 200
        .amdhsa_next_free_sgpr 16
        .amdhsa_accum_offset 72
        .amdhsa_group_segment_fixed_size 4096
        .amdhsa_private_segment_fixed_size 12
        .amdhsa_uses_dynamic_stack 1
        .amdhsa_reserve_xnack_mask 1
        .amdhsa_wavefront_size32 0
        .amdhsa_workgroup_processor_mode 0
        .end_amdhsa_kernel\n";
    let metadata = "amdhsa.kernels:
      - .name: k
        .vgpr_count: 72
        .group_segment_fixed_size: 0
        .private_segment_fixed_size: 0
        .uses_dynamic_stack: false
        .wavefront_size: 32
        .workgroup_processor_mode: 1\n";
    for text in [format!("{descriptor}{metadata}"), format!("{metadata}{descriptor}")] {
        let counts = [DescriptorVgprs, DescriptorSgprs, AccumOffset, TotalVgprs];
        assert_eq!(figures(&text, counts), [200, 16, 72, 72].map(Some));
        assert_eq!(figures(&text, [DescriptorLdsBytes, DescriptorScratchBytes]), [4096, 12].map(Some));
        let bits = [DynamicStack, ReservesXnackMask, WaveSize, PairsComputeUnits];
        assert_eq!(figures(&text, bits), [1, 1, 64, 0].map(Some));
    }
}

/// The values are those that llvm-mc 22 prints.
#[test]
fn values_are_constant_expressions_over_earlier_symbols() {
    let symbols = ".set base, 8\nstep=4\nbase = base + step\n.equ top, 0x20";
    let cases = [
        ("base", 12),
        ("top + base * 2 // comment", 56),
        ("(top + base) * 2 /* comment */", 88),
        ("4 + 4 | 4", 8),
        ("1 << 2 + 1", 5),
        ("(base + 7) & ~7", 16),
        ("10 - (base > 1)", 11),
        ("max(base, 010, 0b11) - 2 - 1", 9),
        ("alignto(base + 1, 8)", 16),
    ];
    for (expression, value) in cases {
        let found = figures(&with_vgprs(symbols, expression), [DescriptorVgprs, DescriptorUnread]);
        assert_eq!(found, [Some(value), None], "{expression}");
    }
}

#[test]
fn the_assemblers_counter_runs_on_until_it_is_reset() {
    let count = |before| figures(&with_vgprs(before, ".amdgcn.next_free_vgpr"), [DescriptorVgprs]);
    assert_eq!(count("v_mov_b32 v9, 0\ns_endpgm"), [Some(10)]);
    assert_eq!(count("v_mov_b32 v9, 0\n.set .amdgcn.next_free_vgpr, 0\nv_mov_b32 v2, 0"), [Some(3)]);
    assert_eq!(count("v_mov_b32 v[n], 0"), [None]);
}

#[test]
fn a_value_that_cannot_be_worked_out_is_recorded_and_located() {
    let deep = format!("{}1", "(".repeat(100_000));
    let cases = [
        ("", "missing"),
        ("", "1 / 0"),
        ("", "-4"),
        ("", &deep),
        ("n = 4\n.if big\nn = 8\n.endif", "n"),
        (".macro grow\nn = n + 1\n.endm\nn = 4\ngrow", "n"),
        ("n = 4\n.include \"more.inc\"", "n"),
        (".if big", "8"),
    ];
    for (before, expression) in cases {
        let text = with_vgprs(before, expression);
        assert_eq!(figures(&text, [DescriptorVgprs, DescriptorUnread]), [None, Some(1)], "{before}");
        let line = text.lines().count() as u32 - 1;
        assert!(read(&text).diagnostics.iter().any(|found| (found.line, found.column) == (line, 24)));
    }
}

#[test]
fn llcs_expression_over_callees_is_no_fault() {
    let text = with_vgprs("", "max(totalnumvgprs(k.num_agpr, k.num_vgpr), 1, 0)");
    assert_eq!(read(&text).diagnostics, []);
    assert_eq!(figures(&text, [DescriptorVgprs, DescriptorUnread]), [None, None]);
}

#[test]
fn the_older_descriptor_gives_its_counts_and_the_granulated_ones_rule() {
    let kernel = |fields: &str| {
        format!(
            ".hsa_code_object_isa 9,0,6,\"AMD\",\"AMDGPU\"\n.amdgpu_hsa_kernel k\nk:\n.amd_kernel_code_t
            {fields}\n.end_amd_kernel_code_t\ns_endpgm"
        )
    };
    let plain = kernel(
        "workitem_private_segment_byte_size = 48\nworkgroup_group_segment_byte_size=2048
        wavefront_sgpr_count = 18\nworkitem_vgpr_count = 100",
    );
    let wanted = [DescriptorScratchBytes, DescriptorLdsBytes, DescriptorTotalSgprs, DescriptorVgprs];
    assert_eq!(figures(&plain, wanted), [48, 2048, 18, 100].map(Some));
    assert_eq!(read(&plain).module.functions[0].target().unwrap().processor.name(), "gfx906");
    let cases = [
        ("granulated_workitem_vgpr_count = 24", 100),
        ("compute_pgm_rsrc1_vgprs = (98 - 1) / 4\nworkitem_vgpr_count = 98", 98),
        ("granulated_workitem_vgpr_count = 31\nworkitem_vgpr_count = 5", 128),
        ("granulated_workitem_vgpr_count = 2\nenable_wavefront_size32 = 1", 24),
    ];
    for (fields, vgprs) in cases {
        assert_eq!(figures(&kernel(fields), [DescriptorVgprs]), [Some(vgprs)], "{fields}");
    }
}
