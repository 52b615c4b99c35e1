use lanescope_import::TargetChoice;
use lanescope_protocol::{Bounds, Settings, SettingsError};
use lanescope_target::Processor;

/// Every name that `Settings::processor` accepts.
pub(crate) fn processor_names() -> impl Iterator<Item = &'static str> {
    Processor::all().map(Processor::name)
}

/// Checks the user's settings.
pub(crate) fn target_choice(settings: &Settings) -> Result<TargetChoice, SettingsError> {
    let named = |name: &str| Processor::named(name).ok_or_else(|| SettingsError::Processor(name.into()));
    // A target id, as hipcc takes it, has features after the name: `gfx942:sramecc+:xnack-`.
    let mut id = settings.processor.iter().flat_map(|id| id.split(':'));
    let processor = id.next().map(named).transpose()?;
    let mut xnack = None;
    for feature in id {
        match feature {
            "xnack+" | "xnack-" => xnack = Some(feature == "xnack+"),
            "sramecc+" | "sramecc-" => {}
            _ => return Err(SettingsError::Feature(feature.into())),
        }
    }
    let sizes = processor.map_or(&[32, 64][..], Processor::wave_sizes);
    if let Some(size) = settings.wave_size.filter(|size| !sizes.contains(size)) {
        let processor = processor.map_or("amdgcn", Processor::name).into();
        return Err(SettingsError::WaveSize { processor, size });
    }
    let work_group_size = settings.work_group()?;
    let range = |Bounds(least, most)| (least, most);
    Ok(TargetChoice {
        processor,
        wave_size: settings.wave_size,
        xnack,
        work_group_size,
        waves_per_eu: settings.waves_per_eu.map(range),
        agpr_alloc: settings.agpr_alloc.map(range),
        lds_bytes: settings.lds_bytes,
        ..TargetChoice::default()
    })
}
