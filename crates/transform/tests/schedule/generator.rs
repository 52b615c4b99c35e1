//! Random functions: a prologue, a loop whose body is one region, and an epilogue.

use fastrand::Rng;

/// What a generated line does to memory.
#[derive(Clone, Copy)]
pub enum Effect {
    None,
    OrderingPoint,
    Access { stores: bool, lds: bool, base: u32, offset: u32 },
}

impl Effect {
    pub fn conflicts(self, other: Self) -> bool {
        match (self, other) {
            (Self::None, _) | (_, Self::None) => false,
            (
                Self::Access { stores, lds, base, offset },
                Self::Access { stores: other_stores, lds: other_lds, base: other_base, offset: other_offset },
            ) => {
                (stores || other_stores)
                    && lds == other_lds
                    && (base != other_base || offset.abs_diff(other_offset) < 4)
            }
            _ => true,
        }
    }
}

pub struct Program {
    pub text: String,
    /// For each line of the loop body, which is region [`BODY`].
    pub effects: Vec<Effect>,
}

pub const BODY: usize = 1;

const CLASSES: [(&str, u32); 10] = [
    ("vgpr_32", 1),
    ("vgpr_32", 1),
    ("vgpr_32", 1),
    ("vgpr_32", 1),
    ("vreg_64", 2),
    ("vreg_128", 4),
    ("areg_128", 4),
    ("av_64", 2),
    ("sreg_32", 1),
    ("sgpr_64", 2),
];

struct Generator {
    rng: Rng,
    halves: bool,
    /// The class of each register that exists so far.
    classes: Vec<(&'static str, u32)>,
}

pub fn program(seed: u64, length: usize, halves: bool) -> Program {
    let mut generator = Generator { rng: Rng::with_seed(seed), halves, classes: Vec::new() };
    let mut text = "bb.0:\n  successors: %bb.1\n".to_owned();
    for base in 0..2 {
        text += &format!("  %lds{base}:vgpr_32 = IMPLICIT_DEF\n  %global{base}:vreg_64 = IMPLICIT_DEF\n");
    }
    (0..3).for_each(|_| text += &format!("  {} = IMPLICIT_DEF\n", generator.fresh()));
    text += "bb.1:\n  successors: %bb.1, %bb.2\n";
    let (lines, effects): (Vec<String>, _) = (0..length).map(|_| generator.line()).unzip();
    lines.iter().for_each(|line| text += &format!("  {line}\n"));
    text += "  S_CBRANCH_EXECZ %bb.1, implicit $exec\nbb.2:\n  S_ENDPGM 0";
    (0..generator.rng.u32(0..4)).for_each(|_| text += &format!(", implicit {}", generator.existing()));
    Program { text: text + "\n", effects }
}

impl Generator {
    fn line(&mut self) -> (String, Effect) {
        let (stores, lds) = (self.rng.bool(), self.rng.bool());
        let (base, offset) = (self.rng.u32(0..2), 2 * self.rng.u32(0..5));
        let access = Effect::Access { stores, lds, base, offset };
        let space = if lds { 3 } else { 1 };
        match self.rng.u32(0..16) {
            0 => (format!("S_NOP 0, implicit {}", self.existing()), Effect::OrderingPoint),
            1..4 if stores => {
                let start = if lds { "DS_WRITE_B32_gfx9 %lds" } else { "GLOBAL_STORE_DWORD %global" };
                let data = self.existing();
                (
                    format!(
                        "{start}{base}, {data}, {offset}, 0, implicit $exec :: (store (s32), addrspace {space})"
                    ),
                    access,
                )
            }
            1..4 => {
                let start = if lds { "DS_READ_B32_gfx9 %lds" } else { "GLOBAL_LOAD_DWORD %global" };
                let result = self.result();
                (
                    format!(
                        "{result} = {start}{base}, {offset}, 0, implicit $exec :: (load (s32), addrspace {space})"
                    ),
                    access,
                )
            }
            _ => {
                let mut operands: Vec<String> =
                    (0..self.rng.u32(0..3)).map(|_| format!("implicit {}", self.existing())).collect();
                let flags = ["implicit-def $scc", "implicit-def dead $scc", "implicit $scc"];
                operands.extend(flags.get(self.rng.usize(0..12)).map(|flag| flag.to_string()));
                let early = if self.rng.u32(0..8) == 0 { "early-clobber " } else { "" };
                (format!("{early}{} = KILL {}", self.result(), operands.join(", ")), Effect::None)
            }
        }
    }

    fn result(&mut self) -> String {
        match self.rng.u32(0..6) {
            0..3 => self.fresh(),
            3 => Some(self.existing())
                .map(|old| if old.contains('.') { format!("undef {old}") } else { old })
                .unwrap(),
            _ => self.existing(),
        }
    }

    fn fresh(&mut self) -> String {
        let (class, size) = CLASSES[self.rng.usize(..CLASSES.len())];
        self.classes.push((class, size));
        let part = self.part(size);
        format!("{}%{}{part}:{class}", if part.is_empty() { "" } else { "undef " }, self.classes.len() - 1)
    }

    fn existing(&mut self) -> String {
        if self.rng.u32(0..12) == 0 {
            return ["$vgpr0", "$vgpr1", "$vgpr0_vgpr1"][self.rng.usize(..3)].into();
        }
        let number = self.rng.usize(self.classes.len().saturating_sub(6)..self.classes.len());
        format!("%{number}{}", self.part(self.classes[number].1))
    }

    fn part(&mut self, size: u32) -> String {
        let first = self.rng.u32(0..size);
        let half = ["lo16", "hi16"][self.rng.usize(..2)];
        match self.rng.u32(0..5) {
            0 | 1 if self.halves && first == 0 => format!(".{half}"),
            0 | 1 if self.halves => format!(".sub{first}_{half}"),
            2 if size > 2 && first + 1 < size => format!(".sub{first}_sub{}", first + 1),
            0..4 if size > 1 => format!(".sub{first}"),
            _ => String::new(),
        }
    }
}
