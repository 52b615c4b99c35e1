//! Writes each value's live range into a profile's columns.

use lanescope_analysis::explain::Explainer;
use lanescope_analysis::values::{Life, Part, Stretch, Value};
use lanescope_analysis::{Instant, TouchKind, VectorFiles};
use lanescope_protocol::explore::{
    self as wire, Bank, Origin, PointPressure, Profile, Seat, Segment, Share, Touch,
};
use lanescope_target::LaneMask;

use super::explanation::origin;
use super::profile::bank;
use crate::Analysis;

pub(super) struct RangeWriter<'a> {
    analysis: Analysis<'a>,
    explainer: Explainer<'a>,
    files: VectorFiles,
    profile: &'a mut Profile,
    life: Life,
}

impl<'a> RangeWriter<'a> {
    pub fn new(analysis: Analysis<'a>, profile: &'a mut Profile) -> Self {
        let files = VectorFiles::of(analysis.function);
        Self { analysis, explainer: analysis.explainer(), files, profile, life: Life::default() }
    }

    pub fn add(&mut self, value: Value) {
        let Explainer { function, values, .. } = self.explainer;
        self.explainer.lives().fill(value, &mut self.life);
        let Some(own_bank) = values.bank(function, value).filter(|_| !self.life.stretches.is_empty()) else {
            return;
        };
        let first_segment = self.profile.segments.len();
        self.profile.segments.0.extend(self.life.stretches.iter().map(segment));
        for part in values.parts(value) {
            self.add_origins(part, first_segment);
            self.add_shares(value, part);
            self.add_seat(part);
        }
        self.merge_segments(first_segment);
        self.add_touches();
        self.add_source(value);

        let (class, profile) = (self.analysis.class_name(value), &mut *self.profile);
        let class = profile.classes.iter().position(|known| known == class).unwrap_or_else(|| {
            profile.classes.push(class.into());
            profile.classes.len() - 1
        });
        profile.names.push_str(&values.name(function, value));
        profile.values.0.push(wire::Value {
            lanes: values.lanes(function, value).0,
            name_end: profile.names.len() as u32,
            segments_end: profile.segments.len() as u32,
            touches_end: profile.touches.len() as u32,
            seats_end: profile.seats.len() as u32,
            line: self.analysis.first_line(value, self.life.first_write()).unwrap_or(wire::Value::VIRTUAL),
            length: self.life.length(),
            class: class as u32,
            bank: bank(own_bank) as u32,
        });
    }

    fn origins(&self, part: Part) -> impl Iterator<Item = (u32, Origin)> + use<'a> {
        let origins =
            self.explainer.origins.of_segment(&self.explainer.values.segments, part.segment as usize);
        origins.map(move |(dword, found, _)| (dword + part.shift, origin(found)))
    }

    /// A cell gives its origin only to the lanes that no register holds.
    fn add_origins(&mut self, part: Part, first_segment: usize) {
        let span = self.explainer.lives().segment(&part);
        let is_cell = self.explainer.liveness.registers.cell(part.reg).is_some();
        let own = &self.profile.segments[first_segment..];
        let [from, to] = [span.start, span.end]
            .map(|instant| first_segment + own.partition_point(|segment| segment.start < instant.0));
        for (dword, origin) in self.origins(part) {
            for segment in self.profile.segments.0[from..to]
                .iter_mut()
                .filter(|segment| !is_cell || segment.spilled >> dword & 1 == 1)
            {
                segment.set_origin(dword, origin);
            }
        }
    }

    /// The parts of a physical value begin and end at many instants that change nothing of the whole.
    fn merge_segments(&mut self, first_segment: usize) {
        let segments = &mut self.profile.segments.0;
        let mut kept = first_segment;
        for position in first_segment + 1..segments.len() {
            let (last, next) = (segments[kept], segments[position]);
            if (last.end, last.lanes, last.spilled, last.parked, last.origins)
                == (next.start, next.lanes, next.spilled, next.parked, next.origins)
            {
                segments[kept].end = next.end;
            } else {
                kept += 1;
                segments[kept] = next;
            }
        }
        segments.truncate(kept + 1);
    }

    fn add_source(&mut self, value: Value) {
        let Some((lines, makers)) = self.analysis.attribution() else { return };
        let (position, source) = (self.profile.values.len() as u32, &mut self.profile.source);
        source.of_values.0.push(lines.of(makers.of_value(value).frame).as_u32());
        source.variables.extend(self.analysis.variable_of(value).map(|name| (position, name.into())));
    }

    fn add_shares(&mut self, value: Value, part: Part) {
        let (explainer, files) = (self.explainer, self.files);
        let origins = self.origins(part).map(|(_, origin)| origin as usize);
        add_shares(&mut self.profile.shares.0, explainer, files, part, by_layer(origins));
        if let Some((lines, makers)) = self.analysis.attribution() {
            let source = &mut self.profile.source;
            let sites = makers.of_part(explainer, value, part);
            let counts = by_layer(sites.map(|(_, site)| source.layer_of(lines.of(site.frame).as_u32())));
            add_shares(&mut source.shares.0, explainer, files, part, counts);
        }
    }

    fn add_seat(&mut self, part: Part) {
        let Some(reg) = self.explainer.liveness.registers.physical(part.reg) else { return };
        let (span, own) = (self.explainer.lives().segment(&part), reg.file().bank().map_or(Bank::Vgpr, bank));
        self.profile.seats.0.push(Seat {
            start: span.start.0,
            end: span.end.0,
            bank: own as u16,
            index: reg.index() as u16,
        });
    }

    fn add_touches(&mut self) {
        let shown = self.life.touches.iter().filter(|touch| touch.kind != TouchKind::Undefined);
        self.profile.touches.0.extend(shown.map(|touch| Touch {
            read: touch.read.0,
            written: touch.written.0,
            dead: touch.dead.0,
            point: touch.point.as_u32(),
            by_phi: touch.by_phi.into(),
            spill: match touch.kind {
                TouchKind::Spill => PointPressure::SPILLS.into(),
                TouchKind::Reload => PointPressure::RELOADS.into(),
                TouchKind::Own | TouchKind::Undefined => 0,
            },
        }));
    }
}

type ByLayer = [i16; Origin::ALL.len()];

/// Counts a part's registers, given the layer of each.
fn by_layer(layers: impl Iterator<Item = usize>) -> ByLayer {
    let mut counts = ByLayer::default();
    layers.for_each(|layer| counts[layer] += 1);
    counts
}

fn add_shares(
    shares: &mut Vec<Share>,
    explainer: Explainer<'_>,
    files: VectorFiles,
    part: Part,
    counts: ByLayer,
) {
    let Explainer { liveness, demand, .. } = explainer;
    let span = explainer.lives().segment(&part);
    let mut add = |bank: Bank, start: Instant, end: Instant, sign: i16| {
        for (layer, registers) in (0..).zip(counts).filter(|(_, registers)| *registers > 0) {
            shares.push(Share {
                start: start.0,
                end: end.0,
                registers: sign * registers,
                layer,
                bank: bank as u8,
            });
        }
    };
    if let Some(own) = liveness.registers.bank(part.reg) {
        add(bank(own), span.start, span.end, 1);
    }
    for wait in demand.waits(part.reg, span.start..span.end) {
        match liveness.registers.cell(part.reg) {
            Some(cell) => add(bank(demand.spills.cells[cell].bank), wait.start, wait.end, 1),
            None if files == VectorFiles::Shared => {}
            None => {
                add(Bank::Agpr, wait.start, wait.end, -1);
                add(Bank::Vgpr, wait.start, wait.end, 1);
            }
        }
    }
}

fn segment(stretch: &Stretch) -> Segment {
    let bits = |lanes: LaneMask| lanes.each_dword().map(|dword| 1 << dword).sum();
    Segment {
        lanes: stretch.lanes.0,
        start: stretch.start.0,
        end: stretch.end.0,
        spilled: bits(stretch.spilled),
        parked: bits(stretch.parked),
        origins: [0; 16],
    }
}
