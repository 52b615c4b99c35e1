//! Opens a link, from the address bar, a paste or a saved file.

use lanescope_protocol::learn;
use lanescope_protocol::link::{ReadLink, View};
use lanescope_workspace::Arrival;
use web_sys::Blob;

use super::examples;
use crate::app::workspace::arrival_of;
use crate::app::{App, Failure};

pub async fn open(app: App, link: Blob) -> Result<Arrival, Failure> {
    let (contents, _) = app.client().ask_urgently(ReadLink, vec![link]).await?;
    let in_lesson = contents.state.view == View::Learn && contents.state.learn.lesson.is_some();
    if in_lesson || contents.documents.is_empty() {
        return lesson(app, contents.state.learn).await;
    }
    arrival_of(contents).await
}

/// A lesson has code of its own, so what the user has open stays beside it.
pub async fn lesson(app: App, learn: learn::State) -> Result<Arrival, Failure> {
    let mut arrival = examples::staying_or_first(app).await?;
    (arrival.state.view, arrival.state.learn) = (View::Learn, learn);
    Ok(arrival)
}
