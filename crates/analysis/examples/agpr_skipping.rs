//! Times liveness and live ranges with AGPR skipping on and off.
//!
//!     cargo run --release -p lanescope-analysis --example agpr_skipping -- FILE...

use std::hint::black_box;
use std::time::{Duration, Instant};

use lanescope_analysis::{AgprSkipping, Liveness, Segments};
use lanescope_import::{TargetChoice, import};
use lanescope_ir::Module;

/// The best of many short runs, taken in turn, is hardly moved by other work on the machine.
const ROUNDS: usize = 400;

fn time(module: &Module, skipping: AgprSkipping) -> Duration {
    let start = Instant::now();
    for function in &module.functions {
        black_box(Segments::new(function, &Liveness::with_skipping(function, skipping)));
    }
    start.elapsed()
}

fn main() -> std::io::Result<()> {
    println!("{:>12} {:>10} {:>10} {:>7}  input", "instructions", "on", "off", "saved");
    for path in std::env::args().skip(1) {
        let module = import(std::fs::read_to_string(&path)?, TargetChoice::default()).module;
        let (mut on, mut off) = (Duration::MAX, Duration::MAX);
        for _ in 0..ROUNDS {
            on = on.min(time(&module, AgprSkipping::On));
            off = off.min(time(&module, AgprSkipping::Off));
        }
        let instructions: usize = module.functions.iter().map(|function| function.insts.len()).sum();
        let saved = 100.0 * (1.0 - on.as_secs_f64() / off.as_secs_f64());
        println!("{instructions:>12} {on:>10.1?} {off:>10.1?} {saved:>6.1}%  {path}");
    }
    Ok(())
}
