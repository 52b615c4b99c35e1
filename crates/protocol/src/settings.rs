use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::SettingsError;

/// What the user says about the target. Each field wins over what the input says.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub processor: Option<String>,
    pub wave_size: Option<u32>,
    /// A single number is an exact size.
    pub work_group_size: Option<Bounds>,
    pub waves_per_eu: Option<Bounds>,
    pub agpr_alloc: Option<Bounds>,
    pub lds_bytes: Option<u32>,
    /// The end of the path of the source file whose lines to count towards, if not the function's own.
    pub source_file: Option<String>,
}

/// `least[,most]`, as LLVM's attributes write a range.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Bounds(pub u32, pub Option<u32>);

impl FromStr for Bounds {
    type Err = SettingsError;

    fn from_str(text: &str) -> Result<Self, SettingsError> {
        let number = |part: &str| part.trim().parse::<u32>().map_err(|_| SettingsError::NotARange);
        let Some((least, most)) = text.split_once(',') else { return Ok(Self(number(text)?, None)) };
        let (least, most) = (number(least)?, number(most)?);
        if least <= most { Ok(Self(least, Some(most))) } else { Err(SettingsError::RangeReversed) }
    }
}

impl fmt::Display for Bounds {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}", self.0)?;
        self.1.map_or(Ok(()), |most| write!(out, ",{most}"))
    }
}

impl Settings {
    pub const LARGEST_WORK_GROUP: u32 = 1024;

    /// Without what is about one kernel's launch.
    pub fn shared(&self) -> Self {
        let Self { processor, wave_size, source_file, .. } = self.clone();
        Self { processor, wave_size, source_file, ..Self::default() }
    }

    /// The least and most work-items, or why there is no such work-group.
    pub fn work_group(&self) -> Result<Option<(u32, u32)>, SettingsError> {
        match self.work_group_size.map(|Bounds(least, most)| (least, most.unwrap_or(least))) {
            Some((least, most)) if least == 0 || least > most || most > Self::LARGEST_WORK_GROUP => {
                Err(SettingsError::WorkGroupSize)
            }
            sizes => Ok(sizes),
        }
    }
}
