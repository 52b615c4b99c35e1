//! Runs transforms one after another. Each reads the printed result of the one before, so what is
//! shown is what llc would be given.

use std::sync::OnceLock;

use cranelift_entity::EntityRef;
use lanescope_ir::edit::{Edit, Printer};
use lanescope_ir::{Arrange, Function, Inst};
use lanescope_protocol::Error;
use lanescope_protocol::compare::{ClauseSpan, Comparison, Figures, Outcome, Remark, Step};
use lanescope_protocol::workspace::BuildId;
use lanescope_transform::{self as transform, Clause, Clauses};
use rustc_hash::FxHashMap;

use super::Alignment;
use super::rows::Rows;
use crate::schedule::apply_orders;
use crate::{Analysis, Input};

const MOST_STEPS: usize = 32;

/// The result of applying steps to some functions of an input.
pub struct Chain {
    pub(super) build: BuildId,
    pub steps: Vec<Step>,
    printer: Printer,
    /// The text as imported; a caller that wants only the text never pays for it.
    result: OnceLock<Input>,
    histories: Vec<History>,
}

/// What happened to one function. Instructions go by ids that last through the chain: the
/// original ones keep theirs, and new ones are numbered on from there.
struct History {
    function: usize,
    /// The lasting id of each instruction of the latest text.
    ids: Vec<Inst>,
    next_id: usize,
    remarks: Vec<(usize, transform::Remark)>,
    /// Those of the latest step that found any.
    clauses: Vec<Clause>,
}

impl Chain {
    /// `chosen` are indexes of functions, in input order. Every other call takes the same `input`,
    /// and a position in `chosen`.
    pub fn run(input: &Input, chosen: &[usize], steps: &[Step]) -> Result<Self, Error> {
        Self::run_on(BuildId::default(), input, chosen, steps)
    }

    /// The same for one of several builds. Orders that were made for another are declined.
    pub(super) fn run_on(
        build: BuildId,
        input: &Input,
        chosen: &[usize],
        steps: &[Step],
    ) -> Result<Self, Error> {
        if steps.len() > MOST_STEPS {
            return Err(Error::ChainTooLong { most: MOST_STEPS });
        }
        let history = |&function: &usize| {
            let insts = &input.module.functions[function].insts;
            History {
                function,
                ids: insts.keys().collect(),
                next_id: insts.len(),
                remarks: Vec::new(),
                clauses: Vec::new(),
            }
        };
        let mut chain = Self {
            build,
            steps: steps.to_vec(),
            printer: Printer::new(&input.module),
            result: OnceLock::new(),
            histories: chosen.iter().map(history).collect(),
        };
        for (position, step) in steps.iter().enumerate() {
            let earlier = (position > 0).then(|| input.open_alike(chain.printer.text()));
            let current = earlier.as_ref().unwrap_or(input);
            chain.printer = Printer::new(&current.module);
            for history in &mut chain.histories {
                let mut edit = Edit::new(history.function_in(current)?);
                let found = run_step(step, &mut edit, (current, history.function), build);
                if matches!(step, Step::MinPressure | Step::Reorder(_)) && !edit.layout().is_sorted() {
                    // A new order may part the loads of an earlier step's clauses.
                    history.clauses.clear();
                }
                history.record(position, &edit, found);
                chain.printer.add(&edit);
            }
        }
        Ok(chain)
    }

    /// The whole input, rewritten, a piece at a time.
    pub fn text(&self) -> impl Iterator<Item = &str> {
        self.printer.pieces()
    }

    /// What the user must hear even without the diff: warnings, why a step changed nothing, and what
    /// a new order does not promise.
    pub fn notices(&self, position: usize) -> Vec<(&Step, Outcome, &str)> {
        let remarks = &self.histories[position].remarks;
        let mut notices = Vec::new();
        for of_step in remarks.chunk_by(|a, b| a.0 == b.0) {
            let step = &self.steps[of_step[0].0];
            let is_plain = *step != Step::MinPressure
                && of_step.iter().any(|(_, remark)| remark.outcome == transform::Outcome::Applied);
            let matters = |remark: &transform::Remark| {
                remark.outcome == transform::Outcome::Warning || (remark.insts.is_empty() && !is_plain)
            };
            let chosen = of_step.iter().filter(|(_, remark)| matters(remark));
            notices
                .extend(chosen.map(|(_, remark)| (step, outcome(remark.outcome), remark.message.as_str())));
        }
        notices
    }

    /// The whole input, rewritten and imported.
    pub fn output<'a>(&'a self, input: &'a Input) -> &'a Input {
        match self.steps[..] {
            [] => input,
            _ => self.result.get_or_init(|| input.open_alike(self.printer.text())),
        }
    }

    fn after<T>(
        &self,
        input: &Input,
        position: usize,
        ask: impl FnOnce(&History, Analysis<'_>) -> T,
    ) -> Result<T, Error> {
        let (result, history) = (self.output(input), &self.histories[position]);
        history.function_in(result)?;
        Ok(result.visit(history.function, |after| ask(history, after)))
    }

    pub fn figures(&self, input: &Input, position: usize) -> Result<Figures, Error> {
        self.after(input, position, |history, after| history.with_clauses(after.figures()))
    }

    pub fn comparison(&self, input: &Input, position: usize) -> Result<Comparison, Error> {
        self.after(input, position, |history, after| {
            input.visit(history.function, |before| history.comparison(before, after))
        })
    }
}

impl History {
    fn comparison(&self, before: Analysis<'_>, after: Analysis<'_>) -> Comparison {
        let alignment = self.alignment(before.function, after.function);
        let rows = Rows::new([before, after], &alignment);

        let mut row_of = vec![None; self.next_id];
        before.function.insts.keys().for_each(|inst| row_of[inst.index()] = Some(rows.of(0, inst)));
        after
            .function
            .insts
            .keys()
            .for_each(|inst| row_of[self.ids[inst.index()].index()] = Some(rows.of(1, inst)));
        let mut remarks: Vec<Remark> = Vec::with_capacity(self.remarks.len());
        for (step, remark) in &self.remarks {
            let rows: Vec<u32> = remark.insts.iter().filter_map(|inst| row_of[inst.index()]).collect();
            // A later step may have removed all that it was about.
            if rows.is_empty() == remark.insts.is_empty() {
                let (step, message) = (*step as u32, remark.message.clone());
                remarks.push(Remark { step, outcome: outcome(remark.outcome), rows, message });
            }
        }
        remarks.arrange_by_key(|remark| remark.rows.first().copied());
        let mut clauses: Vec<ClauseSpan> = (self.clauses.iter())
            .filter_map(|clause| {
                let (first, last) = (row_of[clause.first.index()]?, row_of[clause.last.index()]?);
                Some(ClauseSpan {
                    rows: first.min(last)..first.max(last) + 1,
                    length: clause.length,
                    overfull: clause.overfull,
                })
            })
            .collect();
        clauses.arrange_by_key(|clause| clause.rows.start);

        let mut comparison = Comparison { remarks, clauses, ..rows.into_comparison() };
        comparison.sides[1].figures = self.with_clauses(std::mem::take(&mut comparison.sides[1].figures));
        comparison
    }

    fn function_in<'a>(&self, input: &'a Input) -> Result<&'a Function, Error> {
        let found = input
            .module
            .functions
            .get(self.function)
            .filter(|function| function.insts.len() == self.ids.len());
        found.ok_or(Error::RewriteUnreadable)
    }

    fn record(&mut self, step: usize, edit: &Edit<'_>, found: Clauses) {
        let (known, next_id) = (std::mem::take(&mut self.ids), self.next_id);
        let id = |inst: Inst| {
            known
                .get(inst.index())
                .copied()
                .unwrap_or_else(|| Inst::new(next_id + inst.index() - known.len()))
        };
        self.ids = edit.layout().map(id).collect();
        self.next_id += edit.insts.len() - known.len();
        for mut remark in found.remarks {
            remark.insts.iter_mut().for_each(|inst| *inst = id(*inst));
            self.remarks.push((step, remark));
        }
        if !found.clauses.is_empty() {
            self.clauses = found.clauses;
            self.clauses
                .iter_mut()
                .for_each(|clause| (clause.first, clause.last) = (id(clause.first), id(clause.last)));
        }
    }

    /// Instructions pair by identity, and registers by name.
    fn alignment(&self, before: &Function, after: &Function) -> Alignment<'static> {
        let named: FxHashMap<_, _> = before.vregs.iter().map(|(reg, data)| (&data.name, reg)).collect();
        Alignment {
            blocks: before.blocks.keys().zip(after.blocks.keys()).collect(),
            insts: self
                .ids
                .iter()
                .copied()
                .zip(after.insts.keys())
                .filter(|(id, _)| before.insts.is_valid(*id))
                .collect(),
            registers: after
                .vregs
                .iter()
                .filter_map(|(reg, data)| Some((*named.get(&data.name)?, reg)))
                .collect(),
            matching: None,
        }
    }

    fn with_clauses(&self, figures: Figures) -> Figures {
        let overfull = self.clauses.iter().filter(|clause| clause.overfull.is_some());
        Figures { clauses: self.clauses.len() as u32, overfull_bundles: overfull.count() as u32, ..figures }
    }
}

/// The edit is a fresh one of that function of the input.
fn run_step(step: &Step, edit: &mut Edit<'_>, (input, function): (&Input, usize), build: BuildId) -> Clauses {
    let only = |remarks| Clauses { clauses: Vec::new(), remarks };
    match step {
        Step::FoldAgpr(options) => only(transform::fold_agprs(edit, *options)),
        Step::FormClauses(options) => {
            input.visit(function, |analysis| transform::form_clauses(edit, analysis.liveness, *options))
        }
        Step::BundleClauses => transform::bundle_clauses(edit),
        Step::MinPressure => only(transform::schedule::min_pressure(edit)),
        Step::Reorder(orders) => {
            let subject = input.subject(build, function);
            only(input.visit(function, |analysis| apply_orders(edit, analysis, subject, orders)))
        }
    }
}

fn outcome(outcome: transform::Outcome) -> Outcome {
    match outcome {
        transform::Outcome::Applied => Outcome::Applied,
        transform::Outcome::Declined => Outcome::Declined,
        transform::Outcome::Note => Outcome::Note,
        transform::Outcome::Warning => Outcome::Warning,
    }
}
