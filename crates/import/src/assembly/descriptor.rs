//! Kernel descriptors, `.amdhsa_kernel` and the older `.amd_kernel_code_t`: what the hardware is told.

use lanescope_ir::Figure;
use lanescope_target::{Processor, descriptor_granule};

use super::constants::{Constants, assignment};
use super::integer;
use super::listing::{split_word, symbols, unquoted};
use super::reports::{Record, Reports, Style, is_resource_symbol};
use crate::diagnostic::{Diagnostics, Severity, quoted};
use crate::lines::Line;

/// Where the descriptor gives one of these, it stands, whatever the metadata and comments say.
pub(super) const RULING: [Figure; 3] = [Figure::DynamicStack, Figure::WaveSize, Figure::PairsComputeUnits];

/// `amd_kernel_code_t` counts SGPRs in blocks of this many, less one.
const SGPR_GRANULE: u32 = 8;

#[derive(Clone, Copy, PartialEq)]
enum Field {
    Plain(Figure),
    /// The descriptor's own figure, and the general one that a later statement may replace.
    Shared(Figure, Figure),
    IsWave32,
    WaveSizeLog2,
    VgprGranules,
    SgprGranules,
    /// Both of those, in its low bits.
    ResourceWord,
}

const LDS: Field = Field::Shared(Figure::DescriptorLdsBytes, Figure::LdsBytes);
const SCRATCH: Field = Field::Shared(Figure::DescriptorScratchBytes, Figure::ScratchBytes);
const VGPRS: Field = Field::Shared(Figure::DescriptorVgprs, Figure::AllocatedVgprs);
const ZERO_BY_DEFAULT: [Field; 2] = [LDS, SCRATCH];

fn directive_field(name: &str) -> Option<Field> {
    use {Field::*, Figure::*};
    Some(match name.strip_prefix(".amdhsa_")? {
        "next_free_vgpr" => VGPRS,
        "next_free_sgpr" => Plain(DescriptorSgprs),
        "accum_offset" => Plain(AccumOffset),
        "group_segment_fixed_size" => LDS,
        "private_segment_fixed_size" => SCRATCH,
        "reserve_vcc" => Plain(UsesVcc),
        "reserve_flat_scratch" => Plain(UsesFlatScratch),
        "reserve_xnack_mask" => Plain(ReservesXnackMask),
        "uses_dynamic_stack" => Plain(DynamicStack),
        "workgroup_processor_mode" => Plain(PairsComputeUnits),
        "wavefront_size32" => IsWave32,
        _ => return None,
    })
}

fn kernel_code_field(name: &str) -> Option<Field> {
    use {Field::*, Figure::*};
    Some(match name {
        "workitem_vgpr_count" => VGPRS,
        "wavefront_sgpr_count" => Plain(DescriptorTotalSgprs),
        "granulated_workitem_vgpr_count" | "compute_pgm_rsrc1_vgprs" => VgprGranules,
        "granulated_wavefront_sgpr_count" | "compute_pgm_rsrc1_sgprs" => SgprGranules,
        "compute_pgm_resource_registers" => ResourceWord,
        "workgroup_group_segment_byte_size" => LDS,
        "workitem_private_segment_byte_size" => SCRATCH,
        "is_xnack_enabled" => Plain(ReservesXnackMask),
        "is_dynamic_callstack" => Plain(DynamicStack),
        "enable_wgp_mode" | "compute_pgm_rsrc1_wgp_mode" => Plain(PairsComputeUnits),
        "enable_wavefront_size32" => IsWave32,
        "wavefront_size" => WaveSizeLog2,
        _ => return None,
    })
}

/// Whether a line gives a descriptor's count of VGPRs.
pub(super) fn is_telling(text: &str) -> bool {
    text.starts_with(".amdhsa_next_free_vgpr") || text.starts_with(".amd_kernel_code_t")
}

/// The registers of an `amd_kernel_code_t` as the hardware reads them: blocks less one, with the line.
#[derive(Clone, Copy, Default)]
pub(super) struct Granules {
    vgprs: Option<(u32, u32)>,
    sgprs: Option<(u32, u32)>,
}

#[derive(Default)]
pub(super) struct Descriptors {
    in_kernel_code: bool,
    /// Set while the lines are a disassembler's.
    pub is_disassembled: bool,
    /// The sizes that the open `.amdhsa_kernel` has not named so far.
    omitted: Vec<Field>,
}

impl Descriptors {
    /// Returns whether the line is a descriptor's. `label` is the one just before it, if any.
    pub fn line<'a>(
        &mut self,
        line: Line<'a>,
        code: &'a str,
        label: Option<&'a str>,
        constants: &Constants<'a>,
        reports: &mut Reports<'a>,
        diagnostics: &mut Diagnostics,
    ) -> bool {
        let (word, rest) = split_word(code);
        let (field, expression) = match word {
            ".amdhsa_kernel" => {
                reports.new_record(Style::Descriptor, line).name = Some(unquoted(rest));
                self.omitted = ZERO_BY_DEFAULT.into();
                return true;
            }
            ".end_amdhsa_kernel" => {
                for field in self.omitted.drain(..) {
                    reports.open_record(Style::Descriptor, line).take_field(field, 0, line.number);
                }
                return true;
            }
            ".amd_kernel_code_t" => {
                reports.new_record(Style::Descriptor, line).name = label;
                self.in_kernel_code = true;
                return true;
            }
            ".end_amd_kernel_code_t" => {
                self.in_kernel_code = false;
                return true;
            }
            _ if word.starts_with(".amdhsa_") => (directive_field(word), rest),
            _ => match assignment(code).filter(|_| self.in_kernel_code) {
                Some((name, expression)) => (kernel_code_field(name), expression),
                None => return false,
            },
        };
        let Some(field) = field else { return true };
        self.omitted.retain(|omitted| *omitted != field);
        // Lines picked out of many descriptors repeat a figure, and each repeat is another kernel's.
        let record = match field {
            Field::Plain(figure) | Field::Shared(figure, _) if !self.in_kernel_code => {
                reports.record(Style::Descriptor, line, figure)
            }
            _ => reports.open_record(Style::Descriptor, line),
        };
        let value = constants.evaluate(expression).and_then(|value| u32::try_from(value).ok());
        match value.filter(|_| !constants.is_conditional()) {
            Some(value) => {
                record.take_field(field, value, line.number);
                if self.is_disassembled {
                    record.stated.set(Figure::DescriptorIsRounded, 1, line.number);
                }
                if field == VGPRS && integer(expression).is_none() {
                    record.stated.set(Figure::DescriptorIsSymbolic, 1, line.number);
                }
            }
            None if is_over_callees(expression) => {
                let least = constants.evaluate_least(expression).and_then(|least| u32::try_from(least).ok());
                if let Some(least) = least.filter(|_| field == VGPRS) {
                    record.stated.set(Figure::DescriptorLeastVgprs, least, line.number);
                }
            }
            None => {
                record.stated.set(Figure::DescriptorUnread, 1, line.number);
                let cause = if value.is_some() { "is under a condition" } else { "cannot be worked out" };
                let message = format!(
                    "{} {cause}, so what the kernel is given is not known; assemble it first",
                    quoted(expression)
                );
                diagnostics.at(Severity::Warning, line, expression, message);
            }
        }
        true
    }
}

/// llc leaves a caller's figures as expressions over symbols such as `f.num_vgpr`.
fn is_over_callees(expression: &str) -> bool {
    symbols(expression).any(is_resource_symbol)
}

impl Record<'_> {
    fn take_field(&mut self, field: Field, value: u32, line: u32) {
        match field {
            Field::Plain(figure) => self.stated.set(figure, value, line),
            Field::Shared(own, general) => {
                self.stated.set(own, value, line);
                self.stated.set(general, value, line);
            }
            Field::IsWave32 => self.stated.set(Figure::WaveSize, if value == 0 { 64 } else { 32 }, line),
            Field::WaveSizeLog2 if matches!(value, 5 | 6) => {
                self.stated.set(Figure::WaveSize, 1 << value, line)
            }
            Field::WaveSizeLog2 => {}
            Field::VgprGranules => self.granules.vgprs = Some((value, line)),
            Field::SgprGranules => self.granules.sgprs = Some((value, line)),
            Field::ResourceWord => {
                self.take_field(Field::VgprGranules, value & 0x3f, line);
                self.take_field(Field::SgprGranules, (value >> 6) & 0xf, line);
            }
        }
    }

    /// The hardware reads only the granulated counts, so a plain count stands only if it rounds up to them.
    pub fn apply_granules(&mut self, processor: Option<Processor>) {
        let registers = |granules: u32, granule: u32| granules.saturating_add(1).saturating_mul(granule);
        if let Some((granules, line)) = self.granules.vgprs {
            let granule = descriptor_granule(processor, self.stated.get(Figure::WaveSize).unwrap_or(64));
            let count = self.stated.get(Figure::DescriptorVgprs);
            // Without the processor, either granule may be meant.
            let agrees = |granule| count.is_some_and(|count| count.saturating_sub(1) / granule == granules);
            if !(agrees(granule) || (processor.is_none() && agrees(8))) {
                self.take_field(VGPRS, registers(granules, granule), line);
            }
        }
        // From gfx10 on, this field is always zero.
        if let Some((granules @ 1.., line)) = self.granules.sgprs {
            let count = self.stated.get(Figure::DescriptorTotalSgprs);
            if count.is_none_or(|count| count.saturating_sub(1) / SGPR_GRANULE != granules) {
                self.stated.set(Figure::DescriptorTotalSgprs, registers(granules, SGPR_GRANULE), line);
            }
        }
    }
}
