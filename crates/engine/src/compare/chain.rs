//! Runs transforms one after another. Each reads the printed result of the one before.

use lanescope_ir::edit::{self, Edit};
use lanescope_protocol::compare::Step;
use lanescope_transform::Remark;

use crate::Input;

impl Input {
    /// The whole input, with `step` applied to the chosen functions.
    pub fn rewritten(&self, chosen: &[usize], step: &Step) -> String {
        let mut edits: Vec<Edit> =
            chosen.iter().map(|&index| Edit::new(&self.module.functions[index])).collect();
        edits.iter_mut().for_each(|edit| _ = run(step, edit));
        edit::print(&self.module, &edits)
    }
}

fn run(step: &Step, _edit: &mut Edit<'_>) -> Vec<Remark> {
    match *step {}
}
