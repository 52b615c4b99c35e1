/// How a function is entered.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum CallingConvention {
    Kernel,
    ComputeShader,
    /// A vertex, pixel, hull, geometry, export or local shader.
    GraphicsShader,
    #[default]
    Callable,
}

impl CallingConvention {
    /// Reads an IR keyword such as `amdgpu_ps`.
    pub fn named(keyword: &str) -> Option<Self> {
        Some(match keyword {
            "amdgpu_kernel" | "spir_kernel" => Self::Kernel,
            "amdgpu_cs" => Self::ComputeShader,
            "amdgpu_vs" | "amdgpu_ps" | "amdgpu_hs" | "amdgpu_gs" | "amdgpu_es" | "amdgpu_ls" => {
                Self::GraphicsShader
            }
            "amdgpu_cs_chain" | "amdgpu_cs_chain_preserve" => Self::Callable,
            "amdgpu_gfx" | "amdgpu_gfx_whole_wave" | "fastcc" | "ccc" | "coldcc" => Self::Callable,
            _ => return None,
        })
    }

    /// Whether hardware launches it.
    pub fn is_entry(self) -> bool {
        matches!(self, Self::Kernel | Self::ComputeShader | Self::GraphicsShader)
    }
}

/// What a function asks of the hardware beside registers. `None` is an absent attribute.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Launch {
    pub convention: CallingConvention,
    /// `amdgpu-flat-work-group-size`: least and most work-items.
    pub work_group_size: Option<(u32, u32)>,
    /// `amdgpu-waves-per-eu`: least and, optionally, most.
    pub waves_per_eu: Option<(u32, Option<u32>)>,
    /// `amdgpu-agpr-alloc`: least and, optionally, most.
    pub agpr_alloc: Option<(u32, Option<u32>)>,
    /// `amdgpu-num-vgpr` and `amdgpu-num-sgpr`.
    pub most_vgprs: Option<u32>,
    pub most_sgprs: Option<u32>,
    /// For each work-group, static and dynamic together.
    pub lds_bytes: u32,
    /// The part of `lds_bytes` that is added at launch. The compiler never sees it.
    pub dynamic_lds_bytes: u32,
    /// The waves that the compiler reported. Reports leave out settings, so no estimate may pass it.
    pub reported_waves: Option<u32>,
    /// `amdgpu-dynamic-vgpr-block-size`.
    pub dynamic_vgpr_block: Option<u32>,
}

impl Launch {
    pub fn static_lds_bytes(&self) -> u32 {
        self.lds_bytes.saturating_sub(self.dynamic_lds_bytes)
    }

    /// The same launch with another total of LDS. The dynamic part takes the change first.
    pub fn with_lds(self, lds_bytes: u32) -> Self {
        Self { lds_bytes, dynamic_lds_bytes: lds_bytes.saturating_sub(self.static_lds_bytes()), ..self }
    }
}
