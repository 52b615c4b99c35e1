//! Brings back a workspace that has been open before: for a history entry, or from Recent.

use std::sync::Arc;

use lanescope_protocol::link::ViewState;
use lanescope_protocol::released;
use lanescope_workspace::{Arrival, Edits, Entry, Workspace, WorkspaceId, states};
use leptos::prelude::*;
use serde::Deserialize;
use serde_wasm_bindgen::from_value;
use wasm_bindgen::JsValue;

use super::examples;
use crate::app::{App, Failure};
use crate::glue;

pub struct Resumed {
    pub arrival: Arrival,
    /// As it was written, which is the screen that a link in its address shows.
    pub entry: Option<Entry>,
}

#[derive(Deserialize)]
struct Stored {
    workspace: Workspace,
    edits: Edits,
}

/// A history entry of release 0.1. Each of its texts has become a workspace of that key.
#[derive(Deserialize)]
struct ReleasedEntry<State> {
    text_key: String,
    example: Option<String>,
    other_key: Option<String>,
    state: State,
}

/// `None` if the entry is not one of this page's.
pub async fn entry(app: App, written: JsValue) -> Result<Option<Resumed>, Failure> {
    if let Ok(entry) = from_value::<Entry>(written.clone()) {
        let arrival = find(app, entry.workspace.clone(), entry.example.as_deref()).await?;
        let state = states::fitted(entry.state.clone(), &arrival.workspace);
        return Ok(Some(Resumed { arrival: Arrival { state, ..arrival }, entry: Some(entry) }));
    }
    let (Ok(entry), Ok(rest)) =
        (from_value(written.clone()), from_value::<ReleasedEntry<released::State>>(written))
    else {
        return Ok(None);
    };
    let other_name = rest.state.compare.other.map(|other| other.name);
    Ok(Some(Resumed { arrival: released_entry(app, entry, other_name).await?, entry: None }))
}

async fn released_entry(
    app: App,
    entry: ReleasedEntry<ViewState>,
    other_name: Option<String>,
) -> Result<Arrival, Failure> {
    glue::migrate_released().await.map_err(Failure::unreadable)?;
    let mut arrival =
        find(app, WorkspaceId(glue::latest_key(&entry.text_key)), entry.example.as_deref()).await?;
    let other = match entry.other_key.zip(other_name) {
        Some((key, name)) => find(app, WorkspaceId(key), None).await.ok().zip(Some(name)),
        None => None,
    };
    let other =
        other.and_then(|(found, name)| Some((name, found.workspace.documents.values().next()?.clone())));
    arrival.state = Arc::make_mut(&mut arrival.workspace).adopt_released(entry.state, other);
    Ok(arrival)
}

/// An item of Recent, as it was left.
pub async fn kept(app: App, kept: glue::Kept) -> Result<Arrival, Failure> {
    let id = WorkspaceId(glue::claim_slot(&kept).map_err(Failure::unreadable)?);
    let arrival = find(app, id, None).await?;
    let state = from_value(kept.state())
        .unwrap_or_else(|_| states::for_new_input(&ViewState::default(), &arrival.workspace));
    Ok(Arrival { state: states::fitted(state, &arrival.workspace), ..arrival })
}

/// In this page, in the browser's store, or else among the examples.
async fn find(app: App, id: WorkspaceId, example: Option<&str>) -> Result<Arrival, Failure> {
    if let Some(known) = app.intake.with_untracked(|intake| intake.known(&id).cloned()) {
        return Ok(Arrival::new(id, known, ViewState::default()));
    }
    let stored = glue::load_workspace(&id.0).await.ok().and_then(|stored| from_value::<Stored>(stored).ok());
    match (stored, example) {
        (Some(Stored { workspace, edits }), _) => {
            Ok(Arrival { edits, ..Arrival::new(id, workspace, ViewState::default()) })
        }
        (None, Some(example)) => Ok(Arrival { id, ..examples::arrival(app, example).await? }),
        (None, None) => Err(Failure::NoLongerStored),
    }
}
