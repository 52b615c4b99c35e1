//! Regions, dependences, speculation, search and flag repair.

mod dependences;
mod estimates;
mod generator;
mod hidden_order;
mod min_pressure;
mod properties;
mod repair;

use lanescope_analysis::Liveness;
use lanescope_checker::assert_equivalent;
use lanescope_import::{TargetChoice, import};
use lanescope_ir::edit::{Edit, Printer};
use lanescope_ir::{Function, Module};
use lanescope_target::Processor;
use lanescope_transform::Remark;
use lanescope_transform::schedule::{Dag, Node, Regions, reorder};

/// One imported function with its tables.
struct Case {
    module: Module,
    liveness: Liveness,
    regions: Regions,
}

impl Case {
    fn new(text: &str) -> Self {
        Self::on("gfx90a", text)
    }

    fn on(processor: &str, text: &str) -> Self {
        let choice = TargetChoice { processor: Processor::named(processor), ..TargetChoice::default() };
        let module = import(text.to_owned(), choice).module;
        let liveness = Liveness::new(&module.functions[0]);
        let regions = Regions::new(&module.functions[0], &liveness);
        Self { module, liveness, regions }
    }

    fn function(&self) -> &Function {
        &self.module.functions[0]
    }

    fn dag(&self, region: usize) -> Dag {
        assert!(!self.function().approximate, "{}", self.module.source);
        Dag::new(self.function(), &self.liveness, &self.regions, region)
    }

    /// Also checks that the transform kept the program's meaning.
    fn rewritten(&self, transform: impl FnOnce(&mut Edit<'_>) -> Vec<Remark>) -> (String, Vec<Remark>) {
        let mut edit = Edit::new(self.function());
        let remarks = transform(&mut edit);
        let mut printer = Printer::new(&self.module);
        printer.add(&edit);
        let choice = TargetChoice {
            processor: self.function().target().map(|target| target.processor),
            ..TargetChoice::default()
        };
        assert_equivalent(&self.module, &import(printer.text(), choice).module);
        (printer.text(), remarks)
    }

    fn reordered(&self, region: usize, order: &[Node]) -> (String, Vec<Remark>) {
        self.rewritten(|edit| reorder(edit, [(self.regions.all[region].points.start, order)]))
    }
}

/// A block of these instructions, without their indentation.
fn block(lines: &str) -> String {
    lines.trim().lines().fold("bb.0:\n".to_owned(), |text, line| text + "  " + line.trim() + "\n")
}
