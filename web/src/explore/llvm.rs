//! Where `amdgpu-print-rp` departs from the true figures, and why.

use lanescope_interact::next_stop;
use lanescope_protocol::explore::{LlvmPoint, Quirk};
use lanescope_protocol::wording::count;
use leptos::prelude::*;

use super::Explore;
use crate::widgets::LineLink;

const LISTED_LINES: usize = 8;

/// LLVM's figures at one point, with the reason for each difference.
pub(super) fn at_point(point: LlvmPoint) -> impl IntoView {
    let reasons = Quirk::ALL
        .into_iter()
        .filter(|quirk| point.has(*quirk))
        .map(|quirk| view! { <p class="muted">{quirk.describe()}</p> });
    view! {
        <p><strong>{format!("LLVM prints {} SGPR, {} VGPR", point.sgpr, point.vector)}</strong> {(point.quirks == 0).then_some(", which is exact.")}</p>
        {reasons.collect_view()}
    }
}

#[component]
pub fn Differences() -> impl IntoView {
    let explore = Explore::get();
    let app = explore.app;
    let rows = move || {
        let (analysed, overlay) = (app.charted()?, explore.llvm.get()?);
        let row = |quirk: Quirk| {
            let points: Vec<u32> = (0..)
                .zip(overlay.iter())
                .filter(|(_, point)| point.has(quirk))
                .map(|(index, _)| index)
                .collect();
            let first: Vec<u32> = points
                .iter()
                .take(LISTED_LINES)
                .map(|point| analysed.profile.points[*point as usize].line)
                .collect();
            let total = points.len() as u32;
            let next = move |_| {
                if let Some(point) = next_stop(&points, explore.point.get_untracked().unwrap_or(0), true) {
                    app.go_to_point(point);
                }
            };
            (total > 0).then(|| {
                view! {
                    <tr>
                        <td class="number">{count(total, "instruction")}</td>
                        <td class="wide">{quirk.describe()}</td>
                        <td>{first.into_iter().map(|line| view! { <LineLink line=line /> " " }).collect_view()}</td>
                        <td><button on:click=next>"Next"</button></td>
                    </tr>
                }
            })
        };
        let agrees = overlay.iter().all(|point| point.quirks == 0);
        Some(view! {
            {Quirk::ALL.map(row)}
            {agrees.then(|| view! { <tr><td colspan="4">"amdgpu-print-rp prints the true figure at every instruction of this function."</td></tr> })}
        })
    };
    let here = move || Some(at_point(*explore.llvm.get()?.get(explore.point.get()? as usize)?));
    view! {
        <div class="scrolls differences" tabindex="0" role="group" aria-label="LLVM differences" data-testid="differences">
            <div class="here"><h2>"At the cursor"</h2>{here}</div>
            <table>
                <thead><tr><th class="number">"Where"</th><th>"Why LLVM's figure differs"</th><th colspan="2">"First lines"</th></tr></thead>
                <tbody>{rows}</tbody>
            </table>
        </div>
    }
}
