//! gfx908 copies between AGPRs through a VGPR, so a lane that several PHIs read is read once.

use lanescope_ir::{Block, Inst};
use lanescope_target::{Bank, OpcodeFlags, RegClass};
use rustc_hash::FxHashMap;

use super::ssa::{Slot, Value};
use super::{Folder, NoFold};
use crate::{Outcome, Reason, Remark};

impl Folder<'_, '_> {
    pub(super) fn cache_lanes(&mut self, block: Block) {
        for (lane, slots) in self.repeated_lanes(block) {
            let name = self.ssa.name(lane);
            let mut touched: Vec<Inst> = slots.iter().map(|slot| slot.0).collect();
            touched.dedup();
            let remark = match self.cacheable_def(lane) {
                Ok(def) => {
                    touched.splice(..0, self.cache(lane, def, &slots));
                    let message = format!(
                        "PHIs read {name} {} times, so it goes through one VGPR for all.",
                        slots.len()
                    );
                    Remark::new(Outcome::Applied, touched, message)
                }
                Err(why) => Remark::new(Outcome::Declined, touched, format!("{name} is not cached: {why}."))
                    .because(Reason::NoFold(why)),
            };
            self.remarks.push(remark);
        }
    }

    /// The sub-registers that the block's AGPR PHIs read more than once, in order of first reading.
    fn repeated_lanes(&self, block: Block) -> Vec<(Value, Vec<Slot>)> {
        let ssa = &self.ssa;
        let phis = ssa.insts_of(block).take_while(|inst| ssa.is(*inst, OpcodeFlags::PHI));
        let (mut lanes, mut position) = (Vec::<(Value, Vec<Slot>)>::new(), FxHashMap::default());
        for phi in phis.filter(|phi| ssa.result(*phi).and_then(|reg| ssa.bank(reg)) == Some(Bank::Agpr)) {
            for (index, operand) in ssa.operands(phi).iter().enumerate() {
                let Some(lane) = Value::of(operand).filter(|value| value.sub.is_some()) else { continue };
                let at = *position.entry(lane).or_insert_with(|| {
                    lanes.push((lane, Vec::new()));
                    lanes.len() - 1
                });
                lanes[at].1.push((phi, index));
            }
        }
        lanes.retain(|(_, slots)| slots.len() > 1);
        lanes
    }

    fn cacheable_def(&self, lane: Value) -> Result<Inst, NoFold> {
        let ssa = &self.ssa;
        let def = ssa.def(lane.reg).ok_or(NoFold::LaneUndefined)?;
        if ssa.lanes(lane.reg, lane.sub).0.count_ones() != 2 {
            Err(NoFold::LaneWidth)
        } else if ssa.is(def, OpcodeFlags::PHI) && ssa.last_phi_beside(def) != def {
            Err(NoFold::LaneAmongPhis)
        } else if ssa.bank(lane.reg) != Some(Bank::Agpr) {
            Err(NoFold::LaneNotAgpr)
        } else if ssa.is(def, OpcodeFlags::TERMINATOR) {
            Err(NoFold::LaneFromTerminator)
        } else {
            Ok(def)
        }
    }

    fn cache(&mut self, lane: Value, def: Inst, slots: &[Slot]) -> [Inst; 2] {
        let [vgpr, agpr] = [Bank::Vgpr, Bank::Agpr].map(|bank| {
            self.ssa.new_register(RegClass::holding(bank, 32, false).expect("each bank has a 32-bit class"))
        });
        let read =
            self.ssa.insert_move("V_ACCVGPR_READ_B32_e64", vgpr, lane, self.ssa.after(def, |_| false), def);
        let copy =
            self.ssa.insert_move("COPY", agpr, Value::whole(vgpr), self.ssa.after(read, |_| false), def);
        slots.iter().for_each(|slot| self.ssa.extend_to(*slot, Value::whole(agpr)));
        [read, copy]
    }
}
