//! Commands that make an input. `docs/inputs.md` says which versions they were run with.

use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::app::App;
use crate::glue;
use crate::widgets::Dialog;

/// What a command makes, and the command.
type Recipe = (&'static str, &'static str);

const TOOLS: [(&str, &[Recipe]); 4] = [
    (
        "llc",
        &[
            ("MIR", "llc -mcpu=gfx942 -stop-after=machine-scheduler kernel.ll -o kernel.mir"),
            ("MIR for Schedule", "llc -mcpu=gfx942 -stop-before=machine-scheduler kernel.ll -o kernel.mir"),
            ("Final MIR", "llc -mcpu=gfx942 -stop-before=amdgpu-resource-usage kernel.ll -o final.mir"),
            ("Pass log", "llc -mcpu=gfx942 -print-after-all kernel.ll -o /dev/null 2> passes.log"),
        ],
    ),
    (
        "clang",
        &[(
            "MIR",
            "clang --target=amdgcn-amd-amdhsa -mcpu=gfx942 -nogpulib -O3 -S -mllvm -stop-after=machine-scheduler kernel.cl -o kernel.mir",
        )],
    ),
    (
        "hipcc",
        &[
            (
                "MIR",
                "hipcc --offload-arch=gfx90a --cuda-device-only -O3 -S -mllvm -stop-after=machine-scheduler kernel.hip -o kernel.mir",
            ),
            ("Assembly", "hipcc --offload-arch=gfx90a --save-temps -c kernel.hip"),
            ("Counts", "hipcc --offload-arch=gfx90a -Rpass-analysis=kernel-resource-usage -c kernel.hip"),
        ],
    ),
    (
        "Triton",
        &[
            ("MIR", "mkdir -p mir && TRITON_ALWAYS_COMPILE=1 TRITON_DUMP_MIR=mir python kernel.py"),
            ("Folder", "TRITON_CACHE_DIR=cache python kernel.py"),
        ],
    ),
];

#[component]
pub fn GetInput(open: RwSignal<bool>) -> impl IntoView {
    let deferred = App::get().deferred;
    view! { <Dialog title="Get your own input" open=open>{deferred.show(|part| (part.recipes)())}</Dialog> }
}

pub fn recipes() -> AnyView {
    let copied = RwSignal::new("");
    let recipe = move |&(makes, command): &Recipe| {
        let copy = move |_| {
            spawn_local(async move {
                copied.set(if glue::copy_text(command).await.is_ok() { command } else { "" })
            })
        };
        view! {
            <span class="muted">{makes}</span>
            <code class="code">{command}</code>
            <button on:click=copy>{move || if copied.get() == command { "Copied" } else { "Copy" }}</button>
        }
    };
    let tool = move |(name, recipes): (&'static str, &[Recipe])| view! { <h3>{name}</h3> {recipes.iter().map(recipe).collect_view()} };
    view! {
        <p>"Put in your own processor and file, then paste or drop what comes out. None of these needs a GPU."</p>
        <div class="recipes">{TOOLS.map(tool)}</div>
        <p class="muted">"All were run with llc and clang 22, hipcc 5.2 and Triton 3.9. They were not run with a newer ROCm."</p>
    }
    .into_any()
}
