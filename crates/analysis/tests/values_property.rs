//! Holds values and demand against slow, obvious versions, on generated assembly that spills.
//!
//! The reference never sees the IR. It works on the generator's own list of instructions, and
//! answers each question by searching the paths from one instruction.

use std::collections::BTreeSet;
use std::fmt::Write;

use lanescope_analysis::explain::{Explainer, Origins};
use lanescope_analysis::values::{Lives, Value, Values};
use lanescope_analysis::{Demand, Direction, Instant, Liveness, Loops, Point, Resource, TouchIndex};
use lanescope_import::{TargetChoice, import};
use lanescope_target::{PhysReg, RegFile};

/// Cells below this are VGPRs, and the rest are spill slots.
const REGISTERS: usize = 6;
const CELLS: usize = REGISTERS + 3;

#[derive(Clone, Default)]
struct Instruction {
    text: String,
    reads: Vec<usize>,
    writes: Vec<usize>,
    /// A spill or a reload: it only moves `reads[0]` to `writes[0]`.
    moves: bool,
    /// Its result carries on the value of `reads[0]`.
    accumulates: bool,
    successors: Vec<usize>,
}

struct Model {
    code: Vec<Instruction>,
}

impl Model {
    fn generate(seed: u64, with_tuples: bool) -> Self {
        let random = &mut fastrand::Rng::with_seed(seed);
        let mut model = Self { code: Vec::new() };
        for reg in 0..REGISTERS {
            model.push(format!("v_mov_b32 v{reg}, 0"), &[], &[reg]);
        }
        (REGISTERS..CELLS).for_each(|slot| model.push_move(0, slot));
        let (start, mut targets, mut branches) = (model.code.len(), Vec::new(), Vec::new());
        for _ in 0..random.usize(5..40) {
            targets.push(model.code.len());
            let ([a, b, c], slot) =
                ([(); 3].map(|()| random.usize(..REGISTERS)), random.usize(REGISTERS..CELLS));
            let (pair, other) = (a / 2 * 2, b / 2 * 2);
            match random.u8(..9) {
                0 => model.push(format!("v_mov_b32 v{a}, 1"), &[], &[a]),
                1 => model.push(format!("v_add_u32 v{a}, v{b}, v{c}"), &[b, c], &[a]),
                2 => {
                    model.push(format!("v_fmac_f32 v{a}, v{b}, v{c}"), &[a, b, c], &[a]);
                    model.code.last_mut().unwrap().accumulates = true;
                }
                3 => model.push_move(a, slot),
                4 => model.push_move(slot, a),
                5 if with_tuples => {
                    let text =
                        format!("global_load_dwordx2 v[{pair}:{}], v[{other}:{}], off", pair + 1, other + 1);
                    model.push(text, &[other, other + 1], &[pair, pair + 1]);
                }
                5 | 6 => model.push(format!("ds_write_b32 v{a}, v{b}"), &[a, b], &[]),
                _ => {
                    branches.push(model.code.len());
                    model.push(String::new(), &[], &[]);
                }
            }
        }
        model.push("s_endpgm".into(), &[], &[]);
        model.code.last_mut().unwrap().successors.clear();
        for branch in branches {
            let target = random.choice(&targets).copied().unwrap_or(start);
            let always = random.u8(..3) == 0;
            let own = &mut model.code[branch];
            own.text = format!("{} .L{target}", if always { "s_branch" } else { "s_cbranch_scc1" });
            own.successors = if always { vec![target] } else { vec![target, branch + 1] };
        }
        model
    }

    fn push(&mut self, text: String, reads: &[usize], writes: &[usize]) {
        let successors = vec![self.code.len() + 1];
        self.code.push(Instruction {
            text,
            reads: reads.into(),
            writes: writes.into(),
            successors,
            ..Default::default()
        });
    }

    /// The last slot lies past 4 KB, so its address goes through an SGPR.
    fn push_move(&mut self, from: usize, to: usize) {
        let slot = from.max(to) - REGISTERS;
        let address = if slot == 2 {
            self.push("s_movk_i32 s0, 0x2000".into(), &[], &[]);
            "s0".into()
        } else {
            format!("off offset:{}", 4 * slot)
        };
        let text = match from < to {
            true => format!("scratch_store_dword off, v{from}, {address} ; 4-byte Folded Spill"),
            false => format!("scratch_load_dword v{to}, off, {address} ; 4-byte Folded Reload"),
        };
        self.push(text, &[from], &[to]);
        self.code.last_mut().unwrap().moves = true;
    }

    fn text(&self) -> String {
        let mut text = ".amdgcn_target \"amdgcn-amd-amdhsa--gfx942\"\nk:\n".to_owned();
        for (position, instruction) in self.code.iter().enumerate() {
            writeln!(text, ".L{position}:\n  {}", instruction.text).unwrap();
        }
        text
    }

    fn predecessors(&self, position: usize) -> Vec<usize> {
        (0..self.code.len()).filter(|from| self.code[*from].successors.contains(&position)).collect()
    }

    fn is_all_reachable(&self) -> bool {
        let (mut seen, mut work) = (BTreeSet::new(), vec![0]);
        while let Some(position) = work.pop() {
            if seen.insert(position) {
                work.extend(&self.code[position].successors);
            }
        }
        seen.len() == self.code.len()
    }

    /// The instructions that first read `cell` on some path that begins with one of `starts`.
    fn first_reads(&self, cell: usize, starts: &[usize], through_moves: bool) -> BTreeSet<usize> {
        let (mut found, mut seen) = (BTreeSet::new(), BTreeSet::new());
        let mut work: Vec<(usize, usize)> = starts.iter().map(|start| (cell, *start)).collect();
        while let Some((cell, position)) = work.pop() {
            let own = &self.code[position];
            if !seen.insert((cell, position)) {
                continue;
            }
            if own.reads.contains(&cell) && through_moves && own.moves {
                work.extend(own.successors.iter().map(|next| (own.writes[0], *next)));
            } else if own.reads.contains(&cell) {
                found.insert(position);
                continue;
            }
            if !own.writes.contains(&cell) {
                work.extend(own.successors.iter().map(|next| (cell, *next)));
            }
        }
        found
    }

    /// The instructions that last wrote `cell` on some path that ends with one of `ends`.
    fn last_writes(&self, cell: usize, ends: &[usize], through_moves: bool) -> BTreeSet<usize> {
        let (mut found, mut seen) = (BTreeSet::new(), BTreeSet::new());
        let mut work: Vec<(usize, usize)> = ends.iter().map(|end| (cell, *end)).collect();
        while let Some((cell, position)) = work.pop() {
            let own = &self.code[position];
            if !seen.insert((cell, position)) {
                continue;
            }
            let source = match own.writes.contains(&cell) {
                true if through_moves && own.moves => own.reads[0],
                true => {
                    found.insert(position);
                    continue;
                }
                false => cell,
            };
            work.extend(self.predecessors(position).into_iter().map(|from| (source, from)));
        }
        found
    }

    /// The instructions that may run last before an instant, and those that may run next.
    fn around(&self, instant: Instant) -> (Vec<usize>, Vec<usize>) {
        let position = instant.point().as_u32() as usize;
        match instant.is_reading() {
            true => (self.predecessors(position), vec![position]),
            false => (vec![position], self.code[position].successors.clone()),
        }
    }

    fn is_live(&self, cell: usize, instant: Instant) -> bool {
        !self.first_reads(cell, &self.around(instant).1, false).is_empty()
    }

    /// A result takes its register for an instant even if nothing reads it.
    fn is_held(&self, cell: usize, instant: Instant) -> bool {
        let is_result =
            !instant.is_reading() && self.code[instant.point().as_u32() as usize].writes.contains(&cell);
        is_result || self.is_live(cell, instant)
    }

    /// Whether every path to the instant has a move between the two, and then leaves them both alone.
    fn duplicates(&self, reg: usize, slot: usize, instant: Instant) -> bool {
        let (mut seen, mut work) = (BTreeSet::new(), self.around(instant).0);
        while let Some(position) = work.pop() {
            let own = &self.code[position];
            let involves = |cell| own.reads.contains(&cell) || own.writes.contains(&cell);
            if !seen.insert(position) || (own.moves && involves(reg) && involves(slot)) {
                continue;
            }
            if own.writes.contains(&reg) || own.writes.contains(&slot) || (own.moves && involves(reg)) {
                return false;
            }
            work.extend(self.predecessors(position));
        }
        true
    }

    fn demand(&self, instant: Instant) -> u32 {
        let has_copy = |slot| {
            (0..REGISTERS).any(|reg| self.is_live(reg, instant) && self.duplicates(reg, slot, instant))
        };
        let waiting = (REGISTERS..CELLS).filter(|slot| self.is_live(*slot, instant) && !has_copy(*slot));
        ((0..REGISTERS).filter(|reg| self.is_held(*reg, instant)).count() + waiting.count()) as u32
    }

    /// Whether some instruction gives one cell of a web new bits while another keeps the old.
    fn diverges(&self, webs: &[[usize; CELLS]], web: usize) -> bool {
        let mut own_writes = self.code.iter().enumerate().filter(|(_, own)| !own.moves);
        own_writes.any(|(position, own)| {
            let is_kept = |cell: &usize| {
                !own.writes.contains(cell)
                    && self.is_live(*cell, Point::from_u32(position as u32).writing())
                    && self
                        .last_writes(*cell, &[position], false)
                        .iter()
                        .any(|write| webs[*write][*cell] == web)
            };
            let written = own.writes.iter().filter(|cell| webs[position][**cell] == web).count();
            written > 1 || (written == 1 && (0..CELLS).any(|cell| is_kept(&cell)))
        })
    }

    /// A number for each write, the same for those that belong together. Without `through_copies`, a
    /// move whose source lives on joins nothing.
    fn webs(&self, through_copies: bool) -> Vec<[usize; CELLS]> {
        let mut webs: Vec<[usize; CELLS]> = (0..self.code.len())
            .map(|position| std::array::from_fn(|cell| position * CELLS + cell))
            .collect();
        for (position, own) in self.code.iter().enumerate() {
            for (operand, &cell) in own.reads.iter().enumerate() {
                let reaching = self.last_writes(cell, &self.predecessors(position), false);
                let mut joined: Vec<usize> = reaching.into_iter().map(|write| webs[write][cell]).collect();
                let lives_on = || self.is_live(cell, Point::from_u32(position as u32).writing());
                if operand == 0 && ((own.moves && (through_copies || !lives_on())) || own.accumulates) {
                    joined.push(webs[position][own.writes[0]]);
                }
                webs.iter_mut().flatten().filter(|web| joined.contains(web)).for_each(|web| *web = joined[0]);
            }
        }
        webs
    }
}

fn check(model: &Model, with_tuples: bool) {
    let text = model.text();
    let imported = import(text.clone(), TargetChoice::default());
    let function = &imported.module.functions[0];
    let (plain, loops) = (Liveness::new(function), Loops::new(function));
    let demand = Demand::new(function, &plain);
    let liveness = demand.liveness(&plain);
    let (values, touches) = (Values::new(function, liveness, &demand.spills), TouchIndex::new(liveness));
    let origins = Origins::new(Lives {
        function,
        liveness,
        spills: &demand.spills,
        values: &values,
        touches: &touches,
    });
    let explainer = Explainer {
        function,
        liveness,
        loops: &loops,
        demand: &demand,
        values: &values,
        touches: &touches,
        origins: &origins,
    };
    let value_in = |reg: usize, instant: Instant| -> Value {
        let unit = liveness
            .registers
            .of_physical(PhysReg::new(RegFile::Vgpr, reg as u32, 1).unwrap())
            .next()
            .unwrap();
        values.at(unit, instant).unwrap().0
    };

    for load in demand.curve(function, &plain, Direction::Upward) {
        assert_eq!(load.demand.vgpr(), model.demand(load.instant), "{:?} of\n{text}", load.instant);
    }

    let (webs, least_webs) = (model.webs(true), model.webs(false));
    let writes = model
        .code
        .iter()
        .enumerate()
        .flat_map(|(position, own)| own.writes.iter().map(move |cell| (position, *cell)));
    let written: Vec<(usize, usize, Value)> = writes
        .filter(|(_, cell)| *cell < REGISTERS)
        .map(|(position, reg)| (position, reg, value_in(reg, Point::from_u32(position as u32).writing())))
        .collect();
    for &(position, reg, value) in &written {
        let is_one_value = !model.diverges(&webs, webs[position][reg]);
        for &(other, other_reg, other_value) in &written {
            let may_join = webs[position][reg] == webs[other][other_reg];
            let must_join = (may_join && is_one_value)
                || least_webs[position][reg] == least_webs[other][other_reg]
                || position == other;
            // Only a tuple joins more than that.
            let is_right = if value == other_value { may_join || with_tuples } else { !must_join };
            assert!(is_right, "the writes at {position} and {other} of\n{text}");
        }
    }

    for point in liveness.points.all() {
        let snapshot = explainer.snapshot(point, Resource::Vector).unwrap();
        let (instant, (ends, starts)) = (snapshot.instant, model.around(snapshot.instant));
        let held: usize = snapshot.values.iter().map(|live| live.holdings.len()).sum();
        assert_eq!(held as u32, model.demand(instant), "{instant:?} of\n{text}");
        for live in snapshot.values.iter().filter(|_| !with_tuples) {
            let web_of = |cell: usize| webs[*model.last_writes(cell, &ends, false).first().unwrap()][cell];
            let writes = written.iter().filter(|(.., value)| *value == live.value);
            let mut own_webs = writes.map(|(position, reg, _)| webs[*position][*reg]);
            let Some(web) = own_webs.next().filter(|web| !model.diverges(&webs, *web)) else { continue };
            let cells = || (0..CELLS).filter(|cell| model.is_held(*cell, instant) && web_of(*cell) == web);
            let defs: BTreeSet<usize> =
                cells().flat_map(|cell| model.last_writes(cell, &ends, true)).collect();
            let reads: BTreeSet<usize> =
                cells().flat_map(|cell| model.first_reads(cell, &starts, true)).collect();
            let position = |point: &Point| point.as_u32() as usize;
            assert_eq!(
                live.defs.iter().map(position).collect::<BTreeSet<_>>(),
                defs,
                "{instant:?} of\n{text}"
            );
            assert!(
                live.next_use.map_or(reads.is_empty(), |read| reads.contains(&position(&read))),
                "{instant:?} of\n{text}"
            );
        }
    }
}

#[test]
fn values_and_demand_agree_with_a_search_of_the_paths() {
    let mut checked = 0;
    for seed in 0..400 {
        let with_tuples = seed % 3 == 0;
        let model = Model::generate(seed, with_tuples);
        if model.is_all_reachable() {
            check(&model, with_tuples);
            checked += 1;
        }
    }
    assert!(checked > 100, "{checked}");
}
