//! Builds a function's [`Locations`], with one id for each file and each chain.

use lanescope_ir::Inst;
use lanescope_ir::locations::{File, FileData, Frame, FrameData, Locations};
use rustc_hash::FxHashMap;

/// A chain is cut to this many frames, which also ends a cycle.
pub(super) const DEEPEST_CHAIN: usize = 100;

#[derive(Default)]
pub(super) struct Table {
    locations: Locations,
    files: FxHashMap<String, File>,
    frames: FxHashMap<FrameData, Frame>,
}

impl Table {
    pub fn file(&mut self, data: FileData) -> File {
        *self.files.entry(data.path.clone()).or_insert_with(|| self.locations.files.push(data))
    }

    /// A function starts in its own code, or in something that this has inlined.
    pub fn start_in(&mut self, place: FrameData) {
        if place.caller.is_none() {
            self.locations.own_file.get_or_insert(place.file);
        }
    }

    pub fn frame(&mut self, data: FrameData) -> Frame {
        self.start_in(data);
        *self.frames.entry(data).or_insert_with(|| self.locations.frames.push(data))
    }

    pub fn locate(&mut self, inst: Inst, frame: Option<Frame>) {
        if frame.is_some() {
            self.locations.of_inst[inst] = frame.into();
        }
    }

    pub fn finish(self) -> Locations {
        self.locations
    }
}
