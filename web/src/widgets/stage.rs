//! Pan, zoom, pick and hover over a chart. The cursor, range and hover are elements above the
//! canvas, so moving them redraws nothing.

use lanescope_charts::{Horizontal, Viewport};
use leptos::html;
use leptos::prelude::*;
use web_sys::{Element, MouseEvent, PointerEvent, WheelEvent};

use super::canvas::css_zoom;
use super::size_of;
use crate::app::{change, effect};

/// A pointer that moves less than this has clicked, not dragged.
const CLICK_SLOP: f64 = 4.0;
const TOOLTIP_GAP: f64 = 14.0;

/// A place on a stage.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pointer {
    pub point: u32,
    /// In CSS pixels from the stage's top.
    pub y: f64,
    /// Whether it is in the left margin, among the labels.
    pub on_label: bool,
}

#[derive(Clone, Copy)]
struct Drag {
    start_x: f64,
    start_y: f64,
    horizontal: Horizontal,
    selects: bool,
    moved: bool,
}

pub fn local_position(element: &Element, event: &MouseEvent) -> (f64, f64) {
    let bounds = element.get_bounding_client_rect();
    let zoom = css_zoom(element);
    (
        (f64::from(event.client_x()) - bounds.left()) / zoom,
        (f64::from(event.client_y()) - bounds.top()) / zoom,
    )
}

#[derive(Clone, Copy)]
struct Gestures {
    element: NodeRef<html::Div>,
    horizontal: Memo<Horizontal>,
    on_zoom: Callback<Viewport>,
    on_pick: Callback<Pointer>,
    range: Option<RwSignal<Option<(u32, u32)>>>,
    select_above: f64,
    drag: StoredValue<Option<Drag>>,
    /// Each pointer that is down, with its x.
    down: StoredValue<Vec<(i32, f64)>>,
    over: RwSignal<Option<(f64, f64)>>,
}

impl Gestures {
    fn position(self, event: &MouseEvent) -> (f64, f64) {
        self.element.get_untracked().map_or((0.0, 0.0), |element| local_position(&element, event))
    }

    fn pointer(self, (x, y): (f64, f64)) -> Pointer {
        let horizontal = self.horizontal.get();
        Pointer { point: horizontal.point(x), y, on_label: x < horizontal.left }
    }

    fn press(self, event: PointerEvent) {
        let ((x, y), horizontal) = (self.position(&event), self.horizontal.get_untracked());
        // The right margin may hold a scroll bar.
        if event.button() != 0 || x > horizontal.right {
            return;
        }
        self.element.get_untracked().map(|element| element.set_pointer_capture(event.pointer_id()));
        self.down.update_value(|down| down.push((event.pointer_id(), x)));
        let selects = self.range.is_some() && (event.shift_key() || y < self.select_above);
        let pinching = self.down.with_value(Vec::len) > 1;
        self.drag.set_value((!pinching).then_some(Drag {
            start_x: x,
            start_y: y,
            horizontal,
            selects,
            moved: false,
        }));
    }

    fn slide(self, event: PointerEvent) {
        let (x, y) = self.position(&event);
        if self.down.with_value(Vec::len) > 1 {
            return self.pinch(event.pointer_id(), x);
        }
        self.down.update_value(|down| down.iter_mut().for_each(|pointer| pointer.1 = x));
        let Some(drag) = self.drag.get_value() else { return self.over.set(Some((x, y))) };
        if !drag.moved && (x - drag.start_x).abs() < CLICK_SLOP {
            return;
        }
        self.drag.set_value(Some(Drag { moved: true, ..drag }));
        change(self.over, None);
        let horizontal = drag.horizontal;
        match self.range.filter(|_| drag.selects) {
            Some(range) => change(
                range,
                Some((horizontal.point(x.min(drag.start_x)), horizontal.point(x.max(drag.start_x)) + 1)),
            ),
            None => self
                .on_zoom
                .run(horizontal.viewport.shifted((drag.start_x - x) / horizontal.pixels_per_point())),
        }
    }

    /// Keeps the other finger's point under it while this one moves.
    fn pinch(self, id: i32, x: f64) {
        let down = self.down.get_value();
        let (Some(own), Some(other)) =
            (down.iter().position(|(own, _)| *own == id), down.iter().find(|(other, _)| *other != id))
        else {
            return;
        };
        let apart = |x: f64| (x - other.1).abs().max(8.0);
        let horizontal = self.horizontal.get_untracked();
        self.on_zoom
            .run(horizontal.viewport.scaled(apart(down[own].1) / apart(x), horizontal.position(other.1)));
        self.down.update_value(|down| down[own].1 = x);
    }

    fn release(self, event: PointerEvent) {
        self.down.update_value(|down| down.retain(|(id, _)| *id != event.pointer_id()));
        let click = self.drag.get_value().filter(|drag| !drag.moved && event.type_() == "pointerup");
        self.drag.set_value(None);
        if let Some(click) = click {
            self.on_pick.run(untrack(|| self.pointer((click.start_x, click.start_y))));
        }
    }

    fn wheel(self, event: WheelEvent, scrolls: bool) {
        let unit = if event.delta_mode() == WheelEvent::DOM_DELTA_PIXEL { 1.0 } else { 30.0 };
        let (across, down, horizontal) =
            (event.delta_x() * unit, event.delta_y() * unit, self.horizontal.get_untracked());
        let viewport = if across.abs() > down.abs() || event.shift_key() {
            horizontal.viewport.shifted((across + down) / horizontal.pixels_per_point())
        } else if scrolls && !event.ctrl_key() && !event.meta_key() {
            return;
        } else {
            // A touchpad's pinch arrives as small steps with Ctrl held.
            let rate = if event.ctrl_key() && down.abs() < 50.0 { 0.01 } else { 0.002 };
            horizontal.viewport.scaled((down * rate).exp(), horizontal.position(self.position(&event).0))
        };
        event.prevent_default();
        self.on_zoom.run(viewport);
    }
}

/// Lays a viewport across its children, which are usually one `Canvas`.
#[component]
pub fn Stage(
    #[prop(into)] viewport: Signal<Viewport>,
    #[prop(into)] on_zoom: Callback<Viewport>,
    #[prop(into)] cursor: Signal<Option<u32>>,
    on_pick: Callback<Pointer>,
    /// Shared by the stages that show the same points.
    hover: RwSignal<Option<u32>>,
    /// Lets a drag with Shift select points.
    #[prop(optional)]
    range: Option<RwSignal<Option<(u32, u32)>>>,
    /// A drag that starts above this selects without Shift.
    #[prop(optional)]
    select_above: f64,
    /// The wheel scrolls the children, and zooms only with Ctrl.
    #[prop(optional)]
    scrolls: bool,
    #[prop(optional)] tooltip: Option<Callback<Pointer, Option<AnyView>>>,
    children: Children,
) -> impl IntoView {
    let element = NodeRef::<html::Div>::new();
    let size = size_of(element);
    let horizontal = Memo::new(move |_| Horizontal::new(viewport.get(), size.get().0));
    let over = RwSignal::new(None);
    let (drag, down) = (StoredValue::new(None), StoredValue::new(Vec::new()));
    let gestures = Gestures { element, horizontal, on_zoom, on_pick, range, select_above, drag, down, over };
    let pointer = Memo::new(move |_| over.get().map(|position| gestures.pointer(position)));
    effect(move || {
        change(hover, pointer.get().filter(|pointer| !pointer.on_label).map(|pointer| pointer.point))
    });

    let band = move |points: Option<(u32, u32)>| {
        let horizontal = horizontal.get();
        let shown = points.filter(|(first, end)| {
            f64::from(*end) > horizontal.viewport.start && f64::from(*first) < horizontal.viewport.end
        });
        shown.map_or("display:none".into(), |(first, end)| {
            let left = horizontal.x(first.into());
            format!("transform:translateX({left}px);width:{}px", horizontal.x(end.into()) - left)
        })
    };
    let one = |point: Option<u32>| point.map(|point| (point, point + 1));
    let tooltip_place = move || {
        let ((x, y), (width, height)) = (over.get().unwrap_or_default(), size.get());
        let across = if x < width / 2.0 {
            format!("left:{}px", x + TOOLTIP_GAP)
        } else {
            format!("right:{}px", width - x + TOOLTIP_GAP)
        };
        let down = if y < height / 2.0 {
            format!("top:{}px", y + TOOLTIP_GAP)
        } else {
            format!("bottom:{}px", height - y + TOOLTIP_GAP)
        };
        format!("{across};{down}")
    };
    view! {
        <div
            class="stage"
            node_ref=element
            on:pointerdown=move |event| gestures.press(event)
            on:pointermove=move |event| gestures.slide(event)
            on:pointerup=move |event| gestures.release(event)
            on:pointercancel=move |event| gestures.release(event)
            on:pointerleave=move |_| over.set(None)
            on:wheel=move |event| gestures.wheel(event, scrolls)
        >
            {children()}
            <div class="band range" style=move || band(range.and_then(|range| range.get())) />
            <div class="band hover" style=move || band(one(hover.get())) />
            <div class="band cursor" style=move || band(one(cursor.get())) />
            <div class="tooltip" data-testid="tooltip" style=tooltip_place>
                {move || tooltip?.run(pointer.get()?)}
            </div>
        </div>
    }
}
