	.amdgcn_target "amdgcn-amd-amdhsa--gfx942:xnack-"
	.type	k,@function
k:
	.file	1 "." "k.cl"
	.loc	1 4 2
	s_load_dwordx4 s[0:3], s[4:5], 0x0
	v_add_co_u32_e32 v2, vcc, s0, v0
	global_load_dwordx2 v[4:5], v[2:3], off offset:16
	s_and_saveexec_b64 s[6:7], vcc
	s_cbranch_execz .LBB0_2
.LBB0_1:
	v_mfma_f32_4x4x1_16b_f32 a[0:3], v4, v5, a[0:3]
	v_mov_b32_dpp v1, v4 row_shr:1 row_mask:0xf bank_mask:0xf
	v_add_f16_sdwa v1, v1, -|v5| dst_sel:WORD_1 dst_unused:UNUSED_PRESERVE
	v_dual_mov_b32 v6, v1 :: v_dual_add_f32 v7, v4, v5
	v_mov_b16 v6.h, v7.l
	scratch_store_dword off, v1, off offset:4 ; 4-byte Folded Spill
	v_writelane_b32 v40, s30, 0
	global_atomic_add v1, v[2:3], v1, off sc0
	s_cbranch_scc1 .LBB0_1
.LBB0_2:
	s_or_b64 exec, exec, s[6:7]
	s_add_u32 s4, s4, k@rel32@lo+4
	s_swappc_b64 s[30:31], s[4:5]
	s_endpgm
	.amdhsa_kernel k
		.amdhsa_group_segment_fixed_size 1024
		.amdhsa_next_free_vgpr 48
		.amdhsa_accum_offset 44
	.end_amdhsa_kernel
	.set k.num_vgpr, max(41, 2)
; NumVgprs: 41
