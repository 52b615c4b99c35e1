	.amdgcn_target "amdgcn-amd-amdhsa--gfx90a"
	.type k,@function
k:
	.file 0 "/src" "k.hip" md5 0x0123 source "a\n\"b\"\303\251\n"
	.file 1 "." "tile.h"
	.loc 0 1 0 ; k.hip:1:0
	v_mov_b32 v1, 0
	;DEBUG_VALUE: k:sum <- [DW_OP_xderef] $vgpr1
.Ltmp0:
	.loc 1 8 5
	global_load_dword v2, v0, s[0:1]
.Ltmp1:
	buffer_store_dword v2, off, s[0:3], 0 ; 4-byte Folded Spill
.LBB0_1:
	.loc 0 3 2
	v_add_f32 v1, v1, v0
	s_cbranch_scc1 .LBB0_1
	buffer_load_dword v2, off, s[0:3], 0 ; 4-byte Folded Reload
	.loc 0 5 2
	global_store_dword v1, v2, s[0:1]
	s_endpgm
	.section .debug_info,"",@progbits
	.byte 4 ; Abbrev [4] 0x41:0xc DW_TAG_inlined_subroutine
	.long .Ldebug_ranges0 ; DW_AT_ranges
	.byte 0 ; DW_AT_call_file
	.byte 2 ; DW_AT_call_line
	.section .debug_ranges,"",@progbits
.Ldebug_ranges0:
	.quad .Ltmp0-.Lfunc_begin0
	.quad .Ltmp1-.Lfunc_begin0
