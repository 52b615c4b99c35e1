//! The controls that try other counts and settings. Settings are the app's, so every view follows them.

use lanescope_protocol::resources::{HeldRegisters, OccupancyPanel};
use lanescope_protocol::{Bounds, Settings, SettingsError, Unknown};
use leptos::prelude::*;
use web_sys::HtmlInputElement;

use super::Surveyed;
use super::parts::live;
use crate::app::{App, Fleeting, Shared, change, effect};
use crate::shell::ProcessorPicker;
use crate::widgets::Select;

/// Where the calculator starts.
const TYPICAL: HeldRegisters = HeldRegisters { vgprs: 64, agprs: 0, sgprs: 32 };

type Panel = Memo<Option<Shared<OccupancyPanel>>>;

#[derive(Clone, Copy)]
pub(super) struct WhatIf {
    app: App,
    overview: Surveyed,
    /// The counts in force: the user's, or else the function's.
    pub registers: Memo<Option<HeldRegisters>>,
}

/// Takes a field's text, or says what is wrong with it.
type Setter = dyn Fn(&str) -> Result<(), SettingsError>;

/// A labelled input.
struct Field {
    label: &'static str,
    is_number: bool,
    value: Box<dyn Fn() -> String + Send + Sync>,
    placeholder: Box<dyn Fn() -> String + Send + Sync>,
    set: Box<Setter>,
}

impl WhatIf {
    pub fn new(app: App, overview: Surveyed) -> Self {
        let registers = Memo::new(move |_| {
            let own = || {
                let Some(overview) = overview.get() else {
                    return app.analysed.get()?.functions.is_empty().then_some(TYPICAL);
                };
                let report = &overview.report;
                Some(HeldRegisters {
                    vgprs: report.vgprs?,
                    agprs: report.agprs?,
                    sgprs: report.sgprs.unwrap_or(0),
                })
            };
            app.resources.with(|state| state.registers).or_else(own)
        });
        Self { app, overview, registers }
    }

    pub fn set_registers(self, registers: HeldRegisters) {
        self.app.resources.update(|state| state.registers = Some(registers));
    }

    pub fn set_lds(self, bytes: u32) {
        self.adjust(|settings| settings.lds_bytes = Some(bytes));
    }

    pub fn set_work_group_size(self, size: u32) {
        self.adjust(|settings| {
            settings.work_group_size = Some(Bounds(size.min(Settings::LARGEST_WORK_GROUP), None))
        });
    }

    fn adjust(self, edit: impl FnOnce(&mut Settings)) {
        let mut settings = self.app.settings.get_untracked();
        edit(&mut settings);
        change(self.app.settings, settings);
    }

    /// It leaves the processor and wave size, which the input may not give.
    pub fn reset_button(self) -> AnyView {
        let app = self.app;
        let bare = move || app.settings.read().shared();
        let is_untouched =
            move || app.settings.get() == bare() && app.resources.with(|state| state.registers.is_none());
        let reset = move |_| {
            change(app.settings, untrack(bare));
            app.resources.update(|state| state.registers = None);
        };
        view! { <button disabled=is_untouched on:click=reset>"Reset what-ifs"</button> }.into_any()
    }

    pub fn controls(self, panel: Panel) -> AnyView {
        let has_agprs =
            Memo::new(move |_| panel.get().is_some_and(|panel| panel.has_agprs || panel.registers.agprs > 0));
        let with_agprs = move |field: fn(Self, Panel) -> Field| {
            live(move || has_agprs.get().then(|| field(self, panel).view()))
        };
        let fields = vec![
            self.count("VGPRs", |held| &mut held.vgprs).view(),
            with_agprs(|what_if, _| what_if.count("AGPRs", |held| &mut held.agprs)),
            self.count("SGPRs", |held| &mut held.sgprs).view(),
            self.lds().view(),
            self.bounds(
                "Work-group size",
                |settings| &mut settings.work_group_size,
                panel,
                |panel| Some(panel.work_group_size),
            )
            .view(),
            self.bounds(
                "Waves per EU",
                |settings| &mut settings.waves_per_eu,
                panel,
                |panel| Some(panel.waves_per_eu),
            )
            .view(),
            with_agprs(|what_if, panel| {
                what_if.bounds(
                    "AGPR allocation",
                    |settings| &mut settings.agpr_alloc,
                    panel,
                    |panel| panel.agpr_alloc,
                )
            }),
        ];
        let sizes = Signal::derive(move || {
            let sizes = panel.get().map(|panel| panel.wave_sizes.clone()).unwrap_or_default();
            sizes.into_iter().map(|size| (size, format!("wave{size}"))).collect::<Vec<_>>()
        });
        let size = Signal::derive(move || panel.get().map_or(0, |panel| panel.wave_size));
        let choose = move |size| self.adjust(|settings| settings.wave_size = Some(size));
        let asks = move || self.overview.get().is_some_and(|overview| overview.detail.needs_lds_size);
        view! {
            <div class="resources-controls" class:resources-asks-lds=asks role="group" aria-label="What if">
                <div>"Processor"<ProcessorPicker label="What-if processor" /></div>
                <div hidden=move || sizes.with(|sizes| sizes.len() < 2)>"Wave size"<Select label="What-if wave size" options=sizes value=size on_change=choose /></div>
                {fields}
            </div>
        }
        .into_any()
    }

    fn count(self, label: &'static str, of: fn(&mut HeldRegisters) -> &mut u32) -> Field {
        let set = move |text: &str| {
            let mut held = self.registers.get_untracked().unwrap_or_default();
            *of(&mut held) = text.parse::<u16>().map_err(|_| SettingsError::NotANumber)?.into();
            self.set_registers(held);
            Ok(())
        };
        Field::number(label, move || self.registers.get().map(|mut held| *of(&mut held)), set)
    }

    fn lds(self) -> Field {
        let report = move || self.overview.get().map(|overview| overview.report.clone());
        let own = move || match report() {
            Some(report) => Some(report.lds_bytes).filter(|_| !report.unknown.contains(&Unknown::LdsSize)),
            None => Some(0),
        };
        let set = move |text: &str| {
            text.parse().map(|bytes| self.set_lds(bytes)).map_err(|_| SettingsError::NotANumber)
        };
        Field {
            placeholder: Box::new(|| "unknown".into()),
            ..Field::number("LDS bytes", move || self.app.settings.get().lds_bytes.or_else(own), set)
        }
    }

    /// An empty field takes the input's own range, which shows as its placeholder.
    fn bounds(
        self,
        label: &'static str,
        of: fn(&mut Settings) -> &mut Option<Bounds>,
        panel: Panel,
        in_force: fn(&OccupancyPanel) -> Option<Bounds>,
    ) -> Field {
        let set = move |text: &str| {
            let mut settings = self.app.settings.get_untracked();
            *of(&mut settings) = (!text.is_empty()).then(|| text.parse()).transpose()?;
            settings.work_group()?;
            change(self.app.settings, settings);
            Ok(())
        };
        let written = |bounds: Option<Bounds>| bounds.map(|bounds| bounds.to_string());
        Field {
            label,
            is_number: false,
            value: Box::new(move || written(*of(&mut self.app.settings.get())).unwrap_or_default()),
            placeholder: Box::new(move || {
                written(panel.get().and_then(|panel| in_force(&panel))).unwrap_or("min,max".into())
            }),
            set: Box::new(set),
        }
    }
}

impl Field {
    fn number(
        label: &'static str,
        value: impl Fn() -> Option<u32> + Send + Sync + 'static,
        set: impl Fn(&str) -> Result<(), SettingsError> + 'static,
    ) -> Self {
        let value = Box::new(move || value().map(|value| value.to_string()).unwrap_or_default());
        Self { label, is_number: true, value, placeholder: Box::new(String::new), set: Box::new(set) }
    }

    /// A number applies as it is typed; a range, once it is finished.
    fn view(self) -> AnyView {
        let Self { label, is_number, value, placeholder, set } = self;
        let (value, set) = (Memo::new(move |_| value()), StoredValue::new_local(set));
        let problem = Fleeting::new(None::<String>);
        effect(move || {
            value.track();
            change(problem, None);
        });
        let apply = move |event: web_sys::Event| {
            let text = event_target::<HtmlInputElement>(&event).value();
            if is_number || event.type_() == "change" {
                change(problem, set.with_value(|set| set(text.trim())).err().map(|error| error.to_string()));
            }
        };
        view! {
            <label>
                {label}
                <input
                    type=if is_number { "number" } else { "text" }
                    min=is_number.then_some("0")
                    name=label
                    prop:value=value
                    placeholder=placeholder
                    aria-invalid=move || problem.with(Option::is_some).to_string()
                    on:input=apply
                    on:change=apply
                />
                <small class="danger" role="alert">{problem}</small>
            </label>
        }
        .into_any()
    }
}
