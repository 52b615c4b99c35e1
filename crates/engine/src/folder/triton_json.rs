//! The JSON of an entry in Triton's cache: the options that it was compiled with, and its launch.

use lanescope_protocol::workspace::{StatedLaunch, Trait};
use lanescope_target::{Processor, Target};
use serde_json::{Map, Value};

use super::traits::{PROCESSOR, VERSION};

/// The options that authors tune, in the order in which a label shows them.
const FIRST: [&str; 3] = ["num_warps", "num_stages", "waves_per_eu"];
/// What compilation gave, and what repeats the processor.
const NOT_OPTIONS: [&str; 8] =
    ["hash", "name", "shared", "tmem_size", "target", PROCESSOR, "base_arch", "backend_name"];

/// `None` for damaged JSON, and for another vendor's entry. Older versions lack some keys.
pub(super) fn read(text: &str) -> Option<(StatedLaunch, Vec<Trait>)> {
    let json: Map<String, Value> = serde_json::from_str(text.trim_start_matches('\u{feff}')).ok()?;
    // The target is an object now, and was a list.
    let of_target = |key: &str, index: usize| {
        json.get(key).or_else(|| json.get("target").and_then(|target| target.get(key).or(target.get(index))))
    };
    if of_target("backend", 0).is_some_and(|backend| backend == "cuda") {
        return None;
    }
    let number = |value: Option<&Value>| u32::try_from(value?.as_u64()?).ok();
    let processor = of_target("arch", 1).and_then(Value::as_str);
    let usual_wave_size = || Some(Target::new(Processor::named(processor?)?).wave_size);
    let wave_size = number(of_target("warp_size", 2)).or_else(usual_wave_size);
    let threads =
        number(json.get("num_warps")).zip(wave_size).map(|(warps, size)| warps.saturating_mul(size));
    // Versions that did not record themselves wrote 1, as a minimum, where none was asked for.
    let is_default = |waves: u32| waves == 1 && !json.contains_key(VERSION);
    let launch = StatedLaunch {
        lds_bytes: number(json.get("shared")),
        work_group_size: threads.filter(|threads| (1..=1024).contains(threads)),
        waves_per_eu: number(json.get("waves_per_eu")).map(|waves| if is_default(waves) { 0 } else { waves }),
    };

    let is_option =
        |key: &&str| !FIRST.contains(key) && !NOT_OPTIONS.contains(key) && !key.contains("_scratch_");
    let names = FIRST.into_iter().chain(json.keys().map(String::as_str).filter(is_option));
    let options = names.filter_map(|name| {
        let value = match json.get(name)? {
            Value::String(text) => text.clone(),
            Value::Bool(flag) => if *flag { "True" } else { "False" }.into(),
            Value::Number(number) => number.to_string(),
            // The other lists say what the compiler supports, and where its libraries are.
            list if name == "llvm_fn_attrs" => list.to_string(),
            _ => return None,
        };
        Some(Trait { name: name.into(), value })
    });
    let processor = processor.map(|name| Trait { name: PROCESSOR.into(), value: name.into() });
    Some((launch, options.chain(processor).collect()))
}
