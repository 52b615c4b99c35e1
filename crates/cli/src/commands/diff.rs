use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::Args;

use crate::Output;

/// Compare two builds.
#[derive(Args)]
pub struct Diff {}

impl Diff {
    pub fn run(self, _: &mut Output) -> Result<ExitCode> {
        bail!("`diff` is not written yet")
    }
}
