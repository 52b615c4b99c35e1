use std::ops::Range;

/// The part of a function that is in view. Point `p` spans from `p` to `p + 1`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewport {
    pub start: f64,
    pub end: f64,
    /// The number of points in the function.
    total: f64,
}

impl Viewport {
    const NARROWEST: f64 = 4.0;

    /// `zoom` is brought within the function; `None` shows all of it.
    pub fn new(zoom: Option<(f64, f64)>, points: usize) -> Self {
        let total = points.max(1) as f64;
        let (start, end) =
            zoom.filter(|(start, end)| start.is_finite() && end.is_finite()).unwrap_or((0.0, total));
        let span = (end - start).clamp(Self::NARROWEST.min(total), total);
        let start = start.clamp(0.0, total - span);
        Self { start, end: start + span, total }
    }

    /// The form that a link keeps.
    pub fn zoom(self) -> Option<(f64, f64)> {
        (self.span() < self.total - 1e-6).then_some((self.start, self.end))
    }

    pub fn span(self) -> f64 {
        self.end - self.start
    }

    pub fn total(self) -> f64 {
        self.total
    }

    fn placed(self, start: f64, span: f64) -> Self {
        Self::new(Some((start, start + span)), self.total as usize)
    }

    /// Widened by `factor`, with `anchor` staying where it is on screen.
    pub fn scaled(self, factor: f64, anchor: f64) -> Self {
        let span = (self.span() * factor).clamp(Self::NARROWEST.min(self.total), self.total);
        self.placed(anchor - (anchor - self.start) * span / self.span(), span)
    }

    pub fn shifted(self, points: f64) -> Self {
        self.placed(self.start + points, self.span())
    }

    pub fn centred_on(self, position: f64) -> Self {
        self.placed(position - self.span() / 2.0, self.span())
    }

    /// After W or S, which zoom and hold `point` still, A or D, which pan, or 0. `None` for any other key.
    pub fn after_key(self, key: &str, point: u32) -> Option<Self> {
        const ZOOM_STEP: f64 = 1.4;
        const PAN_SHARE: f64 = 0.15;
        let anchor = (f64::from(point) + 0.5).clamp(self.start, self.end);
        Some(match key {
            "w" => self.scaled(1.0 / ZOOM_STEP, anchor),
            "s" => self.scaled(ZOOM_STEP, anchor),
            "a" => self.shifted(-self.span() * PAN_SHARE),
            "d" => self.shifted(self.span() * PAN_SHARE),
            "0" => self.placed(0.0, self.total),
            _ => return None,
        })
    }

    /// Showing `points` with a margin.
    pub fn framing(self, points: Range<u32>) -> Self {
        let span = (f64::from(points.end.saturating_sub(points.start)) * 1.2).max(16.0);
        self.placed(f64::from(points.start + points.end) / 2.0 - span / 2.0, span)
    }

    /// Moved only if `point` is out of view.
    pub fn revealing(self, point: u32) -> Self {
        let middle = f64::from(point) + 0.5;
        if (self.start..self.end).contains(&middle) { self } else { self.centred_on(middle) }
    }
}

/// A viewport laid across a drawing, between the margins that every track shares.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Horizontal {
    pub viewport: Viewport,
    pub left: f64,
    pub right: f64,
}

/// A strip of pixels and the points under it: one point when zoomed in, many when zoomed out.
#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    pub left: f64,
    pub right: f64,
    pub points: Range<usize>,
}

impl Horizontal {
    pub fn new(viewport: Viewport, width: f64) -> Self {
        let (left, right) = if width < 560.0 { (68.0, 44.0) } else { (112.0, 92.0) };
        Self { viewport, left, right: (width - right).max(left + 1.0) }
    }

    pub fn pixels_per_point(self) -> f64 {
        (self.right - self.left) / self.viewport.span()
    }

    /// Held within the margins.
    pub fn x(self, position: f64) -> f64 {
        (self.left + (position - self.viewport.start) * self.pixels_per_point()).clamp(self.left, self.right)
    }

    pub fn x_of_instant(self, instant: u32) -> f64 {
        self.x(f64::from(instant) / 2.0)
    }

    pub fn position(self, x: f64) -> f64 {
        self.viewport.start + (x.clamp(self.left, self.right) - self.left) / self.pixels_per_point()
    }

    pub fn point(self, x: f64) -> u32 {
        self.position(x).min(self.viewport.end - 1e-6) as u32
    }

    pub fn shows(self, position: f64) -> bool {
        (self.viewport.start..=self.viewport.end).contains(&position)
    }

    /// The points in view, in strips at least a pixel wide. Strips are fixed to the points rather
    /// than to the screen, so the picture does not shimmer as it pans.
    pub fn columns(self, points: usize) -> impl Iterator<Item = Column> {
        let per_column = (1.0 / self.pixels_per_point()).max(1.0);
        let boundary = move |index: usize| ((index as f64 * per_column) as usize).min(points);
        let indexes =
            (self.viewport.start / per_column) as usize..=(self.viewport.end / per_column).ceil() as usize;
        indexes
            .map(move |index| boundary(index)..boundary(index + 1))
            .map(move |points| Column {
                left: self.x(points.start as f64),
                right: self.x(points.end as f64),
                points,
            })
            .filter(|column| column.right > column.left)
    }
}

impl Column {
    /// The first of its highest points. Taking maxima keeps a one-instruction spike visible.
    pub fn highest(&self, values: &[u32]) -> usize {
        let own = &values[self.points.clone()];
        let most = own.iter().copied().fold(0, u32::max);
        self.points.start + own.iter().position(|value| *value == most).unwrap_or(0)
    }
}
