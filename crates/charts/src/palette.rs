use lanescope_protocol::explore::{Bank, Origin};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Color {
    pub rgb: [u8; 3],
    pub alpha: f64,
}

impl Color {
    pub const fn hex(rgb: u32) -> Self {
        Self { rgb: [(rgb >> 16) as u8, (rgb >> 8) as u8, rgb as u8], alpha: 1.0 }
    }

    pub fn faded(self, alpha: f64) -> Self {
        Self { alpha, ..self }
    }

    /// An opaque blend with `share` of this colour.
    pub fn over(self, ground: Self, share: f64) -> Self {
        let blend = |channel: usize| {
            f64::from(self.rgb[channel]) * share + f64::from(ground.rgb[channel]) * (1.0 - share)
        };
        Self { rgb: std::array::from_fn(|channel| blend(channel).round() as u8), alpha: 1.0 }
    }

    pub fn css(self) -> String {
        format!("#{:02x}{:02x}{:02x}", self.rgb[0], self.rgb[1], self.rgb[2])
    }
}

/// Every colour of the charts. The page sets its style sheet's variables from the same values.
/// Banks are blue, orange and teal, which stay apart under the common colour blindnesses.
#[derive(Debug, PartialEq)]
pub struct Palette {
    pub surface: Color,
    /// Headers, stripes, and whatever lies behind the surface.
    pub sunken: Color,
    pub grid: Color,
    pub text: Color,
    pub muted: Color,
    pub accent: Color,
    pub danger: Color,
    pub good: Color,
    banks: [Color; 3],
    origins: [Color; Origin::ALL.len()],
}

const fn colors<const N: usize>(values: [u32; N]) -> [Color; N] {
    let mut colors = [Color::hex(0); N];
    let mut index = 0;
    while index < N {
        colors[index] = Color::hex(values[index]);
        index += 1;
    }
    colors
}

impl Palette {
    pub const LIGHT: Self = Self {
        surface: Color::hex(0xffffff),
        sunken: Color::hex(0xf4f5f7),
        grid: Color::hex(0xdfe2e8),
        text: Color::hex(0x1b2230),
        muted: Color::hex(0x5a6475),
        accent: Color::hex(0x5b45d1),
        danger: Color::hex(0xc22f3f),
        good: Color::hex(0x17753f),
        banks: colors([0x2a76d2, 0xd9820f, 0x0f9488]),
        origins: colors([
            0x4a3aa8, 0x56a9dd, 0x1f8a4c, 0xdbb93e, 0xcc6677, 0x44b5a0, 0xa8449c, 0x8c7a2b, 0x9aa3b2,
            0x0b6b63,
        ]),
    };
    pub const DARK: Self = Self {
        surface: Color::hex(0x171a21),
        sunken: Color::hex(0x1e222b),
        grid: Color::hex(0x313745),
        text: Color::hex(0xe2e6ee),
        muted: Color::hex(0x9ba5b7),
        accent: Color::hex(0xab9cff),
        danger: Color::hex(0xff8590),
        good: Color::hex(0x62cf8f),
        banks: colors([0x5ba3f5, 0xf0a63c, 0x35c4b5]),
        origins: colors([
            0x8577e6, 0x6ebff0, 0x39a868, 0xe3c75c, 0xe07f8f, 0x5cd0bb, 0xcc6cc0, 0xa8964a, 0x788295,
            0x1f8f84,
        ]),
    };

    pub fn bank(&self, bank: Bank) -> Color {
        self.banks[bank as usize]
    }

    /// What waits in spill space.
    pub fn spilled(&self) -> Color {
        self.danger.over(self.surface, 0.3)
    }

    pub fn origin(&self, origin: Origin) -> Color {
        self.layer(origin as usize)
    }

    /// Of a stack by origin or by source line. That of "other lines" is the grey one.
    pub fn layer(&self, layer: usize) -> Color {
        self.origins[layer]
    }

    /// The style sheet's custom properties, without their dashes.
    pub fn variables(&self) -> [(&'static str, Color); 11] {
        [
            ("surface", self.surface),
            ("sunken", self.sunken),
            ("grid", self.grid),
            ("text", self.text),
            ("muted", self.muted),
            ("accent", self.accent),
            ("danger", self.danger),
            ("good", self.good),
            ("vgpr", self.bank(Bank::Vgpr)),
            ("agpr", self.bank(Bank::Agpr)),
            ("sgpr", self.bank(Bank::Sgpr)),
        ]
    }
}
