use lanescope_target::{Mnemonic, OpcodeFacts, OpcodeFlags};

/// Opcodes are in upper case and mnemonics in lower case.
fn flags(name: &str) -> OpcodeFlags {
    if name.starts_with(char::is_uppercase) {
        OpcodeFacts::of(name).flags
    } else {
        Mnemonic::named(name).expect(name).facts.flags
    }
}

fn check(flag: OpcodeFlags, with: &str, without: &str) {
    for name in with.split_whitespace() {
        assert!(flags(name).contains(flag), "{name} lacks {flag:?}");
    }
    for name in without.split_whitespace() {
        assert!(!flags(name).contains(flag), "{name} has {flag:?}");
    }
}

#[test]
fn instructions_that_see_other_threads_are_convergent() {
    check(
        OpcodeFlags::CONVERGENT,
        "V_MOV_B32_dpp V_MOV_B64_DPP_PSEUDO V_READFIRSTLANE_B32 V_READLANE_B32 V_PERMLANE64_B32
         DS_SWIZZLE_B32 V_SET_INACTIVE_B32 S_BARRIER V_CMP_NE_U32_e64 DS_READ_B64_TR_B16
         V_NEW_B32_dpp V_PERMLANE128_B32
         v_mov_b32_dpp v_add_f32_e64_dpp v_readfirstlane_b32 ds_bpermute_b32 s_barrier v_new_b32_dpp",
        "V_MOV_B32_e32 V_ADD_F32_sdwa V_ACCVGPR_READ_B32_e64 S_CMP_EQ_U32 DS_READ_B64 V_NEW_B32_e64
         v_mov_b32_e32 v_perm_b32 ds_read_b64",
    );
}

#[test]
fn transfers_between_lds_and_memory_show_their_direction() {
    let loads = "GLOBAL_LOAD_LDS_DWORD_SADDR BUFFER_LOAD_DWORDX4_LDS_OFFEN SCRATCH_LOAD_LDS_UBYTE
         GLOBAL_LOAD_ASYNC_TO_LDS_B128 CLUSTER_LOAD_ASYNC_TO_LDS_B8 TENSOR_LOAD_TO_LDS_D2
         GLOBAL_LOAD_LDS_DWORDX8 global_load_lds_dwordx4 tensor_load_to_lds";
    let stores = "BUFFER_STORE_LDS_DWORD GLOBAL_STORE_ASYNC_FROM_LDS_B32 tensor_store_from_lds";
    let others = "GLOBAL_LOAD_DWORD DS_WRITE_B32 LDS_DIRECT_LOAD lds_param_load buffer_load_dword";
    check(OpcodeFlags::WRITES_LDS, loads, &format!("{stores} {others}"));
    check(OpcodeFlags::READS_LDS, stores, &format!("{loads} {others}"));
}
