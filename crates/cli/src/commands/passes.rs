use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::Args;

use crate::Output;

/// Pressure after each pass of a log.
#[derive(Args)]
pub struct Passes {}

impl Passes {
    pub fn run(self, _: &mut Output) -> Result<ExitCode> {
        bail!("`passes` is not written yet")
    }
}
