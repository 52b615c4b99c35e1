//! Making any figure worse, in any form of input, never turns a failure of `check` into a pass.

use fastrand::Rng;
use lanescope_engine::Input;
use lanescope_engine::check::{judge, measure};
use lanescope_protocol::Settings;
use lanescope_protocol::check::{CheckedFunction, Limits};
use lanescope_protocol::figures::Metric;
use lanescope_protocol::workspace::Build;

const PROCESSORS: [&str; 5] = ["gfx906", "gfx908", "gfx942", "gfx1030", "gfx1100"];

/// Each figure is a field of its own, so that a hand-written kernel can contradict itself.
#[derive(Clone, Copy, Debug)]
struct Kernel {
    processor: &'static str,
    vgprs: u32,
    sgprs: u32,
    descriptor_vgprs: u32,
    descriptor_sgprs: u32,
    lds_bytes: u32,
    scratch_bytes: u32,
    spills: u32,
    has_dynamic_lds: bool,
    has_dynamic_stack: bool,
}

impl Kernel {
    fn random(rng: &mut Rng) -> Self {
        let (vgprs, sgprs) = (rng.u32(1..200), rng.u32(8..90));
        Self {
            processor: PROCESSORS[rng.usize(..PROCESSORS.len())],
            vgprs,
            sgprs,
            // Real descriptors are in whole blocks, unless llc has padded them.
            descriptor_vgprs: (vgprs + rng.u32(0..40)).next_multiple_of(4),
            descriptor_sgprs: (sgprs + rng.u32(0..8)).next_multiple_of(2),
            lds_bytes: rng.u32(0..3) * rng.u32(0..16_000),
            scratch_bytes: rng.u32(0..2) * rng.u32(0..400),
            spills: rng.u32(0..2) * rng.u32(0..20),
            has_dynamic_lds: rng.u8(..6) == 0,
            has_dynamic_stack: rng.u8(..6) == 0,
        }
    }

    fn worsened(mut self, rng: &mut Rng) -> Self {
        let more = rng.u32(1..120);
        match rng.u8(..9) {
            0 => self.vgprs += more,
            1 => self.sgprs += more / 3,
            // A larger descriptor mends an overrun, and is no worse then.
            2 if self.vgprs <= self.descriptor_vgprs => self.descriptor_vgprs += more.next_multiple_of(4),
            3 if self.sgprs <= self.descriptor_sgprs => self.descriptor_sgprs += more / 8 * 2,
            4 => self.lds_bytes += more * 300,
            5 => self.scratch_bytes += more,
            6 => self.spills += more,
            7 => self.has_dynamic_lds = true,
            _ => self.has_dynamic_stack = true,
        }
        self
    }

    fn mir(&self) -> String {
        let classes = (0..self.vgprs).map(|_| "vgpr_32").chain((0..self.sgprs).map(|_| "sgpr_32"));
        let defs: String = classes
            .enumerate()
            .map(|(id, class)| format!("    S_NOP 0, implicit-def %{id}:{class}\n"))
            .collect();
        let uses: String = (0..self.vgprs + self.sgprs).map(|id| format!(", implicit %{id}")).collect();
        format!(
            "# RUN: llc -mtriple=amdgcn -mcpu={}\nname: k\nmachineFunctionInfo:\n  isEntryFunction: true\n  \
             ldsSize: {}\n  dynLDSAlign: {}\nbody: |\n  bb.0:\n{defs}    S_ENDPGM 0{uses}\n",
            self.processor,
            self.lds_bytes,
            if self.has_dynamic_lds { 16 } else { 1 },
        )
    }

    fn remarks(&self) -> String {
        let lines = [
            "Function Name: k".to_owned(),
            format!("TotalSGPRs: {}", self.sgprs),
            format!("VGPRs: {}", self.vgprs),
            format!("ScratchSize [bytes/lane]: {}", self.scratch_bytes),
            format!("Dynamic Stack: {}", if self.has_dynamic_stack { "True" } else { "False" }),
            format!("VGPRs Spill: {}", self.spills),
            format!("LDS Size [bytes/block]: {}", self.lds_bytes),
        ];
        lines.map(|line| format!("remark: k.cl:1:1: {line}\n")).concat()
    }

    fn code(&self) -> String {
        let (vgpr, sgpr) = (self.vgprs.min(256) - 1, self.sgprs.min(100) - 1);
        format!("k:\n  s_mov_b32 s{sgpr}, 0\n  v_mov_b32 v{vgpr}, s{sgpr}\n  s_endpgm\n")
    }

    fn descriptor(&self) -> String {
        format!(
            ".amdhsa_kernel k\n  .amdhsa_next_free_vgpr {}\n  .amdhsa_next_free_sgpr {}\n  \
             .amdhsa_group_segment_fixed_size {}\n  .amdhsa_private_segment_fixed_size {}\n  \
             .amdhsa_uses_dynamic_stack {}\n.end_amdhsa_kernel\n",
            self.descriptor_vgprs,
            self.descriptor_sgprs,
            self.lds_bytes,
            self.scratch_bytes,
            u8::from(self.has_dynamic_stack),
        )
    }

    fn metadata(&self) -> String {
        let argument = if self.has_dynamic_lds { "hidden_dynamic_lds_size" } else { "by_value" };
        format!(
            "amdhsa.kernels:\n  - .args:\n      - .value_kind: {argument}\n    .group_segment_fixed_size: {}\n    \
             .max_flat_workgroup_size: 256\n    .name: k\n    .private_segment_fixed_size: {}\n    .sgpr_count: {}\n    \
             .uses_dynamic_stack: {}\n    .vgpr_count: {}\n    .vgpr_spill_count: {}\n    .wavefront_size: 64\n",
            self.lds_bytes, self.scratch_bytes, self.sgprs, self.has_dynamic_stack, self.vgprs, self.spills,
        )
    }
}

const FORMS: [fn(&Kernel) -> String; 6] = [
    Kernel::mir,
    Kernel::remarks,
    Kernel::metadata,
    Kernel::code,
    |kernel| kernel.code() + &kernel.descriptor(),
    |kernel| kernel.code() + &kernel.descriptor() + &kernel.metadata(),
];

fn measured(kernel: &Kernel, form: fn(&Kernel) -> String) -> Vec<CheckedFunction> {
    let settings = Settings { processor: Some(kernel.processor.into()), ..Settings::default() };
    measure(&Input::open(form(kernel), &settings), &Build::default(), "k").unwrap()
}

/// For each figure, the limit that it just meets and the one that it just breaks.
fn nearest_limits(function: &CheckedFunction) -> Vec<Limits> {
    let near = Metric::CHECKED.into_iter().flat_map(|metric| {
        let figure = metric.of(&function.figures.uncapped()).unwrap_or(0);
        [figure.saturating_sub(1), figure, figure + 1].map(|limit| (metric, limit))
    });
    near.map(|bound| Limits { bounds: vec![bound], tolerance: 0 }).collect()
}

#[test]
fn a_worse_figure_never_turns_a_failure_into_a_pass() {
    let mut turned_to_failure = [0; FORMS.len()];
    for seed in 0..1200 {
        let mut rng = Rng::with_seed(seed);
        let index = rng.usize(..FORMS.len());
        let mut kernel = Kernel::random(&mut rng);
        let baseline = measured(&kernel, FORMS[index]);
        let tolerance = Limits { bounds: Vec::new(), tolerance: rng.u32(0..2) * rng.u32(0..20) };
        let mut before = baseline.clone();
        assert!(judge(before.clone(), Vec::new(), &tolerance, Some(&baseline)).passed, "seed {seed}");
        for _ in 0..4 {
            let worse = kernel.worsened(&mut rng);
            let after = measured(&worse, FORMS[index]);
            let limits = nearest_limits(&before[0]);
            let gates = limits.iter().map(|limits| (limits, None)).chain([(&tolerance, Some(&baseline[..]))]);
            for (limits, baseline) in gates {
                let [passed, passes] =
                    [&before, &after].map(|build| judge(build.clone(), Vec::new(), limits, baseline).passed);
                assert!(passed || !passes, "seed {seed}, form {index}, {limits:?}:\n{kernel:?}\n{worse:?}");
                turned_to_failure[index] += u32::from(passed && !passes);
            }
            (kernel, before) = (worse, after);
        }
    }
    assert!(turned_to_failure.iter().all(|count| *count > 50), "{turned_to_failure:?}");
}
