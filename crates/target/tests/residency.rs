//! The hardware's waves. Expected values are worked out by hand from the rules in `docs/figures.md`.

use lanescope_target::{
    Budget, CallingConvention, Difference, Launch, LaunchSize, Limiter, Processor, RegisterCounts, Residency,
    Target,
};

fn launched(threads: u32, lds_bytes: u32) -> Launch {
    let work_group_size = Some((threads, threads));
    Launch { convention: CallingConvention::Kernel, work_group_size, lds_bytes, ..Launch::default() }
}

fn on(cpu: &str, launch: Launch) -> Residency {
    Residency::new(Budget::new(Target::new(Processor::named(cpu).unwrap()), launch))
}

fn holding(vector: u32, sgprs: u32) -> RegisterCounts {
    RegisterCounts { vector, sgprs }
}

/// The hardware's waves, llc's, and why they differ.
fn both(residency: Residency, counts: RegisterCounts) -> (u32, u32, Option<Difference>) {
    (
        residency.occupancy(counts).waves,
        residency.budget.llvm_occupancy(counts),
        residency.difference_from_llvm(counts),
    )
}

#[test]
fn work_groups_are_placed_whole() {
    let residency = on("gfx942", launched(512, 0));
    assert_eq!(both(residency, holding(160, 20)), (2, 3, Some(Difference::WholeGroups)));
    let next = residency.next_step(residency.footprint(holding(160, 20))).unwrap();
    assert_eq!((next.registers.vector, residency.waves(next)), (128, 4));
}

#[test]
fn lds_comes_in_granules() {
    assert_eq!(
        both(on("gfx950", launched(256, 32768)), holding(8, 20)),
        (4, 5, Some(Difference::LdsGranule))
    );
    assert_eq!(both(on("gfx950", launched(256, 32000)), holding(8, 20)), (5, 5, None));
}

#[test]
fn the_trap_handler_takes_sgprs_under_amdhsa_only() {
    let residency = on("gfx942", launched(256, 0));
    assert_eq!(both(residency, holding(8, 92)), (7, 8, Some(Difference::SgprGranule)));
    assert_eq!(residency.occupancy(holding(8, 106)).waves, 6);
    let target = Target { hsa: false, ..residency.budget.target };
    assert_eq!(Residency::new(Budget::new(target, launched(256, 0))).occupancy(holding(8, 92)).waves, 8);
}

#[test]
fn llc_does_not_see_lds_that_is_added_at_launch() {
    let asked = Launch { waves_per_eu: Some((2, Some(2))), ..launched(256, 0) };
    let residency = on("gfx942", asked.with_lds(65536));
    assert_eq!(both(residency, holding(256, 20)), (1, 2, Some(Difference::DynamicLds)));
    assert_eq!(residency.budget.vector_limit(), 256);
}

#[test]
fn a_maximum_under_1024_is_the_launch_size_and_the_default_is_not() {
    let up_to = |most| on("gfx942", Launch { work_group_size: Some((1, most)), ..launched(1, 0) });
    assert_eq!(
        (up_to(512).launch_size(), up_to(512).occupancy(holding(160, 20)).waves),
        (LaunchSize::Assumed(512), 2)
    );
    assert_eq!(
        (up_to(1024).launch_size(), up_to(1024).occupancy(holding(96, 20)).waves),
        (LaunchSize::Best, 5)
    );
}

#[test]
fn where_not_one_group_fits_there_are_no_waves() {
    let occupancy = on("gfx942", launched(1024, 0)).occupancy(holding(160, 20));
    assert_eq!((occupancy.waves, occupancy.limiter), (0, Limiter::VectorRegisters));
    let occupancy = on("gfx1100", launched(64, 70000)).occupancy(holding(8, 20));
    assert_eq!((occupancy.waves, occupancy.limiter), (0, Limiter::Lds));
}

#[test]
fn a_tie_names_the_bound_that_registers_cannot_lift() {
    let occupancy = on("gfx90a", launched(256, 65536)).occupancy(holding(400, 10));
    assert_eq!((occupancy.waves, occupancy.limiter), (1, Limiter::Lds));
    let capped = on("gfx1030", Launch { waves_per_eu: Some((8, Some(11))), ..launched(256, 0) });
    assert_eq!(capped.occupancy(RegisterCounts::default()).limiter, Limiter::WavesPerEu);
}

#[test]
fn every_step_gains_a_wave_and_no_smaller_saving_does() {
    let mut random = fastrand::Rng::with_seed(13);
    let processors: Vec<Processor> = Processor::all().collect();
    let mut steps = 0;
    for _ in 0..2000 {
        let threads = 64 * random.u32(1..=15);
        let launch = launched(threads, random.u32(0..2) * random.u32(0..32768));
        let residency = on(random.choice(&processors).unwrap().name(), launch);
        let now = residency.footprint(holding(random.u32(1..=256), random.u32(1..=96)));
        let Some(next) = residency.next_step(now) else { continue };
        steps += 1;
        assert!(residency.waves(next) > residency.waves(now), "{residency:?} {now:?}");
        for amount in lanescope_target::Amount::ALL.into_iter().filter(|amount| next[*amount] < now[*amount])
        {
            let mut short = next;
            short[amount] += 1;
            assert_eq!(residency.waves(short), residency.waves(now), "{residency:?} {now:?} {amount:?}");
        }
    }
    assert!(steps > 1000, "{steps}");
}
