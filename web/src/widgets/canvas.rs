use lanescope_charts::{Painter, Palette};
use leptos::html;
use leptos::prelude::*;
use plotters_canvas::CanvasBackend;
use wasm_bindgen::prelude::*;
use web_sys::{HtmlCanvasElement, ResizeObserver};

use crate::app::{Theme, change, effect};
use crate::glue;

/// The element's width and height in CSS pixels, as they change.
pub fn size_of(element: NodeRef<html::Div>) -> Signal<(f64, f64)> {
    let size = RwSignal::new((0.0, 0.0));
    effect(move || {
        let element = element.get()?;
        let observed = element.clone();
        let measure =
            move || change(size, (f64::from(observed.client_width()), f64::from(observed.client_height())));
        measure();
        let observer = ResizeObserver::new(&glue::function(Closure::<dyn Fn()>::new(measure))).ok()?;
        observer.observe(&element);
        let observer = StoredValue::new_local(observer);
        on_cleanup(move || observer.try_with_value(ResizeObserver::disconnect).unwrap_or_default());
        Some(())
    });
    size.into()
}

/// How much presentation mode has enlarged an element.
pub(super) fn css_zoom(element: &web_sys::Element) -> f64 {
    js_sys::Reflect::get(element, &"currentCSSZoom".into()).ok().and_then(|zoom| zoom.as_f64()).unwrap_or(1.0)
}

/// Sizes a canvas to `size` CSS pixels at `scale`, and draws on it.
pub fn paint(
    canvas: &HtmlCanvasElement,
    size: (f64, f64),
    scale: f64,
    palette: &Palette,
    draw: &dyn Fn(&Painter<'_>),
) {
    let (width, height) = ((size.0 * scale).round() as u32, (size.1 * scale).round() as u32);
    if (canvas.width(), canvas.height()) != (width, height) {
        canvas.set_width(width);
        canvas.set_height(height);
    }
    if let Some(backend) = CanvasBackend::with_canvas_object(canvas.clone()) {
        Painter::draw_on(backend, scale, palette, draw);
    }
}

/// A sharp canvas that fills its positioned parent, and redraws when a signal that `draw` reads changes.
#[component]
pub fn Canvas(
    /// Its `data-testid`.
    name: &'static str,
    /// What a screen reader says in its place.
    #[prop(into)]
    label: Signal<String>,
    draw: impl Fn(&Painter<'_>) + 'static,
) -> impl IntoView {
    let (frame, canvas) = (NodeRef::<html::Div>::new(), NodeRef::<html::Canvas>::new());
    let (size, theme) = (size_of(frame), Theme::get());
    effect(move || {
        if let Some(canvas) = canvas.get().filter(|_| size.get().0 > 0.0) {
            paint(
                &canvas,
                size.get(),
                window().device_pixel_ratio() * css_zoom(&canvas),
                theme.palette(),
                &draw,
            );
        }
    });
    view! {
        <div class="canvas" node_ref=frame>
            <canvas node_ref=canvas data-testid=name role="img" aria-label=label />
        </div>
    }
}
