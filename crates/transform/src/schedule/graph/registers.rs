//! Dependences through lanes of virtual registers and through physical registers.

use super::{Dependence, Edges};
use crate::schedule::region::Node;
use crate::schedule::touches::{Touch, Touches};

/// Past this many edges from readers to `dead` writes of one value, the next write counts as
/// lasting. That keeps the graph linear in size.
const MOST_DEAD_PAIRS: usize = 1 << 12;

#[derive(Clone, Default)]
struct Cell {
    writer: Option<Node>,
    /// Whether `writer` is `dead`, and only counts as lasting.
    writer_is_dead: bool,
    readers: Vec<Node>,
    /// Writes since `writer` that nothing reads. They may swap with each other.
    dead_writers: Vec<Node>,
}

pub(super) struct Registers<'a> {
    touches: &'a Touches,
    cells: Vec<Cell>,
    /// By touch: whether it writes a physical register that is `dead`, and truly unread.
    dead: Vec<bool>,
    /// By cell: its last writer, after which readers need not be remembered.
    last_writer: Vec<Node>,
}

impl<'a> Registers<'a> {
    pub fn new(touches: &'a Touches) -> Self {
        let mut dead = vec![false; touches.range(touches.nodes().end - 1).end];
        let mut last_writer = vec![0; touches.cells.len()];
        let mut wanted: Vec<_> = touches.locals.iter().map(|local| local.live_out).collect();
        for node in touches.nodes().rev() {
            for (index, touch) in touches.range(node).zip(touches.of(node)) {
                let wanted = &mut wanted[touch.local as usize];
                dead[index] =
                    !touch.lasting && !touches.local(touch).is_virtual() && !wanted.overlaps(touch.claimed);
                *wanted = (*wanted - touch.claimed) | touch.named;
                for cell in touches.cells_in(touch, touch.claimed) {
                    last_writer[cell] = last_writer[cell].max(node);
                }
            }
        }
        Self { touches, cells: vec![Cell::default(); touches.cells.len()], dead, last_writer }
    }

    pub fn add(&mut self, edges: &mut Edges) {
        let touches = self.touches;
        // Reads come first, so that an edge with several reasons shows the plainest.
        touches.of(edges.to).iter().for_each(|touch| self.read(touch, edges));
        for (index, touch) in touches.range(edges.to).zip(touches.of(edges.to)) {
            self.write(touch, self.dead[index], edges);
        }
    }

    fn read(&mut self, touch: &Touch, edges: &mut Edges) {
        let why = Dependence::ReadAfterWrite(self.touches.local(touch).register);
        for cell in self.touches.cells_in(touch, touch.named) {
            self.cells[cell].writer.inspect(|writer| edges.add(*writer, why));
            if edges.to < self.last_writer[cell] {
                self.cells[cell].readers.push(edges.to);
            }
        }
    }

    fn write(&mut self, touch: &Touch, is_dead: bool, edges: &mut Edges) {
        let register = self.touches.local(touch).register;
        for cell in self.touches.cells_in(touch, touch.claimed) {
            let cell = &mut self.cells[cell];
            cell.readers.iter().for_each(|reader| edges.add(*reader, Dependence::WriteAfterRead(register)));
            let why = |both_dead| {
                if both_dead { Dependence::Assumed } else { Dependence::WriteAfterWrite(register) }
            };
            cell.writer.inspect(|writer| edges.add(*writer, why(is_dead && cell.writer_is_dead)));
            if is_dead && cell.readers.len().saturating_sub(1) * cell.dead_writers.len() < MOST_DEAD_PAIRS {
                cell.dead_writers.push(edges.to);
            } else {
                cell.dead_writers.drain(..).for_each(|dead| edges.add(dead, why(is_dead)));
                cell.readers.clear();
                (cell.writer, cell.writer_is_dead) = (Some(edges.to), is_dead);
            }
        }
    }
}
