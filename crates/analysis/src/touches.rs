use cranelift_entity::EntityRef;
use lanescope_target::LaneMask;

use crate::{Access, Grouped, Instant, Liveness, Point, Reg};

/// A def or use of a register. A PHI input is a read at the last point of its predecessor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Touch {
    pub point: Point,
    pub read: LaneMask,
    pub written: LaneMask,
    /// The written lanes that nothing reads.
    pub dead: LaneMask,
    /// Read as the block ends, after its last point has written.
    pub by_phi: bool,
    pub kind: TouchKind,
}

/// Only a value tells these apart. Each touch of a register is its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum TouchKind {
    Own,
    Spill,
    Reload,
    /// Starts a live range without giving it a value.
    Undefined,
}

impl Touch {
    pub fn reads_at(&self) -> Instant {
        if self.by_phi { self.point.writing() } else { self.point.reading() }
    }
}

/// Each register's defs and uses, in layout order. It holds only where to find them in the liveness.
pub struct TouchIndex(Grouped<Place>);

#[derive(Clone, Copy)]
struct Place {
    point: Point,
    /// A position among the accesses or, counting on from their end, among the PHI inputs.
    position: u32,
}

impl TouchIndex {
    pub fn new(liveness: &Liveness) -> Self {
        let (points, accesses) = (&liveness.points, &liveness.accesses);
        let phi_reads =
            (accesses.all.len()..).zip(&accesses.phi_inputs).filter_map(|(position, (from, input))| {
                Some((points.range(*from).end.checked_sub(1)? as usize, (input.reg, position)))
            });
        let phi_reads =
            Grouped::new(if accesses.phi_inputs.is_empty() { 0 } else { points.len() }, phi_reads);
        let places = (0..points.len() as u32).flat_map(|point| {
            let own =
                accesses.range(point..point + 1).map(|position| (accesses.all.get(position).reg, position));
            let by_phi = if phi_reads.all().is_empty() { &[] } else { phi_reads.get(point as usize) };
            own.chain(by_phi.iter().copied()).map(move |(reg, position)| {
                (reg.index(), Place { point: Point::from_u32(point), position: position as u32 })
            })
        });
        Self(Grouped::new(liveness.registers.count(), places))
    }

    /// `liveness` is the one that the index was made from.
    pub fn of<'a>(&'a self, liveness: &'a Liveness, reg: Reg) -> Touches<'a> {
        Touches { liveness, places: self.0.get(reg.index()) }
    }
}

/// Some defs and uses of one register, in layout order.
#[derive(Clone, Copy)]
pub struct Touches<'a> {
    liveness: &'a Liveness,
    places: &'a [Place],
}

impl<'a> Touches<'a> {
    pub fn iter(self) -> impl DoubleEndedIterator<Item = Touch> + ExactSizeIterator + use<'a> {
        self.places.iter().map(move |place| self.touch(*place))
    }

    pub fn defs(self) -> impl DoubleEndedIterator<Item = Touch> + use<'a> {
        self.iter().filter(|touch| !touch.written.is_empty())
    }

    /// The def, if there is exactly one.
    pub fn only_def(self) -> Option<Point> {
        let mut defs = self.defs();
        defs.next().filter(|_| defs.next().is_none()).map(|def| def.point)
    }

    /// The leading ones of which `is_earlier` holds, and the rest.
    pub fn split(self, is_earlier: impl Fn(Touch) -> bool) -> (Self, Self) {
        let (earlier, later) =
            self.places.split_at(self.places.partition_point(|place| is_earlier(self.touch(*place))));
        (Self { places: earlier, ..self }, Self { places: later, ..self })
    }

    #[inline]
    fn touch(self, Place { point, position }: Place) -> Touch {
        let (accesses, none) = (&self.liveness.accesses, LaneMask::NONE);
        if let Some(input) = (position as usize).checked_sub(accesses.all.len()) {
            return Touch {
                point,
                read: accesses.phi_inputs[input].1.lanes,
                written: none,
                dead: none,
                by_phi: true,
                kind: TouchKind::Own,
            };
        }
        let Access { read, written, live_after, .. } = accesses.all.get(position as usize);
        Touch { point, read, written, dead: written - live_after, by_phi: false, kind: TouchKind::Own }
    }
}
