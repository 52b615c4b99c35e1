/// Something that a compiler reports about a function in comments, directives, metadata or remarks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Figure {
    Vgprs,
    Agprs,
    TotalVgprs,
    NumberedSgprs,
    /// With VCC and the other extras.
    Sgprs,
    /// What the hardware is told to allocate, after any padding for `amdgpu-waves-per-eu`.
    AllocatedVgprs,
    /// The function's own stack frame.
    FrameBytes,
    /// With the frames of its callees.
    ScratchBytes,
    LdsBytes,
    /// Set where the kernel is told how much LDS was added at launch.
    DynamicLds,
    SgprSpills,
    VgprSpills,
    Occupancy,
    UsesVcc,
    UsesFlatScratch,
    DynamicStack,
    Recursion,
    LargestWorkGroup,
    ExactWorkGroup,
    WaveSize,
    PairsComputeUnits,
    /// The kernel descriptor's vector registers, AGPRs included where the two share a file.
    /// Only a descriptor states this figure and those after it.
    DescriptorVgprs,
    /// The least that it comes to, where llc leaves it as an expression over callees.
    DescriptorLeastVgprs,
    /// Set where that count is written with symbols.
    DescriptorIsSymbolic,
    /// Set where a disassembler printed it: its counts are whole granules, and its SGPRs have the extras.
    DescriptorIsRounded,
    /// Numbered SGPRs, without VCC and the other extras.
    DescriptorSgprs,
    /// With the extras, as `amd_kernel_code_t` counts them.
    DescriptorTotalSgprs,
    /// Where the AGPRs start among the descriptor's vector registers.
    AccumOffset,
    DescriptorLdsBytes,
    DescriptorScratchBytes,
    ReservesXnackMask,
    /// Set if a value in the descriptor could not be worked out, so that its figure is missing.
    DescriptorUnread,
}

impl Figure {
    /// The descriptor's own figure for a size that others report too.
    pub fn in_descriptor(self) -> Option<Self> {
        match self {
            Self::LdsBytes => Some(Self::DescriptorLdsBytes),
            Self::ScratchBytes => Some(Self::DescriptorScratchBytes),
            _ => None,
        }
    }
}

/// The figures that the input gives for a function, each with its line. A flag is 0 or 1.
#[derive(Clone, Debug, Default)]
pub struct Stated {
    entries: Vec<(Figure, u32, u32)>,
    /// What was guessed about the launch in order to agree with them, as a sentence.
    pub assumption: Option<String>,
}

impl Stated {
    /// The last statement of a figure stands.
    pub fn set(&mut self, figure: Figure, value: u32, line: u32) {
        self.remove(figure);
        self.entries.push((figure, value, line));
    }

    pub fn remove(&mut self, figure: Figure) {
        self.entries.retain(|entry| entry.0 != figure);
    }

    pub fn get(&self, figure: Figure) -> Option<u32> {
        self.with_line(figure).map(|(value, _)| value)
    }

    pub fn with_line(&self, figure: Figure) -> Option<(u32, u32)> {
        self.entries.iter().find(|entry| entry.0 == figure).map(|&(_, value, line)| (value, line))
    }

    /// The descriptor's LDS or scratch where there is one, and otherwise what was reported.
    pub fn in_force(&self, figure: Figure) -> Option<u32> {
        figure.in_descriptor().and_then(|own| self.get(own)).or(self.get(figure))
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn extend(&mut self, later: &Self) {
        later.entries.iter().for_each(|&(figure, value, line)| self.set(figure, value, line));
    }
}
