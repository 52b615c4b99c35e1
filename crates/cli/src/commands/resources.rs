use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::Args;

use crate::Output;

/// Register counts, scratch, spills, and occupancy with its limiter.
#[derive(Args)]
pub struct Resources {}

impl Resources {
    pub fn run(self, _: &mut Output) -> Result<ExitCode> {
        bail!("`resources` is not written yet")
    }
}
