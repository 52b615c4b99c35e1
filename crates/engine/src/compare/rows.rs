//! Merges two functions into one list of rows, keeping as many pairs side by side as can be.

use cranelift_entity::{EntityRef, SecondaryMap};
use lanescope_analysis::matching::longest_rising;
use lanescope_ir::{Block, Inst};
use lanescope_protocol::Banks;
use lanescope_protocol::compare::{Cell, Change, Comparison, Mark, Row, Side};
use lanescope_protocol::explore::BlockSpan;

use super::Alignment;
use super::marks::Marker;
use super::values::changed_values;
use crate::Analysis;
use crate::pressure::banks;

/// A line of one function.
#[derive(Clone, Copy)]
enum Item {
    Label(Block),
    Inst(Inst),
}

/// One function in layout order.
struct Listing {
    items: Vec<Item>,
    of_block: SecondaryMap<Block, usize>,
    of_inst: SecondaryMap<Inst, usize>,
    /// Each item's pair, as a position in the other listing.
    partners: Vec<Option<usize>>,
    rows: Vec<u32>,
}

impl Listing {
    fn new(analysis: Analysis<'_>) -> Self {
        let (mut items, mut of_block, mut of_inst) = (Vec::new(), SecondaryMap::new(), SecondaryMap::new());
        for (block, data) in analysis.function.blocks.iter() {
            of_block[block] = items.len();
            items.push(Item::Label(block));
            for &inst in &data.insts {
                of_inst[inst] = items.len();
                items.push(Item::Inst(inst));
            }
        }
        Self { partners: vec![None; items.len()], rows: vec![0; items.len()], items, of_block, of_inst }
    }
}

pub(super) struct Rows<'a> {
    pub sides: [Analysis<'a>; 2],
    pub alignment: &'a Alignment<'a>,
    listings: [Listing; 2],
    /// For each row, the position of its item on each side.
    rows: Vec<[Option<usize>; 2]>,
}

impl<'a> Rows<'a> {
    pub fn new(sides: [Analysis<'a>; 2], alignment: &'a Alignment<'a>) -> Self {
        let [mut before, mut after] = sides.map(Listing::new);
        let blocks = alignment.blocks.iter().map(|&(was, now)| (before.of_block[was], after.of_block[now]));
        for (was, now) in
            blocks.chain(alignment.insts.iter().map(|&(was, now)| (before.of_inst[was], after.of_inst[now])))
        {
            (before.partners[was], after.partners[now]) = (Some(now), Some(was));
        }
        let pairs: Vec<[usize; 2]> =
            before.partners.iter().enumerate().filter_map(|(was, now)| Some([was, (*now)?])).collect();

        let ends = [before.items.len(), after.items.len()];
        let (mut rows, mut done) = (Vec::with_capacity(ends[0].max(ends[1])), [0, 0]);
        let in_order = longest_rising(&pairs.iter().map(|pair| pair[1] as u32).collect::<Vec<_>>());
        for pair in in_order.into_iter().rev().map(|index| pairs[index]).chain([ends]) {
            rows.extend((done[0]..pair[0]).map(|was| [Some(was), None]));
            rows.extend((done[1]..pair[1]).map(|now| [None, Some(now)]));
            rows.extend((pair != ends).then_some(pair.map(Some)));
            done = pair.map(|position| position + 1);
        }
        let mut listings = [before, after];
        for (row, positions) in (0..).zip(&rows) {
            for (listing, position) in listings.iter_mut().zip(positions) {
                position.iter().for_each(|position| listing.rows[*position] = row);
            }
        }
        Self { sides, alignment, listings, rows }
    }

    pub fn of(&self, side: usize, inst: Inst) -> u32 {
        let listing = &self.listings[side];
        listing.rows[listing.of_inst[inst]]
    }

    pub fn is_paired(&self, side: usize, inst: Inst) -> bool {
        self.listings[side].partners[self.listings[side].of_inst[inst]].is_some()
    }

    /// For each row in turn, whether it holds an instruction on both sides.
    pub fn shared(&self) -> impl Iterator<Item = bool> {
        self.rows.iter().map(|row| matches!(*row, [Some(was), Some(_)] if matches!(self.listings[0].items[was], Item::Inst(_))))
    }

    pub fn into_comparison(self) -> Comparison {
        let mut sides = self.sides.map(|analysis| Side {
            figures: analysis.figures(),
            crossings: analysis.crossings(),
            source: analysis.source_report(),
            ..Side::default()
        });
        let mut rows = vec![Row::default(); self.rows.len()];
        for (index, side) in sides.iter_mut().enumerate() {
            self.fill_cells(index, &mut rows, side);
        }
        self.classify(&mut rows, &mut sides);
        let (values, more_values) = changed_values(&self);
        Comparison {
            inferred: self.alignment.matching.is_some(),
            sides,
            rows: rows.into_iter().collect(),
            blocks: self.blocks(),
            values,
            more_values,
            ..Comparison::default()
        }
    }

    fn fill_cells(&self, side: usize, rows: &mut [Row], out: &mut Side) {
        let Analysis { function, liveness, .. } = self.sides[side];
        let files = lanescope_analysis::VectorFiles::of(function);
        let (points, mut steps) = (liveness.points.by_inst(), liveness.all_steps(function).peekable());
        let (mut at, mut between) = (Banks::default(), Banks::default());
        for (row, positions) in rows.iter_mut().zip(&self.rows) {
            let mut cell = Cell { pressure: between, ..Cell::default() };
            match positions[side].map(|position| self.listings[side].items[position]) {
                None => {}
                Some(Item::Label(block)) => {
                    between = banks(liveness.cost(liveness.live_in(block)));
                    (cell.line, cell.pressure) = (function.blocks[block].line, between);
                    out.text.extend([function.block_name(block), ":"]);
                }
                Some(Item::Inst(inst)) => {
                    if let Some(step) = steps.next_if(|step| Some(step.point) == points[inst]) {
                        let writes_more = step.writing.vector(files) > step.reading.vector(files);
                        let fuller = if writes_more { step.writing } else { step.reading };
                        at = Banks {
                            sgpr: step.reading.sgpr().max(step.writing.sgpr()),
                            ..banks(fuller.placed(files))
                        };
                        between = banks(step.after);
                    }
                    let data = &function.insts[inst];
                    (cell.line, cell.depth) = (data.line, 1 + u32::from(data.bundled));
                    cell.pressure = if points[inst].is_some() || data.bundled { at } else { between };
                    cell.source =
                        points[inst].map_or(0, |point| self.sides[side].line_of_point(point).as_u32());
                    out.text.push_str(function.text(data.text));
                }
            }
            row.cells[side] = Cell { text_end: out.text.len() as u32, ..cell };
        }
    }

    /// Says how each row changed, and marks the operands that did.
    fn classify(&self, rows: &mut [Row], sides: &mut [Side; 2]) {
        let marker = Marker::new(self.sides.map(|analysis| analysis.function), self.alignment);
        let mut starts = [0, 0];
        for (row, positions) in rows.iter_mut().zip(&self.rows) {
            let side = usize::from(positions[0].is_none());
            let Some(position) = positions[side] else { continue };
            let mut change = [Change::Removed, Change::Added][side];
            if let Some(partner) = self.listings[side].partners[position] {
                let pair = if side == 0 { [position, partner] } else { [partner, position] };
                let marks = match [0, 1].map(|side| self.listings[side].items[pair[side]]) {
                    [Item::Inst(was), Item::Inst(now)] => marker.differences(was, now),
                    _ => None,
                };
                change = match (positions.contains(&None), &marks) {
                    (true, _) => [Change::MovedAway, Change::MovedHere][side],
                    (false, Some(_)) => Change::Changed,
                    (false, None) => Change::Same,
                };
                row.partner = self.listings[1 - side].rows[partner];
                for (side, marks) in
                    marks.iter().flatten().enumerate().filter(|(side, _)| positions[*side].is_some())
                {
                    let placed = marks
                        .iter()
                        .map(|mark| Mark { start: starts[side] + mark.start, end: starts[side] + mark.end });
                    sides[side].marks.0.extend(placed);
                }
            }
            row.change = change as u32;
            starts = row.cells.map(|cell| cell.text_end);
        }
    }

    /// The blocks of the second function, stretched over the rows that only the first has.
    fn blocks(&self) -> Vec<BlockSpan> {
        let (function, listing) = (self.sides[1].function, &self.listings[1]);
        let start =
            |index: usize| match Some(Block::new(index)).filter(|block| function.blocks.is_valid(*block)) {
                Some(_) if index == 0 => 0,
                Some(block) => listing.rows[listing.of_block[block]],
                None => self.rows.len() as u32,
            };
        let span =
            |block: Block| self.sides[1].block_span(block, start(block.index())..start(block.index() + 1));
        function.blocks.keys().map(span).collect()
    }
}
