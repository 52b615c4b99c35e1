//! The values of a region: who writes each, and who reads it. No legal order changes either.

use lanescope_analysis::Grouped;

use super::region::Node;
use super::touches::Touches;

/// What one cell holds between two writes.
#[derive(Clone, Copy)]
pub(super) struct Value {
    pub local: u32,
    pub cell: usize,
    /// `None` for a value from above the region.
    pub writer: Option<Node>,
    pub live_out: bool,
}

pub(super) struct Values {
    pub all: Vec<Value>,
    /// By value, in the order of the input.
    pub readers: Grouped<Node>,
    /// The values that each touch reads, then those that it writes.
    touched: Vec<u32>,
    /// Where each touch's reads and writes begin in `touched`, and one entry more.
    starts: Vec<u32>,
}

impl Values {
    pub fn new(touches: &Touches) -> Self {
        let mut all = Vec::new();
        let mut held: Vec<Option<u32>> = vec![None; touches.cells.len()];
        let mut create = |held: &mut [Option<u32>], local, cell: usize, writer| {
            all.push(Value { local, cell, writer, live_out: false });
            *held[cell].insert(all.len() as u32 - 1)
        };
        for (local, data) in (0..).zip(&touches.locals) {
            for cell in data.cells.clone().filter(|cell| touches.cells[*cell].overlaps(data.live_in)) {
                create(&mut held, local, cell, None);
            }
        }
        let (mut reads, mut touched, mut starts) = (Vec::new(), Vec::new(), vec![0]);
        for node in touches.nodes() {
            for touch in touches.of(node) {
                for value in touches.cells_in(touch, touch.read).filter_map(|cell| held[cell]) {
                    reads.push((value, node));
                    touched.push(value);
                }
                starts.push(touched.len() as u32);
                for cell in touches.cells_in(touch, touch.written) {
                    touched.push(create(&mut held, touch.local, cell, Some(node)));
                }
                starts.push(touched.len() as u32);
            }
        }
        for value in held.into_iter().flatten() {
            let value = &mut all[value as usize];
            value.live_out =
                touches.cells[value.cell].overlaps(touches.locals[value.local as usize].live_out);
        }
        Self {
            readers: Grouped::by(all.len(), &reads, |&(value, node)| (value as usize, node)),
            all,
            touched,
            starts,
        }
    }

    /// `touch` is a position in [`Touches::range`].
    pub fn read_by(&self, touch: usize) -> &[u32] {
        &self.touched[self.starts[2 * touch] as usize..self.starts[2 * touch + 1] as usize]
    }

    pub fn written_by(&self, touch: usize) -> &[u32] {
        &self.touched[self.starts[2 * touch + 1] as usize..self.starts[2 * touch + 2] as usize]
    }
}
