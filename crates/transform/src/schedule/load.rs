//! Every figure that a scheduler watches, in one small vector.

use std::ops::{Add, AddAssign, Index, IndexMut, Neg, Sub, SubAssign};

use lanescope_analysis::{LiveSet, Liveness, Point, Reg};
use lanescope_target::{Bank, LaneMask};

/// One way to count registers. Each is a sum over live values, and has a peak of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gauge {
    Sgpr,
    /// With `av_*` values.
    Vgpr,
    Agpr,
    /// VGPRs and AGPRs together.
    Vector,
    /// VGPRs without `av_*` values.
    StrictVgpr,
    /// VGPRs without physical ones, as LLVM's trackers count.
    VirtualVgpr,
}

impl Gauge {
    pub fn name(self) -> &'static str {
        match self {
            Self::Sgpr => "SGPRs",
            Self::Vgpr => "VGPRs",
            Self::Agpr => "AGPRs",
            Self::Vector => "vector registers",
            Self::StrictVgpr => "VGPRs that cannot be AGPRs",
            Self::VirtualVgpr => "virtual VGPRs",
        }
    }
}

/// A reading of each [`Gauge`], or a change in them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Load([i32; 6]);

impl Load {
    /// Far above any pressure, and safe to add to.
    pub const UNLIMITED: Self = Self([i32::MAX / 2; 6]);

    /// What one 32-bit register weighs.
    pub(super) fn unit(bank: Option<Bank>, is_virtual: bool) -> Self {
        let is_virtual = i32::from(is_virtual);
        Self(match bank {
            None => [0; 6],
            Some(Bank::Sgpr) => [1, 0, 0, 0, 0, 0],
            Some(Bank::Vgpr) => [0, 1, 0, 1, 1, is_virtual],
            Some(Bank::Av) => [0, 1, 0, 1, 0, is_virtual],
            Some(Bank::Agpr) => [0, 0, 1, 1, 0, 0],
        })
    }

    /// A unit's weight for as many registers as `lanes` occupy.
    #[inline]
    pub(super) fn over(self, lanes: LaneMask) -> Self {
        let registers = lanes.dwords() as i32;
        Self(self.0.map(|weight| weight * registers))
    }

    fn unit_of(liveness: &Liveness, reg: Reg) -> Self {
        Self::unit(liveness.registers.bank(reg), liveness.registers.is_virtual(reg))
    }

    pub(super) fn of_set(liveness: &Liveness, set: LiveSet<'_>) -> Self {
        set.fold(Self::default(), |sum, live| sum + Self::unit_of(liveness, live.reg).over(live.lanes))
    }

    /// Moves from before `point` to after it, and returns the load at it.
    pub(super) fn advance(&mut self, liveness: &Liveness, point: Point) -> Self {
        let (mut reading, mut writing) = (*self, *self);
        for access in liveness.accesses(point) {
            let unit = Self::unit_of(liveness, access.reg);
            let before = unit.over(access.live_before());
            reading += unit.over(access.held_reading()) - before;
            writing += unit.over(access.held_writing()) - before;
            *self += unit.over(access.live_after) - before;
        }
        reading.max(writing)
    }

    #[inline]
    pub fn max(self, other: Self) -> Self {
        self.zip(other, i32::max)
    }

    /// Whether no gauge is above its reading in `limit`.
    #[inline]
    pub fn fits(self, limit: Self) -> bool {
        self.0.iter().zip(limit.0).fold(true, |fits, (own, most)| fits & (*own <= most))
    }

    /// The reading as a count of registers.
    pub fn registers(self, gauge: Gauge) -> u32 {
        self[gauge].max(0) as u32
    }

    /// "VGPRs 40 → 32, SGPRs 20 → 22", or `None` where no bank differs.
    pub(super) fn describe_change(self, new: Self) -> Option<String> {
        let differs = |gauge: &Gauge| self[*gauge] != new[*gauge];
        let mut gauges = vec![Gauge::Vgpr, Gauge::Agpr, Gauge::Sgpr];
        gauges.extend((self[Gauge::Agpr] > 0).then_some(Gauge::Vector));
        gauges.extend((!differs(&Gauge::Vgpr)).then_some(Gauge::VirtualVgpr));
        gauges.retain(differs);
        let changes =
            gauges.iter().map(|&gauge| format!("{} {} → {}", gauge.name(), self[gauge], new[gauge]));
        (!gauges.is_empty()).then(|| changes.collect::<Vec<_>>().join(", "))
    }

    #[inline]
    pub(super) fn zip(self, other: Self, combine: impl Fn(i32, i32) -> i32) -> Self {
        Self(std::array::from_fn(|gauge| combine(self.0[gauge], other.0[gauge])))
    }
}

impl Index<Gauge> for Load {
    type Output = i32;
    #[inline]
    fn index(&self, gauge: Gauge) -> &i32 {
        &self.0[gauge as usize]
    }
}

impl IndexMut<Gauge> for Load {
    fn index_mut(&mut self, gauge: Gauge) -> &mut i32 {
        &mut self.0[gauge as usize]
    }
}

impl Add for Load {
    type Output = Self;
    #[inline]
    fn add(self, other: Self) -> Self {
        self.zip(other, i32::add)
    }
}

impl Sub for Load {
    type Output = Self;
    #[inline]
    fn sub(self, other: Self) -> Self {
        self.zip(other, i32::sub)
    }
}

impl Neg for Load {
    type Output = Self;
    #[inline]
    fn neg(self) -> Self {
        Self::default() - self
    }
}

impl AddAssign for Load {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl SubAssign for Load {
    #[inline]
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}
