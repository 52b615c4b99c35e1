use std::ops::Range;

use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap, entity_impl};
use lanescope_ir::{Block, Function, Inst};
use lanescope_target::OpcodeFlags;

/// A place in one ordering of a function: an instruction or a whole bundle, never a debug
/// instruction. Stale after any edit.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Default)]
pub struct Point(u32);
entity_impl!(Point, "point");

impl Point {
    /// While it reads its operands, with its early-clobber results already placed.
    pub fn reading(self) -> Instant {
        Instant(2 * self.0)
    }

    /// Once it has written its results, dead ones included.
    pub fn writing(self) -> Instant {
        Instant(2 * self.0 + 1)
    }
}

/// One half of a point. What is live at an instant needs registers at the same time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Default)]
pub struct Instant(pub u32);

impl Instant {
    pub fn point(self) -> Point {
        Point(self.0 / 2)
    }

    pub fn next(self) -> Self {
        Self(self.0 + 1)
    }

    pub fn is_reading(self) -> bool {
        self.0.is_multiple_of(2)
    }
}

/// The points of a function, in layout order.
pub struct Points {
    /// The instructions of every point, one point after another.
    insts: Vec<Inst>,
    /// Where each point begins in `insts`, and one entry more.
    starts: Vec<u32>,
    block_ends: PrimaryMap<Block, u32>,
}

impl Points {
    pub fn new(function: &Function) -> Self {
        let capacity = function.insts.len() + 1;
        let mut points = Self {
            insts: Vec::with_capacity(capacity),
            starts: Vec::with_capacity(capacity),
            block_ends: PrimaryMap::new(),
        };
        points.starts.push(0);
        for block in function.blocks.keys() {
            for bundle in function.bundles(block) {
                let before = points.insts.len();
                points.insts.extend(bundle.iter().filter(|inst| !function.is(**inst, OpcodeFlags::DEBUG)));
                if points.insts.len() > before {
                    points.starts.push(points.insts.len() as u32);
                }
            }
            points.block_ends.push(points.len() as u32);
        }
        points
    }

    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn all(&self) -> impl DoubleEndedIterator<Item = Point> + use<> {
        (0..self.len() as u32).map(Point)
    }

    /// The point's instruction, or its bundle's header and members.
    #[inline]
    pub fn insts(&self, point: Point) -> &[Inst] {
        &self.insts[self.starts[point.index()] as usize..self.starts[point.index() + 1] as usize]
    }

    /// The point's instructions, without a bundle's header.
    pub fn members(&self, function: &Function, point: Point) -> &[Inst] {
        let insts = self.insts(point);
        let has_header = insts.len() > 1 && &*function.opcode(insts[0]).name == "BUNDLE";
        &insts[usize::from(has_header)..]
    }

    #[inline]
    pub fn head(&self, point: Point) -> Inst {
        self.insts[self.starts[point.index()] as usize]
    }

    pub fn range(&self, block: Block) -> Range<u32> {
        let start = block.index().checked_sub(1).map_or(0, |previous| self.block_ends[Block::new(previous)]);
        start..self.block_ends[block]
    }

    pub fn instants(&self, block: Block) -> Range<Instant> {
        let points = self.range(block);
        Instant(2 * points.start)..Instant(2 * points.end)
    }

    pub fn of_block(&self, block: Block) -> impl DoubleEndedIterator<Item = Point> + use<> {
        self.range(block).map(Point)
    }

    pub fn block(&self, point: Point) -> Block {
        Block::new(self.block_ends.values().as_slice().partition_point(|end| *end <= point.0))
    }

    /// The point of every instruction that has one.
    pub fn by_inst(&self) -> SecondaryMap<Inst, Option<Point>> {
        let mut table = SecondaryMap::with_capacity(self.insts.len());
        for point in self.all() {
            self.insts(point).iter().for_each(|inst| table[*inst] = Some(point));
        }
        table
    }
}
