use serde::{Deserialize, Serialize};

use super::{Choice, Field, Value};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct ClauseOptions {
    pub hint: Hint,
    pub xnack: Option<bool>,
    pub max_length: Option<u32>,
    pub pressure_check: PressureCheck,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Hint {
    #[default]
    Kill,
    /// As up to LLVM 12.
    Bundle,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum PressureCheck {
    #[default]
    Half,
    /// As in LLVM 11.
    Whole,
    /// Neither pressure nor occupancy ends a clause.
    Off,
}

impl ClauseOptions {
    pub fn fields(&mut self) -> Vec<Field<'_>> {
        let Self { hint, xnack, max_length, pressure_check } = self;
        let hints = [
            (Hint::Kill, Choice::new("kill", "KILL").help("KILLs after the last load")),
            (
                Hint::Bundle,
                Choice::new("bundle", "BUNDLE").help("The older BUNDLE with early-clobber results"),
            ),
        ];
        let xnack_modes = [
            (None, Choice::new("input", "XNACK as in the input")),
            (Some(true), Choice::new("on", "XNACK on")),
            (Some(false), Choice::new("off", "XNACK off")),
        ];
        let checks = [
            (PressureCheck::Half, Choice::new("half", "Up to half the budget")),
            (PressureCheck::Whole, Choice::new("whole", "Up to the whole budget")),
            (PressureCheck::Off, Choice::new("off", "No pressure check")),
        ];
        vec![
            Field {
                flag: "hint",
                help: "What keeps a clause's addresses live",
                label: "Hint",
                value: Value::one_of(hint, hints),
            },
            Field {
                flag: "xnack",
                help: "Wins over the function's target features",
                label: "XNACK",
                value: Value::one_of(xnack, xnack_modes),
            },
            Field {
                flag: "pressure-check",
                help: "How much of the register budget a clause may fill",
                label: "Pressure check",
                value: Value::one_of(pressure_check, checks),
            },
            Field {
                flag: "max-clause",
                help: "The most loads in a clause; wins over amdgpu-max-memory-clause, whose default is 15",
                label: "Length limit",
                value: Value::Count { unit: "LOADS", count: max_length },
            },
        ]
    }
}
