//! Puts regions into new orders, and repairs the flags that the old order had set.

use cranelift_entity::EntityRef;
use lanescope_analysis::{Liveness, Register};
use lanescope_ir::edit::Edit;
use lanescope_ir::{Arrange, Block, Function, Inst, OperandFlags, OperandKind, VReg};
use lanescope_target::{LaneMask, OpcodeFlags, PhysReg};

use super::dag::{Dag, Refusal};
use super::region::{Node, Regions};
use super::touches::Touch;
use crate::refusal::not_reorderable;
use crate::{Outcome, Remark};

/// Applies orders that the user made. Each comes with the first point of its region. One that is
/// not legal is declined, and its region stays as it is.
pub fn reorder<'a>(edit: &mut Edit<'_>, orders: impl IntoIterator<Item = (u32, &'a [Node])>) -> Vec<Remark> {
    if let Some(refusal) = not_reorderable(edit) {
        return vec![refusal];
    }
    let liveness = Liveness::new(edit);
    let regions = Regions::new(edit, &liveness);
    let mut is_taken = vec![false; regions.all.len()];
    let (mut accepted, mut remarks) = (Vec::new(), Vec::new());
    for (start, order) in orders {
        let found = regions.holding(start).filter(|index| regions.all[*index].points.start == start);
        let dag = found
            .filter(|index| !std::mem::replace(&mut is_taken[*index], true))
            .map(|index| Dag::new(edit, &liveness, &regions, index));
        let verdict = dag.as_ref().map_or(Err(Refusal::NotAPermutation), |dag| dag.check(order));
        remarks.push(match (dag, verdict) {
            (Some(dag), Ok(())) => {
                let remark = moved(edit, &liveness, &dag, order);
                accepted.push((dag, order));
                remark
            }
            (Some(dag), Err(Refusal::Reverses(edge))) => Remark::new(
                Outcome::Declined,
                [edge.from, edge.to].map(|node| liveness.points.head(dag.region.point(node))),
                format!("This order is not legal: {}.", edge.why.describe(edit)),
            ),
            _ => Remark::about_function(
                Outcome::Declined,
                "This order was made for other code, and fits no region here.",
            ),
        });
    }
    accepted.arrange_by_key(|(dag, _)| dag.region.points.start);
    apply(edit, &liveness, &accepted.iter().map(|(dag, order)| (dag, *order)).collect::<Vec<_>>());
    remarks
}

/// Says what an order does to a region's peaks, at its first instruction.
pub(super) fn moved(function: &Function, liveness: &Liveness, dag: &Dag, order: &[Node]) -> Remark {
    let change = dag.region.peak.describe_change(dag.peak(order));
    let message = format!(
        "Reordered a region of {} instructions in {}: {}.",
        order.len(),
        function.block_name(dag.region.block),
        change.as_deref().unwrap_or("its peaks are as they were"),
    );
    Remark::new(Outcome::Applied, [liveness.points.head(dag.region.point(order[0]))], message)
}

/// `orders` are legal and in layout order. `liveness` is that of the edit as it comes.
pub(super) fn apply(edit: &mut Edit<'_>, liveness: &Liveness, orders: &[(&Dag, &[Node])]) {
    let changed: Vec<_> = orders.iter().copied().filter(|(_, order)| !order.is_sorted()).collect();
    for in_block in changed.chunk_by(|one, next| one.0.region.block == next.0.region.block) {
        permute(edit, liveness, in_block);
    }
    changed.into_iter().for_each(|(dag, order)| repair_flags(edit, liveness, dag, order));
}

/// A debug instruction travels with the instruction above it.
fn permute(edit: &mut Edit<'_>, liveness: &Liveness, orders: &[(&Dag, &[Node])]) {
    let block = orders[0].0.region.block;
    let old = &edit.blocks[block].insts;
    let (mut starts, mut offset) = (Vec::new(), 0);
    for bundle in edit.bundles(block) {
        starts.extend(bundle.iter().any(|inst| !edit.is(*inst, OpcodeFlags::DEBUG)).then_some(offset));
        offset += bundle.len();
    }
    starts.push(offset);

    let mut new = old.clone();
    for (dag, order) in orders {
        let starts = &starts[(dag.region.points.start - liveness.points.range(block).start) as usize..];
        let moved = order.iter().flat_map(|&node| &old[starts[node as usize]..starts[node as usize + 1]]);
        new[starts[0]..].iter_mut().zip(moved).for_each(|(slot, inst)| *slot = *inst);
    }
    edit.set_order(block, new);
}

/// Liveness comes from what the old order meant, so no stale flag has a say in it.
fn repair_flags(edit: &mut Edit<'_>, liveness: &Liveness, dag: &Dag, order: &[Node]) {
    // The halves of each physical register that the region reads further down.
    let mut named_below = vec![LaneMask::NONE; dag.touches.locals.len()];
    dag.recede(order, |node, live_below| {
        let insts = liveness.points.insts(dag.region.point(node));
        for touch in dag.touches.of(node) {
            let index = touch.local as usize;
            let local = dag.touches.local(touch);
            match local.register {
                Register::Virtual(reg) => {
                    // Lanes that nothing defines are taken to come from outside, until some def is `undef`.
                    let may_reset = local.is_reset || !is_live_at_entry(liveness, reg);
                    repair_virtual(edit, insts, reg, touch, live_below[index], may_reset);
                }
                Register::Physical(unit) => {
                    named_below[index] = named_below[index] - touch.written;
                    if named_below[index].overlaps(touch.named) {
                        drop_kills(edit, insts, unit);
                    }
                    named_below[index] |= touch.named;
                }
            }
        }
    });
}

fn is_live_at_entry(liveness: &Liveness, reg: VReg) -> bool {
    !liveness.live_in(Block::new(0)).lanes_of(reg.into()).is_empty()
}

fn repair_virtual(
    edit: &mut Edit<'_>,
    insts: &[Inst],
    reg: VReg,
    touch: &Touch,
    live_below: LaneMask,
    may_reset: bool,
) {
    let resets = may_reset && (live_below - touch.written).is_empty();
    change_flags(edit, insts, |kind, flags| {
        let OperandKind::Virtual { reg: named, sub } = kind else { return };
        if named != reg {
            return;
        }
        flags.remove(OperandFlags::KILLED);
        if flags.contains(OperandFlags::DEF) && !live_below.is_empty() {
            flags.remove(OperandFlags::DEAD);
        }
        if flags.contains(OperandFlags::DEF) && sub.is_some() && resets != touch.resets {
            flags.set(OperandFlags::UNDEF, resets);
        }
    });
}

fn drop_kills(edit: &mut Edit<'_>, insts: &[Inst], unit: PhysReg) {
    change_flags(edit, insts, |kind, flags| {
        if matches!(kind, OperandKind::Physical(reg) if reg.overlaps(unit)) {
            flags.remove(OperandFlags::KILLED);
        }
    });
}

fn change_flags(edit: &mut Edit<'_>, insts: &[Inst], change: impl Fn(OperandKind, &mut OperandFlags)) {
    for &inst in insts {
        for index in 0..edit.operands(inst).len() {
            let mut operand = edit.operands(inst)[index];
            change(operand.kind, &mut operand.flags);
            edit.set_flags(inst, index, operand.flags);
        }
    }
}
