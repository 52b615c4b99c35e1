use lanescope_target::{
    Bank, LaneMask, OpcodeFacts, OpcodeFlags, PhysReg, Processor, RegClass, Special, SubReg,
};

#[test]
fn halves_share_a_register() {
    let lanes = |name| SubReg::named(name).unwrap().lanes();
    assert_eq!(
        (lanes("sub1"), lanes("sub1_lo16"), lanes("hi16")),
        (LaneMask(0xC), LaneMask(0x8), LaneMask(0x1))
    );
    assert_eq!((lanes("lo16") | lanes("hi16") | lanes("sub3_lo16")).dwords(), 2);
    assert_eq!(lanes("sub0_sub1_sub2_sub3_sub4_sub5_sub6"), LaneMask::dword_range(0, 7));
}

#[test]
fn classes_of_other_versions_keep_bank_and_size() {
    let class = RegClass::recognise("areg_128_align2_with_sub0_in_future").unwrap();
    assert_eq!((class.bank(), class.bits(), class.is_aligned()), (Bank::Agpr, 128, true));
    assert_eq!(RegClass::recognise("gr32"), None);
}

#[test]
fn physical_names_round_trip() {
    for name in
        ["vgpr0", "vgpr1022_vgpr1023", "agpr7_hi16", "sgpr4_sgpr5_sgpr6_sgpr7", "ttmp9", "vcc", "exec_hi"]
    {
        assert_eq!(PhysReg::named(name).unwrap().to_string(), format!("${name}"));
    }
    for name in ["vgpr1024", "vgpr0_vgpr2", "sgpr0_vgpr1", "eax", "vgpr4294967295_vgpr0"] {
        assert_eq!(PhysReg::named(name), None, "{name}");
    }
    assert!(PhysReg::named("vcc_hi").unwrap().overlaps(Special::VCC));
    assert_eq!(PhysReg::named("sgpr_null"), Some(Special::CONSTANT));
}

#[test]
fn opcodes_outside_the_table_go_by_family() {
    let flags = |name| OpcodeFacts::of(name).flags;
    assert_eq!(flags("IMAGE_SAMPLE_V4_V2_nsa_gfx10"), flags("IMAGE_SAMPLE"));
    assert_eq!(flags("DS_READ_B4096"), OpcodeFlags::LDS | OpcodeFlags::LOADS);
    assert!(flags("S_SETPC_B64_gone").contains(OpcodeFlags::BARRIER));
    assert!(flags("SOMETHING_NEW").contains(OpcodeFlags::UNKNOWN));
}

#[test]
fn triples_name_processors() {
    let name = |triple| Processor::of_triple(triple).map(Processor::name);
    assert_eq!(name("amdgpu9.42-amd-amdhsa"), Some("gfx942"));
    assert_eq!(name("amdgpu9.0a-amd-amdhsa"), Some("gfx90a"));
    assert_eq!(name("amdgpu10.3-amd-amdpal"), Some("gfx10-3-generic"));
    assert_eq!(name("amdgcn-amd-amdhsa"), None);
}
