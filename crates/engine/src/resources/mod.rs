//! Answers for the Resources view and its commands.

mod agprs;
mod map;
mod occupancy;
mod reasons;
mod relatives;
mod report;
mod spills;
mod text;

use lanescope_analysis::resources::ModuleUsage;
use lanescope_protocol::resources::{Calculate, MapRegisters, OccupancyPanel, Overview, RegisterMap, Survey};
use lanescope_protocol::{Answers, Error};

pub use occupancy::calculate;
pub use text::{CSV_HEADING, csv_row, panel_text, resources_text};

use crate::{Input, Session};

/// The resource usage of an input.
pub struct Resources<'a> {
    input: &'a Input,
    usage: &'a ModuleUsage,
}

impl Input {
    /// False for a function that is known only from remarks or metadata.
    pub fn has_code(&self, index: usize) -> bool {
        self.module.functions[index].form != lanescope_ir::Form::Report
    }

    pub fn resources(&self) -> Resources<'_> {
        Resources { input: self, usage: self.usage() }
    }
}

impl Session {
    /// The input's resources, and the chosen function.
    fn surveyed(&self) -> Result<(Resources<'_>, usize), Error> {
        Ok((self.input()?.resources(), self.function))
    }
}

impl Answers<Survey> for Session {
    fn answer(&mut self, _: Survey) -> Result<Overview, Error> {
        let (resources, chosen) = self.surveyed()?;
        Ok(Overview {
            report: resources.report(chosen),
            detail: resources.detail(chosen),
            relatives: resources.relatives(chosen),
        })
    }
}

impl Answers<MapRegisters> for Session {
    fn answer(&mut self, _: MapRegisters) -> Result<Option<RegisterMap>, Error> {
        self.surveyed().map(|(resources, chosen)| resources.map(chosen))
    }
}

impl Answers<Calculate> for Session {
    fn answer(&mut self, query: Calculate) -> Result<OccupancyPanel, Error> {
        match &query.settings {
            Some(settings) => calculate(settings, query.registers),
            None => self.analysis()?.occupancy_panel(query.registers).ok_or(Error::NoProcessor),
        }
    }
}
