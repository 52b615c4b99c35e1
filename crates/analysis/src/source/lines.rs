//! The source lines of one function, and which of them each inlining chain counts towards.

use cranelift_entity::{EntityRef, SecondaryMap, entity_impl};
use lanescope_ir::locations::{File, FileData, Frame, Locations};
use lanescope_ir::{Arrange, Function};
use lanescope_terms::source::{SourcePlace, shared_suffix};

use crate::{Point, Points};

/// How far to look for an instruction that has a line.
const NEIGHBOURS: u32 = 64;

/// Ids follow the order of the chosen file, then of the others.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Line(u32);
entity_impl!(Line, "line");

impl Line {
    /// Takes what has no line.
    pub const NONE: Self = Self(0);
}

pub struct Lines {
    pub locations: Locations,
    /// The file whose lines are preferred.
    pub file: File,
    places: Vec<(File, u32)>,
    /// For each frame with a line, the frame of its chain that it counts towards.
    anchors: SecondaryMap<Frame, Option<(Frame, Line)>>,
}

impl Lines {
    /// A chain counts towards its innermost frame in the file whose path ends most like `wanted`, or
    /// failing that in the function's own file, or failing that its outermost. `None` without any line.
    pub fn new(locations: Locations, wanted: Option<&str>) -> Option<Self> {
        let own = locations.own_file.filter(|_| locations.has_lines())?;
        let likeness = |file: &File| shared_suffix(&locations.files[*file].path, wanted.unwrap_or(""));
        let file = locations
            .files
            .keys()
            .rev()
            .max_by_key(likeness)
            .filter(|file| likeness(file) > 0)
            .unwrap_or(own);
        let anchor = |frame: Frame| {
            let in_file = |file| locations.real_chain(frame).find(|own| locations.frames[*own].file == file);
            in_file(file).or_else(|| in_file(own)).or_else(|| locations.real_chain(frame).last())
        };
        let anchored: Vec<(Frame, Frame)> =
            locations.frames.keys().filter_map(|frame| Some((frame, anchor(frame)?))).collect();
        let place = |anchor: Frame| (locations.frames[anchor].file, locations.frames[anchor].line);
        let order = |&(own, line): &(File, u32)| (own != file, own, line);

        let mut places: Vec<(File, u32)> =
            anchored.iter().map(|(_, anchor)| place(*anchor)).chain([(file, 0)]).collect();
        places.arrange_by_key(order);
        places.dedup();
        let mut anchors = SecondaryMap::new();
        for (frame, anchor) in anchored {
            let line = places.partition_point(|other| order(other) < order(&place(anchor)));
            anchors[frame] = Some((anchor, Line::new(line)));
        }
        Some(Self { locations, file, places, anchors })
    }

    /// For a function without source lines, so that all of it counts towards [`Line::NONE`].
    pub fn none() -> Self {
        let mut locations = Locations::default();
        let file = locations.files.push(FileData::default());
        Self { locations, file, places: vec![(file, 0)], anchors: SecondaryMap::new() }
    }

    pub fn all(&self) -> impl ExactSizeIterator<Item = Line> + use<> {
        (0..self.places.len()).map(Line::new)
    }

    pub fn of(&self, frame: Option<Frame>) -> Line {
        frame.and_then(|frame| self.anchors[frame]).map_or(Line::NONE, |(_, line)| line)
    }

    pub(super) fn anchor(&self, frame: Frame) -> Option<Frame> {
        self.anchors[frame].map(|(anchor, _)| anchor)
    }

    pub fn place(&self, line: Line) -> SourcePlace {
        let (file, line) = self.places[line.index()];
        SourcePlace { file: self.locations.files[file].path.clone(), line }
    }

    /// The innermost frame with a line of what runs at a point.
    pub fn frame_at(&self, function: &Function, points: &Points, point: Point) -> Option<Frame> {
        points.members(function, point).iter().find_map(|inst| self.locations.real_frame(*inst))
    }

    /// The line that runs at a point or, if none does, at the nearest point that has one.
    pub fn near(&self, function: &Function, points: &Points, point: Point) -> Option<Line> {
        let at = point.as_u32();
        let round = (0..NEIGHBOURS).flat_map(|step| [at.checked_sub(step), Some(at + step)]).flatten();
        let mut inside = round.filter(|other| (*other as usize) < points.len());
        inside
            .find_map(|other| self.frame_at(function, points, Point::from_u32(other)))
            .map(|frame| self.of(Some(frame)))
    }
}
