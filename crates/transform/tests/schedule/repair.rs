use lanescope_transform::Outcome;
use lanescope_transform::schedule::reorder;

use crate::{Case, block};

#[track_caller]
fn check(code: &str, order: &[u32], expected: &str) {
    let (text, remarks) = Case::new(&block(code)).reordered(0, order);
    assert_eq!((text, remarks[0].outcome), (block(expected), Outcome::Applied));
}

#[test]
fn undef_moves_to_the_first_def_of_a_tuple() {
    check(
        "undef %0.sub0:vreg_64 = IMPLICIT_DEF
         %0.sub1:vreg_64 = IMPLICIT_DEF
         S_ENDPGM 0, implicit %0",
        &[1, 0],
        "undef %0.sub1:vreg_64 = IMPLICIT_DEF
         %0.sub0:vreg_64 = IMPLICIT_DEF
         S_ENDPGM 0, implicit %0",
    );
}

#[test]
fn a_def_becomes_undef_once_the_other_lanes_die_above_it() {
    check(
        "%0:vreg_64 = IMPLICIT_DEF
         %0.sub1:vreg_64 = IMPLICIT_DEF
         KILL %0.sub0
         S_ENDPGM 0, implicit %0.sub1",
        &[0, 2, 1],
        "%0:vreg_64 = IMPLICIT_DEF
         KILL %0.sub0
         undef %0.sub1:vreg_64 = IMPLICIT_DEF
         S_ENDPGM 0, implicit %0.sub1",
    );
}

#[test]
fn dead_goes_where_other_lanes_are_live() {
    check(
        "dead undef %0.sub0:vreg_64 = IMPLICIT_DEF
         undef %0.sub1:vreg_64 = IMPLICIT_DEF
         dead %1:vgpr_32 = IMPLICIT_DEF
         S_ENDPGM 0, implicit %0.sub1",
        &[2, 1, 0],
        "dead %1:vgpr_32 = IMPLICIT_DEF
         undef %0.sub1:vreg_64 = IMPLICIT_DEF
         %0.sub0:vreg_64 = IMPLICIT_DEF
         S_ENDPGM 0, implicit %0.sub1",
    );
}

#[test]
fn killed_stays_only_on_the_last_read_of_a_physical_register() {
    check(
        "%0:vgpr_32 = COPY killed $vgpr0
         %1:vgpr_32 = COPY $vgpr1
         KILL killed $vgpr1, killed %0",
        &[0, 2, 1],
        "%0:vgpr_32 = COPY killed $vgpr0
         KILL $vgpr1, %0
         %1:vgpr_32 = COPY $vgpr1",
    );
}

#[test]
fn debug_instructions_and_bundles_travel_with_their_heads() {
    check(
        "%0:vgpr_32 = IMPLICIT_DEF
         DBG_VALUE %0, $noreg
         %1:vgpr_32 = IMPLICIT_DEF",
        &[1, 0],
        "%1:vgpr_32 = IMPLICIT_DEF
         %0:vgpr_32 = IMPLICIT_DEF
         DBG_VALUE %0, $noreg",
    );
    let bundle = "BUNDLE implicit-def $vgpr1 {\n$vgpr1 = V_MOV_B32_e32 0, implicit $exec\n}";
    let other = "%0:vgpr_32 = IMPLICIT_DEF";
    check(&format!("{bundle}\n{other}"), &[1, 0], &format!("{other}\n{bundle}"));
}

#[test]
fn an_order_that_is_not_legal_changes_nothing() {
    let code = block("%0:vgpr_32 = IMPLICIT_DEF\nKILL %0\n%1:vgpr_32 = IMPLICIT_DEF");
    let case = Case::new(&code);
    let misfit = "This order was made for other code, and fits no region here.";
    for (start, order, message) in [
        (0, &[1, 0, 2][..], "This order is not legal: the earlier writes %0, which the later reads."),
        (0, &[0, 1], misfit),
        (0, &[0, 1, 1], misfit),
        (0, &[0, 1, 7], misfit),
        (1, &[2, 0, 1], misfit),
    ] {
        let (text, remarks) = case.rewritten(|edit| reorder(edit, [(start, order)]));
        assert_eq!(
            (&text, remarks[0].outcome, remarks[0].message.as_str()),
            (&code, Outcome::Declined, message)
        );
    }
}
