//! Union-find in which each member has a position in its set: a register in a tuple.

/// No tuple has more registers than this.
const WIDEST: i32 = 32;

#[derive(Clone, Copy)]
struct Member {
    parent: u32,
    /// How far above its parent it lies. For a root, how far above the set's lowest position.
    offset: i32,
    /// For a root, a bit for each position that some member has.
    occupied: u32,
}

pub(crate) struct Tuples(Vec<Member>);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Overlap {
    Allowed,
    Refused,
}

impl Tuples {
    pub fn new(members: usize) -> Self {
        Self((0..members as u32).map(|parent| Member { parent, offset: 0, occupied: 1 }).collect())
    }

    /// The set's root, and the member's position counted from the set's lowest.
    pub fn find(&mut self, mut member: usize) -> (usize, u32) {
        let mut position = 0;
        loop {
            let parent = self.0[member].parent as usize;
            if parent == member {
                return (member, (position + self.0[member].offset) as u32);
            }
            // Path halving.
            let above = self.0[parent];
            if above.parent as usize != parent {
                self.0[member].parent = above.parent;
                self.0[member].offset += above.offset;
            }
            position += self.0[member].offset;
            member = self.0[member].parent as usize;
        }
    }

    pub fn width(&self, root: usize) -> u32 {
        u32::BITS - self.0[root].occupied.leading_zeros()
    }

    /// Puts `upper` this `distance` above `lower`, unless they are placed already or would not fit.
    /// The root of `lower` stays the root.
    pub fn join(&mut self, lower: usize, upper: usize, distance: u32, overlap: Overlap) {
        let ((kept, lower_position), (merged, upper_position)) = (self.find(lower), self.find(upper));
        // Where each set's lowest position falls in the joined one.
        let shift = (lower_position + distance) as i32 - upper_position as i32;
        let (kept_start, merged_start) = ((-shift).max(0), shift.max(0));
        let width = (kept_start + self.width(kept) as i32).max(merged_start + self.width(merged) as i32);
        if kept == merged || width > WIDEST {
            return;
        }
        let (kept_bits, merged_bits) =
            (self.0[kept].occupied << kept_start, self.0[merged].occupied << merged_start);
        if overlap == Overlap::Refused && kept_bits & merged_bits != 0 {
            return;
        }
        self.0[kept].offset += kept_start;
        self.0[kept].occupied = kept_bits | merged_bits;
        self.0[merged].offset += merged_start - self.0[kept].offset;
        self.0[merged].parent = kept as u32;
    }
}
