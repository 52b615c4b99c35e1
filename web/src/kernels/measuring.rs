//! Keeps the worker's table in step with the builds, for as long as a table is on screen.

use std::collections::{BTreeMap, VecDeque};

use js_sys::Date;
use lanescope_protocol::kernels::{Measure, Retain};
use lanescope_protocol::workspace::{Build, BuildId};
use lanescope_protocol::{Error, Settings, WorkerError};
use lanescope_workspace::{Version, WorkspaceId};
use leptos::prelude::*;
use leptos::task::spawn_local;
use web_sys::Blob;

use crate::app::workspace::file_of;
use crate::app::{App, Failure, Fleeting, Shared, change, effect};

/// A request ends at either of these, so that others get their turn.
const BATCH_BUILDS: usize = 32;
const BATCH_BYTES: f64 = 1e6;
/// Rows appear this often, and more slowly as sorting them all again grows costly.
const REFRESH_MS: f64 = 200.0;
const REFRESH_MS_PER_BUILD: f64 = 0.1;

/// What the worker has been told. It outlives the view.
#[derive(Default)]
pub struct Measured {
    /// The workspace and the worker that the rest is true of.
    of: Option<(Option<WorkspaceId>, u32)>,
    builds: BTreeMap<BuildId, Reading>,
    /// The paths of builds that never reached the worker, and why.
    failures: BTreeMap<BuildId, (String, Failure)>,
}

/// All that a build's rows depend on.
#[derive(PartialEq)]
struct Reading {
    build: Build,
    version: Version,
    settings: Settings,
}

/// The builds that may have changed since they were measured.
#[derive(Default)]
struct Queue {
    /// Positions among [`Measuring::builds`].
    positions: VecDeque<usize>,
    /// Set where the worker may hold builds that have gone.
    needs_pruning: bool,
    is_running: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Measuring {
    app: App,
    builds: Memo<Shared<Vec<Build>>>,
    is_of_two: bool,
    queue: StoredValue<Queue>,
    /// Rises when there are new rows. `None` while the worker's are another workspace's.
    pub revision: Fleeting<Option<u32>>,
    /// How many builds are yet to be looked at. `None` when none is.
    pub remaining: Fleeting<Option<usize>>,
}

impl Measuring {
    /// With `only`, the other builds are left as they are, and both take every setting, as in Compare.
    pub fn start(app: App, only: Option<[BuildId; 2]>) -> Self {
        let builds = Memo::new(move |_| match only {
            Some(ids) => Shared::new(ids.into_iter().filter_map(|id| app.find_build(id)).collect()),
            None => app.builds(),
        });
        let measuring = Self {
            app,
            builds,
            is_of_two: only.is_some(),
            queue: StoredValue::default(),
            revision: Fleeting::new(None),
            remaining: Fleeting::new(None),
        };
        let shared =
            Memo::new(move |_| (app.workspace_id(), app.worker_epoch.get(), measuring.shared_settings()));
        effect(move || {
            let (workspace, epoch, _) = shared.get();
            if app.measured.read_value().of != Some((workspace.clone(), epoch)) {
                app.measured.set_value(Measured { of: Some((workspace, epoch)), ..Measured::default() });
                measuring.revision.set(None);
            }
            let mut queue = measuring.queue.write_value();
            queue.positions = (0..builds.get().len()).collect();
            queue.needs_pruning = true;
            drop(queue);
            measuring.resume();
        });
        // Only the shown build is edited or has what-ifs, and it loses those when another is shown.
        let shown =
            Memo::new(move |_| (app.build.get(), app.version_of(app.build.get()), app.settings.get()));
        let mut earlier = None;
        effect(move || {
            let (build, ..) = shown.get();
            let earlier = earlier.replace(build)?;
            let builds = builds.get_untracked();
            let positions =
                (0..builds.len()).filter(|position| [build, earlier].contains(&builds[*position].id));
            measuring.queue.write_value().positions.extend(positions);
            measuring.resume();
            Some(())
        });
        measuring
    }

    pub fn is_done(self) -> bool {
        self.revision.read().is_some() && self.remaining.read().is_none()
    }

    pub fn failures(self) -> Vec<(String, Failure)> {
        self.revision.track();
        self.app.measured.read_value().failures.values().cloned().collect()
    }

    fn resume(self) {
        if !std::mem::replace(&mut self.queue.write_value().is_running, true) {
            spawn_local(async move { _ = self.run().await });
        }
    }

    /// Ends with `None` if the table leaves the screen.
    async fn run(self) -> Option<()> {
        let (mut refreshed, mut has_news) = (Date::now(), false);
        loop {
            if std::mem::take(&mut self.queue.try_write_value()?.needs_pruning) {
                self.prune().await;
                has_news = true;
                continue;
            }
            let (readings, files) = self.next_batch().await?;
            if !readings.is_empty() {
                change(self.remaining, Some(self.queue.try_read_value()?.positions.len() + readings.len()));
                self.measure(readings, files).await?;
                has_news = true;
            }
            let mut queue = self.queue.try_write_value()?;
            queue.is_running = queue.needs_pruning || !queue.positions.is_empty();
            let is_done = !queue.is_running;
            drop(queue);
            let pause =
                REFRESH_MS + REFRESH_MS_PER_BUILD * self.app.measured.read_value().builds.len() as f64;
            if has_news && (is_done || Date::now() - refreshed > pause) {
                self.revision.update(|revision| *revision = Some(revision.unwrap_or(0) + 1));
                (refreshed, has_news) = (Date::now(), false);
            }
            if is_done {
                change(self.remaining, None);
                return Some(());
            }
        }
    }

    /// Keeps what both the worker and the workspace have.
    async fn prune(self) {
        let (builds, own) = (untrack(|| self.app.builds()), self.builds.get_untracked());
        let mut measured = self.app.measured.write_value();
        let present = builds.iter().chain(own.iter());
        let kept = present.filter_map(|build| measured.builds.remove_entry(&build.id)).collect();
        measured.builds = kept;
        measured.failures.clear();
        let query = Retain(measured.builds.keys().copied().collect());
        drop(measured);
        // If the worker dies, all of this starts again.
        let _ = self.app.client().ask(query).await;
    }

    /// The next stale builds that have the same settings, with their files.
    async fn next_batch(self) -> Option<(Vec<Reading>, Vec<Blob>)> {
        let (mut readings, mut files, mut bytes) = (Vec::<Reading>::new(), Vec::new(), 0.0);
        while readings.len() < BATCH_BUILDS && bytes < BATCH_BYTES {
            let Some(position) = self.queue.try_write_value()?.positions.pop_front() else { break };
            let Some(reading) = untrack(|| self.stale_reading(position)) else { continue };
            if readings.first().is_some_and(|first| first.settings != reading.settings) {
                self.queue.write_value().positions.push_front(position);
                break;
            }
            let file = file_of(&reading.version).await;
            // The workspace may have changed meanwhile.
            if self.queue.try_read_value()?.needs_pruning {
                return Some(Default::default());
            }
            match file {
                Ok(file) => {
                    bytes += file.size();
                    readings.push(reading);
                    files.push(file);
                }
                Err(failure) => self.fail(reading.build, failure),
            }
        }
        Some((readings, files))
    }

    fn stale_reading(self, position: usize) -> Option<Reading> {
        let (app, mut build) = (self.app, self.builds.get().get(position)?.clone());
        let settings = if build.id == app.build.get() { app.settings.get() } else { self.shared_settings() };
        if app.is_edited(build.id) {
            build.label = format!("{} (edited)", build.label).trim_start().into();
        }
        let reading = Reading { version: app.version_of(build.id)?, build, settings };
        (app.measured.read_value().builds.get(&reading.build.id) != Some(&reading)).then_some(reading)
    }

    async fn measure(self, readings: Vec<Reading>, files: Vec<Blob>) -> Option<()> {
        let asked_of = self.app.measured.read_value().of.clone();
        let builds = readings.iter().map(|reading| reading.build.clone()).collect();
        let query = Measure { builds, settings: readings[0].settings.clone() };
        let result = self.app.client().ask_about(query, files).await;
        if self.app.measured.try_read_value()?.of != asked_of {
            return Some(());
        }
        for reading in readings {
            match &result {
                Ok(_) => {
                    let mut measured = self.app.measured.write_value();
                    measured.failures.remove(&reading.build.id);
                    measured.builds.insert(reading.build.id, reading);
                }
                // The next worker is asked.
                Err(Error::Worker(WorkerError::Died { .. })) => {}
                Err(error) => self.fail(reading.build, error.clone().into()),
            }
        }
        Some(())
    }

    fn fail(self, build: Build, failure: Failure) {
        self.app.measured.write_value().failures.insert(build.id, (build.path, failure));
    }

    /// Those of every build but the shown one.
    fn shared_settings(self) -> Settings {
        let all = self.app.settings.get();
        if self.is_of_two { all } else { all.shared() }
    }
}
