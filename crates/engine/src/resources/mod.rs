//! Answers for the Resources view and its commands.

mod agprs;
mod map;
pub(crate) mod occupancy;
mod reasons;
mod report;
mod spills;
mod text;

use lanescope_analysis::resources::ModuleUsage;
use lanescope_protocol::Answers;
use lanescope_protocol::resources::{Calculate, MapRegisters, OccupancyPanel, Overview, RegisterMap, Survey};

pub use occupancy::calculate;
pub use report::allocation;
pub use text::{panel_text, resources_csv, resources_table, resources_text};

use crate::{Input, Session};

/// What the worker keeps between this view's questions.
#[derive(Default)]
pub(crate) struct Memory {}

/// The resource usage of an input. It is worked out for all functions at once, since callees
/// count towards their callers.
pub struct Resources<'a> {
    input: &'a Input,
    usage: ModuleUsage,
}

impl Input {
    /// False for a function that is known only from remarks or metadata.
    pub fn has_code(&self, index: usize) -> bool {
        self.module.functions[index].form != lanescope_ir::Form::Report
    }

    pub fn resources(&self) -> Resources<'_> {
        Resources {
            input: self,
            usage: ModuleUsage::new(&self.module, |index| self.analysis(index).liveness),
        }
    }
}

impl Answers<Survey> for Session {
    fn answer(&mut self, _: Survey) -> Result<Overview, String> {
        let resources = self.input()?.resources();
        let functions = (0..resources.usage.functions.len()).map(|index| resources.report(index)).collect();
        Ok(Overview { functions, chosen: self.function, detail: resources.detail(self.function) })
    }
}

impl Answers<MapRegisters> for Session {
    fn answer(&mut self, _: MapRegisters) -> Result<Option<RegisterMap>, String> {
        Ok(self.input()?.resources().map(self.function))
    }
}

impl Answers<Calculate> for Session {
    fn answer(&mut self, query: Calculate) -> Result<OccupancyPanel, String> {
        match &query.settings {
            Some(settings) => calculate(settings, query.registers),
            None => {
                let budget = occupancy::budget(self.analysis()?.function).ok_or(occupancy::NO_PROCESSOR)?;
                Ok(occupancy::panel(&budget, query.registers))
            }
        }
    }
}
