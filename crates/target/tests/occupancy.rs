//! Expected values are measurements of llc 22.

use lanescope_target::{Budget, CallingConvention, Launch, Processor, RegisterCounts, Target};

fn kernel() -> Launch {
    Launch { convention: CallingConvention::Kernel, ..Launch::default() }
}

fn budget(cpu: &str, launch: Launch) -> Budget {
    Budget::new(Target::new(Processor::named(cpu).unwrap()), launch)
}

fn waves(budget: Budget, vector: u32) -> u32 {
    budget.llvm_occupancy(RegisterCounts { sgprs: 0, vector })
}

#[test]
fn every_measured_row_holds() {
    let rows: Vec<&str> = include_str!("occupancy.tsv").lines().skip(1).collect();
    assert_eq!(rows.len(), 2417);
    for row in rows {
        let fields: Vec<&str> = row.split('\t').collect();
        let number = |column: usize| fields[column].parse::<u32>().unwrap();
        let target = Target::new(Processor::named(fields[0]).unwrap());
        let target = target.with_wave_size(number(1)).with_features(fields[8]);
        let launch =
            Launch { lds_bytes: number(5), work_group_size: Some((number(6), number(7))), ..kernel() };
        let counts = RegisterCounts { sgprs: number(4), vector: target.vector_cost(number(2), number(3)) };
        assert_eq!(Budget::new(target, launch).llvm_occupancy(counts), number(9), "{row}");
    }
}

#[test]
fn the_largest_work_group_sets_the_default_budget() {
    for (cpu, limit) in [("gfx900", 64), ("gfx90a", 128), ("gfx1030", 128)] {
        assert_eq!(budget(cpu, kernel()).vector_limit(), limit, "{cpu}");
    }
}

#[test]
fn waves_per_eu_below_the_work_group_floor_is_dropped() {
    let asked = budget("gfx900", Launch { waves_per_eu: Some((2, Some(2))), ..kernel() });
    assert!(!asked.honours_waves_per_eu);
    assert_eq!(waves(asked, 0), 10);
}

#[test]
fn a_waves_per_eu_maximum_pads_rather_than_clamps() {
    let capped = |most| budget("gfx1030", Launch { waves_per_eu: Some((8, Some(most))), ..kernel() });
    assert_eq!((waves(capped(11), 0), waves(capped(13), 0)), (12, 16));
}

#[test]
fn dynamic_vgpr_blocks_replace_the_granule() {
    let with = |block| budget("gfx1200", Launch { dynamic_vgpr_block: Some(block), ..kernel() });
    assert_eq!((waves(with(16), 97), waves(with(32), 97)), (13, 12));
}

#[test]
fn agpr_alloc_divides_a_unified_file() {
    let small_groups = Some((1, 256));
    for (agpr_alloc, work_group_size, limits) in [
        (None, None, (64, 64)),
        (Some((0, None)), None, (128, 0)),
        (Some((5, None)), None, (120, 8)),
        (Some((0, None)), small_groups, (256, 256)),
        (Some((0, Some(0))), small_groups, (256, 0)),
        (Some((8, Some(32))), small_groups, (256, 32)),
    ] {
        assert_eq!(
            budget("gfx90a", Launch { agpr_alloc, work_group_size, ..kernel() }).bank_limits(),
            limits
        );
    }
}

#[test]
fn num_vgpr_and_num_sgpr_lower_the_limits() {
    let asking = |cpu| budget(cpu, Launch { most_vgprs: Some(20), most_sgprs: Some(30), ..kernel() });
    assert_eq!((asking("gfx900").vector_limit(), asking("gfx900").sgpr_limit(6)), (20, 24));
    assert_eq!(asking("gfx90a").bank_limits(), (20, 20));
}
