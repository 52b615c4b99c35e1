use lanescope_analysis::{AgprSkipping, Liveness, Segments};
use lanescope_import::{TargetChoice, import};
use lanescope_ir::Function;

/// Random blocks over virtual registers and physical ones, with physical AGPRs in some functions.
fn generate(random: &mut fastrand::Rng, with_agprs: bool) -> String {
    let blocks = random.u32(1..6);
    let register = |random: &mut fastrand::Rng| match random.u32(..if with_agprs { 5 } else { 4 }) {
        0 => format!("%{}:vreg_64", random.u32(..4)),
        1 => format!("%{}:agpr_32", random.u32(4..8)),
        2 => format!("$sgpr{}", random.u32(..4)),
        3 => format!("$vgpr{}", random.choice([0, 1, 255, 1023]).unwrap()),
        _ => format!("$agpr{}", random.choice([0, 1, 255]).unwrap()),
    };
    let mut text = String::new();
    for block in 0..blocks {
        text += &format!(
            "bb.{block}:\n  successors: %bb.{}, %bb.{}\n",
            random.u32(..blocks),
            random.u32(..blocks)
        );
        for _ in 0..random.u32(1..8) {
            text += &format!("  S_NOP 0, implicit-def {}, implicit {}\n", register(random), register(random));
        }
    }
    text
}

fn results(function: &Function, skipping: AgprSkipping) -> (usize, String) {
    let liveness = Liveness::with_skipping(function, skipping);
    let edges: Vec<_> = function
        .blocks
        .keys()
        .map(|block| [liveness.live_in(block), liveness.live_out(block)].map(Vec::from_iter))
        .collect();
    let steps: Vec<_> = liveness.all_steps(function).collect();
    (
        liveness.registers.count(),
        format!("{edges:?} {steps:?} {:?}", Segments::new(function, &liveness).all()),
    )
}

#[test]
fn skipping_shortens_the_tables_and_changes_no_result() {
    let mut random = fastrand::Rng::with_seed(5);
    for round in 0..300 {
        let text = generate(&mut random, round % 2 == 0);
        let function = &import(text.clone(), TargetChoice::default()).module.functions[0];
        let (on, off) = (results(function, AgprSkipping::On), results(function, AgprSkipping::Off));
        assert_eq!(on.1, off.1, "{text}");
        assert_eq!(off.0 - on.0, if text.contains("$agpr") { 0 } else { 256 }, "{text}");
    }
}

#[test]
fn the_attribute_does_not_decide() {
    let text = "--- |\n  define void @f() \"amdgpu-agpr-alloc\"=\"0,0\" { ret void }\n...\n\
                name: f\nbody: |\n  bb.0:\n    $agpr9 = IMPLICIT_DEF\n    S_NOP 0, implicit $agpr9";
    let function = &import(text.into(), TargetChoice::default()).module.functions[0];
    let liveness = Liveness::new(function);
    assert_eq!(liveness.all_steps(function).map(|step| step.after.agpr()).collect::<Vec<_>>(), [1, 0]);
}
