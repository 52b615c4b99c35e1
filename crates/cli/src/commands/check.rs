use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::Args;

use crate::Output;

/// Hold files to a budget, for CI.
#[derive(Args)]
pub struct Check {}

impl Check {
    pub fn run(self, _: &mut Output) -> Result<ExitCode> {
        bail!("`check` is not written yet")
    }
}
