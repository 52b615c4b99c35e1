use std::fmt;

/// How a processor holds accumulation registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AgprFile {
    None,
    /// A second file as large as the first (gfx908).
    Separate,
    /// One file, divided between the banks per kernel (gfx90a on).
    Unified,
}

/// Processors that agree on everything that bears on registers and occupancy.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Family {
    names: &'static str,
    pub generation: u32,
    pub max_waves: u32,
    /// Vector registers per SIMD lane and their allocation granule, at the default wave size.
    pub vector_file: u32,
    pub vector_granule: u32,
    pub addressable_vgprs: u32,
    pub addressable_sgprs: u32,
    pub lds_kib: u32,
    /// A work-group's LDS is handed out in multiples of this many bytes.
    pub lds_granule: u32,
    pub agprs: AgprFile,
    pub xnack: bool,
    pub architected_flat_scratch: bool,
    /// Every entry function must claim all 96 SGPRs, to work round a hardware fault.
    pub fixed_sgprs: bool,
    /// Wave32 only, and scheduled per compute unit (gfx1250).
    pub wave32_only: bool,
}

const GFX6: Family = Family {
    names: "gfx600 gfx601 gfx602 generic generic-hsa tahiti pitcairn verde oland hainan",
    generation: 6,
    max_waves: 10,
    vector_file: 256,
    vector_granule: 4,
    addressable_vgprs: 256,
    addressable_sgprs: 104,
    lds_kib: 32,
    lds_granule: 256,
    agprs: AgprFile::None,
    xnack: false,
    architected_flat_scratch: false,
    fixed_sgprs: false,
    wave32_only: false,
};
const GFX8: Family = Family {
    names: "gfx803 fiji polaris10 polaris11",
    generation: 8,
    addressable_sgprs: 102,
    lds_kib: 64,
    lds_granule: 512,
    ..GFX6
};
const GFX9: Family = Family {
    names: "gfx900 gfx902 gfx904 gfx906 gfx909 gfx90c gfx9-generic",
    generation: 9,
    xnack: true,
    ..GFX8
};
const GFX90A: Family = Family {
    names: "gfx90a",
    max_waves: 8,
    vector_file: 512,
    vector_granule: 8,
    agprs: AgprFile::Unified,
    ..GFX9
};
const GFX10_3: Family = Family {
    names: "gfx1030 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036 gfx10-3-generic",
    generation: 10,
    max_waves: 16,
    vector_file: 1024,
    vector_granule: 16,
    addressable_sgprs: 106,
    lds_granule: 1024,
    ..GFX8
};
const GFX11: Family = Family {
    names: "gfx1102 gfx1103 gfx1150 gfx1152 gfx1153 gfx11-generic",
    generation: 11,
    architected_flat_scratch: true,
    ..GFX10_3
};
const GFX11_LARGE: Family =
    Family { names: "gfx1100 gfx1101 gfx1151", vector_file: 1536, vector_granule: 24, ..GFX11 };

/// Measured on llc 22; `tests/occupancy.tsv` holds the measurements. gfx940 and gfx941 are from LLVM 19.
static FAMILIES: [Family; 16] = [
    GFX6,
    Family {
        names: "gfx700 gfx701 gfx702 gfx703 gfx704 gfx705 kaveri hawaii kabini mullins bonaire",
        generation: 7,
        lds_kib: 64,
        lds_granule: 512,
        ..GFX6
    },
    Family { names: "gfx801 gfx810 carrizo stoney", xnack: true, ..GFX8 },
    Family {
        names: "gfx802 gfx805 iceland tonga tongapro",
        addressable_sgprs: 96,
        fixed_sgprs: true,
        ..GFX8
    },
    GFX8,
    GFX9,
    Family { names: "gfx908", agprs: AgprFile::Separate, ..GFX9 },
    GFX90A,
    Family { names: "gfx940 gfx941 gfx942 gfx9-4-generic", architected_flat_scratch: true, ..GFX90A },
    Family { names: "gfx950", architected_flat_scratch: true, lds_kib: 160, lds_granule: 1280, ..GFX90A },
    Family {
        names: "gfx1010 gfx1011 gfx1012 gfx1013 gfx10-1-generic",
        max_waves: 20,
        vector_granule: 8,
        lds_granule: 512,
        xnack: true,
        ..GFX10_3
    },
    GFX10_3,
    GFX11_LARGE,
    GFX11,
    Family { names: "gfx1200 gfx1201 gfx12-generic", generation: 12, ..GFX11_LARGE },
    Family {
        names: "gfx1250 gfx1251",
        generation: 12,
        addressable_vgprs: 1024,
        lds_kib: 320,
        lds_granule: 2048,
        xnack: true,
        wave32_only: true,
        ..GFX11
    },
];

/// An amdgcn processor, as `-mcpu` names it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Processor {
    name: &'static str,
    pub(crate) family: &'static Family,
}

impl Processor {
    pub fn all() -> impl Iterator<Item = Self> {
        FAMILIES.iter().flat_map(|family| family.names.split(' ').map(move |name| Self { name, family }))
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|processor| processor.name.eq_ignore_ascii_case(name))
    }

    /// The processor that a triple such as `amdgpu9.42-amd-amdhsa` or `amdgpu11-…` stands for.
    pub fn of_triple(triple: &str) -> Option<Self> {
        let version = triple.split('-').next()?.strip_prefix("amdgpu")?;
        Self::named(&format!("gfx{}", version.replace('.', "")))
            .or_else(|| Self::named(&format!("gfx{}-generic", version.replace('.', "-"))))
    }

    pub fn name(self) -> &'static str {
        self.name
    }

    /// The major version: 9 for gfx942, 11 for gfx1100.
    pub fn generation(self) -> u32 {
        self.family.generation
    }

    pub fn agprs(self) -> AgprFile {
        self.family.agprs
    }

    pub fn max_waves(self) -> u32 {
        self.family.max_waves
    }

    /// Wave sizes that it runs, the default first.
    pub fn wave_sizes(self) -> &'static [u32] {
        match self.family {
            Family { wave32_only: true, .. } => &[32],
            Family { generation: 10.., .. } => &[32, 64],
            _ => &[64],
        }
    }

    /// The most LDS that one work-group may use.
    pub fn lds_bytes(self) -> u32 {
        self.family.lds_kib * 1024
    }

    pub fn lds_granule(self) -> u32 {
        self.family.lds_granule
    }

    /// The most VGPRs that an instruction can name. A processor with AGPRs has as many of those.
    pub fn addressable_vgprs(self) -> u32 {
        self.family.addressable_vgprs
    }

    pub fn addressable_sgprs(self) -> u32 {
        self.family.addressable_sgprs
    }

    /// With VCC, XNACK and flat scratch.
    pub fn most_sgprs(self) -> u32 {
        self.family.addressable_sgprs + 6
    }

    /// The SGPR total that every entry function must claim, on the processors that have one.
    pub fn fixed_sgprs(self) -> Option<u32> {
        self.family.fixed_sgprs.then_some(self.family.addressable_sgprs)
    }

    /// Whether vector tuples must start at an even register.
    pub fn aligns_vector_tuples(self) -> bool {
        self.family.agprs == AgprFile::Unified || self.family.wave32_only
    }

    pub fn supports_xnack(self) -> bool {
        self.family.xnack
    }

    pub fn has_architected_flat_scratch(self) -> bool {
        self.family.architected_flat_scratch
    }
}

impl fmt::Debug for Processor {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.name)
    }
}

/// A processor with the features that change register accounting.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Target {
    pub processor: Processor,
    pub wave_size: u32,
    pub cu_mode: bool,
    pub xnack: bool,
    /// The amdhsa runtime, whose trap handler takes 16 SGPRs from each wave.
    pub hsa: bool,
}

impl Target {
    pub fn new(processor: Processor) -> Self {
        let wave_size = processor.wave_sizes()[0];
        Self { processor, wave_size, cu_mode: false, xnack: processor.supports_xnack(), hsa: true }
    }

    /// Applies a list such as `+wavefrontsize64,-xnack`, skipping what the processor lacks.
    pub fn with_features(mut self, features: &str) -> Self {
        for feature in features.split(',') {
            match feature.trim() {
                "+wavefrontsize32" => self = self.with_wave_size(32),
                "+wavefrontsize64" => self = self.with_wave_size(64),
                "+cumode" => self.cu_mode = true,
                "-cumode" => self.cu_mode = false,
                "+xnack" => self.xnack = self.processor.supports_xnack(),
                "-xnack" => self.xnack = false,
                _ => {}
            }
        }
        self
    }

    /// The same target at another wave size, if the processor runs it.
    pub fn with_wave_size(self, wave_size: u32) -> Self {
        if self.processor.wave_sizes().contains(&wave_size) { Self { wave_size, ..self } } else { self }
    }

    /// The vector registers that a unified or separate file gives up for these bank counts.
    pub fn vector_cost(self, vgprs: u32, agprs: u32) -> u32 {
        match self.processor.agprs() {
            // The AGPRs begin at a multiple of four.
            AgprFile::Unified if agprs > 0 => vgprs.next_multiple_of(4).saturating_add(agprs),
            _ => vgprs.max(agprs),
        }
    }

    /// SGPRs that a function holds beyond its numbered ones. The cases overlap, so they do not add.
    pub fn extra_sgprs(self, uses_vcc: bool, uses_flat_scratch: bool) -> u32 {
        let vcc = if uses_vcc { 2 } else { 0 };
        match self.processor.generation() {
            10.. => vcc,
            ..8 if uses_flat_scratch => 4,
            ..8 => vcc,
            _ if uses_flat_scratch || self.processor.has_architected_flat_scratch() => 6,
            _ if self.xnack => 4,
            _ => vcc,
        }
    }
}
