//! Answers for the Resources view and its commands.

mod agprs;
mod map;
pub(crate) mod occupancy;
mod reasons;
mod report;
mod spills;
mod text;

use std::sync::Arc;

use lanescope_analysis::resources::ModuleUsage;
use lanescope_protocol::Answers;
use lanescope_protocol::resources::{Calculate, MapRegisters, OccupancyPanel, Overview, RegisterMap, Survey};

pub use occupancy::calculate;
pub use report::allocation;
pub use text::{panel_text, resources_csv, resources_table, resources_text};

use crate::{Input, Session};

/// What the worker keeps between this view's questions.
#[derive(Default)]
pub(crate) struct Memory {
    /// The usage of the whole input, with the session's generation when it was worked out.
    usage: Option<(u32, Arc<ModuleUsage>)>,
}

/// The resource usage of an input. It is worked out for all functions at once, since callees
/// count towards their callers.
pub struct Resources<'a> {
    input: &'a Input,
    usage: Arc<ModuleUsage>,
}

impl Input {
    /// False for a function that is known only from remarks or metadata.
    pub fn has_code(&self, index: usize) -> bool {
        self.module.functions[index].form != lanescope_ir::Form::Report
    }

    pub fn resources(&self) -> Resources<'_> {
        Resources {
            input: self,
            usage: Arc::new(ModuleUsage::new(&self.module, |index| self.kept_liveness(index))),
        }
    }
}

impl Session {
    /// The input's resources, and the chosen function.
    fn surveyed(&mut self) -> Result<(Resources<'_>, usize), String> {
        let usage = match self.resources.usage.take() {
            Some((generation, usage)) if generation == self.generation => usage,
            _ => self.input()?.resources().usage,
        };
        self.resources.usage = Some((self.generation, usage.clone()));
        Ok((Resources { input: self.input()?, usage }, self.function))
    }
}

impl Answers<Survey> for Session {
    fn answer(&mut self, _: Survey) -> Result<Overview, String> {
        let (resources, chosen) = self.surveyed()?;
        let functions = (0..resources.usage.functions.len()).map(|index| resources.report(index)).collect();
        Ok(Overview { functions, chosen, detail: resources.detail(chosen) })
    }
}

impl Answers<MapRegisters> for Session {
    fn answer(&mut self, _: MapRegisters) -> Result<Option<RegisterMap>, String> {
        self.surveyed().map(|(resources, chosen)| resources.map(chosen))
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
