//! Light or dark: the system's choice, unless the user has made one.

use lanescope_charts::Palette;
use leptos::prelude::*;
use wasm_bindgen::prelude::*;

use super::{effect, preference};
use crate::glue;

#[derive(Clone, Copy)]
pub struct Theme {
    dark: RwSignal<bool>,
}

impl Theme {
    /// Makes the theme available to every component, and keeps the style sheet's colours in step.
    pub fn provide() {
        let system = window().match_media("(prefers-color-scheme: dark)").ok().flatten();
        let chosen = || preference::get("theme").map(|theme| theme == "dark");
        let theme = Self {
            dark: RwSignal::new(chosen().or(system.as_ref().map(|system| system.matches())).unwrap_or(false)),
        };
        if let Some(system) = system {
            let watched = system.clone();
            let follow =
                Closure::<dyn Fn()>::new(move || theme.dark.set(chosen().unwrap_or(watched.matches())));
            system.set_onchange(Some(&glue::function(follow)));
        }
        effect(move || {
            let colors = theme
                .palette()
                .variables()
                .map(|(name, color)| format!("--{name}:{};", color.css()))
                .concat();
            let style = format!("{colors}color-scheme:{}", if theme.is_dark() { "dark" } else { "light" });
            document().document_element().map(|root| root.set_attribute("style", &style));
        });
        provide_context(theme);
    }

    pub fn get() -> Self {
        expect_context()
    }

    pub fn is_dark(self) -> bool {
        self.dark.get()
    }

    pub fn palette(self) -> &'static Palette {
        if self.is_dark() { &Palette::DARK } else { &Palette::LIGHT }
    }

    pub fn toggle(self) {
        self.dark.update(|dark| *dark = !*dark);
        preference::set("theme", if self.dark.get_untracked() { "dark" } else { "light" });
    }
}
