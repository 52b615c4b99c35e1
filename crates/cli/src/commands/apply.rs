use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::Args;

use crate::Output;

/// Rewrite MIR as one of LLVM's passes would.
#[derive(Args)]
pub struct Apply {}

impl Apply {
    pub fn run(self, _: &mut Output) -> Result<ExitCode> {
        bail!("`apply` is not written yet")
    }
}
