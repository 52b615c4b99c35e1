//! The virtual registers of one function: their names, and classes gathered from any mention.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{PrimaryMap, SecondaryMap};
use lanescope_ir::{RegisterName, VReg, VRegData};
use lanescope_target::{Bank, LaneMask, RegClass, type_bits};
use rustc_hash::FxHashMap;

use crate::diagnostic::quoted;

/// Why a register cannot have the class that is written for it.
pub(crate) enum ClassError<'a> {
    Unknown(&'a str),
    Conflict { register: RegisterName, earlier: RegClass },
}

impl std::fmt::Display for ClassError<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Unknown(name) => write!(out, "{} is not an AMDGPU register class", quoted(name)),
            Self::Conflict { register, earlier } => {
                write!(out, "{register} already has the class `{}`", earlier.name())
            }
        }
    }
}

/// What stands in place of a class on a GlobalISel register.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Generic {
    #[default]
    No,
    Unassigned,
    In(Bank),
    /// A boolean for each work-item: one SGPR in wave32, two in wave64.
    Vcc,
}

/// Why a register costs nothing.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Uncounted {
    Classless,
    Bankless,
    Unsized,
}

#[derive(Default)]
pub(crate) struct Registers<'a> {
    data: PrimaryMap<VReg, VRegData>,
    /// The classes that `registers:` gives to the usual dense numbers, and to the rest.
    declared: Vec<Option<RegClass>>,
    declared_sparsely: FxHashMap<u32, RegClass>,
    pub unused_number: u32,
    /// Holds the usual dense numbers; the maps take the rest.
    by_number: Vec<PackedOption<VReg>>,
    by_sparse_number: FxHashMap<u32, VReg>,
    by_word: FxHashMap<&'a str, VReg>,
    classes: FxHashMap<&'a str, RegClass>,
    generic: SecondaryMap<VReg, Generic>,
    type_bits: SecondaryMap<VReg, u32>,
}

impl<'a> Registers<'a> {
    #[inline]
    pub fn numbered(&mut self, number: u32) -> VReg {
        match self.by_number.get(number as usize).and_then(|slot| slot.expand()) {
            Some(reg) => reg,
            None => self.first_numbered(number),
        }
    }

    fn first_numbered(&mut self, number: u32) -> VReg {
        let index = number as usize;
        self.unused_number = self.unused_number.max(number.saturating_add(1));
        let name = RegisterName::Number(number);
        let reg = self.by_sparse_number.get(&number).copied().unwrap_or_else(|| {
            let declared = self.declared_class(number);
            self.data.push(
                declared
                    .map_or_else(|| classless(name.clone()), |class| VRegData::of_class(name.clone(), class)),
            )
        });
        if index > 8 * (self.data.len() + self.declared.len()) + 1024 {
            self.by_sparse_number.insert(number, reg);
            return reg;
        }
        if index >= self.by_number.len() {
            self.by_number.resize(index + 1, PackedOption::default());
        }
        self.by_number[index] = reg.into();
        reg
    }

    /// Records an entry of `registers:`. Half of llc's entries are for registers long deleted, so
    /// one becomes a register only when the body mentions it.
    #[inline]
    pub fn declare(&mut self, number: u32, class: &'a str) -> Result<(), ClassError<'a>> {
        let is_new = self.by_number.get(number as usize).is_none_or(|slot| slot.is_none())
            && !self.by_sparse_number.contains_key(&number)
            && self.declared_class(number).is_none();
        let known = self.class_named(class).filter(|_| is_new);
        if number as usize == self.declared.len() {
            self.declared.push(known);
        } else if let Some(known) = known {
            self.declared_sparsely.insert(number, known);
        }
        if known.is_some() {
            self.unused_number = self.unused_number.max(number.saturating_add(1));
            return Ok(());
        }
        let reg = self.numbered(number);
        self.set_class(reg, class)
    }

    #[inline]
    fn declared_class(&self, number: u32) -> Option<RegClass> {
        let dense = self.declared.get(number as usize).copied().flatten();
        dense.or_else(|| self.declared_sparsely.get(&number).copied())
    }

    pub fn named(&mut self, word: &'a str) -> VReg {
        *self
            .by_word
            .entry(word)
            .or_insert_with(|| self.data.push(classless(RegisterName::Word(word.into()))))
    }

    /// Records the class or bank written after a register's colon, or in `registers:`.
    #[inline]
    pub fn set_class(&mut self, reg: VReg, name: &'a str) -> Result<(), ClassError<'a>> {
        let earlier = self.data[reg].class;
        if earlier.is_some_and(|class| class.name() == name) {
            return Ok(());
        }
        let generic = match name {
            "_" => Generic::Unassigned,
            "sgpr" => Generic::In(Bank::Sgpr),
            "vgpr" => Generic::In(Bank::Vgpr),
            "agpr" => Generic::In(Bank::Agpr),
            "vcc" => Generic::Vcc,
            _ => Generic::No,
        };
        if generic != Generic::No {
            self.generic[reg] = generic;
            return Ok(());
        }
        let class = self.class_named(name).ok_or(ClassError::Unknown(name))?;
        let data = &mut self.data[reg];
        match earlier {
            Some(earlier) if (earlier.bank(), earlier.lanes()) != (class.bank(), class.lanes()) => {
                Err(ClassError::Conflict { register: data.name.clone(), earlier })
            }
            Some(_) => Ok(()),
            None => {
                (data.class, data.bank, data.lanes) = (Some(class), Some(class.bank()), class.lanes());
                Ok(())
            }
        }
    }

    fn class_named(&mut self, name: &'a str) -> Option<RegClass> {
        if let Some(class) = self.classes.get(name) {
            return Some(*class);
        }
        let class = RegClass::recognise(name)?;
        self.classes.insert(name, class);
        Some(class)
    }

    /// Records a GlobalISel type such as `s32`, `p1` or `<2 x f16>`.
    pub fn set_type(&mut self, reg: VReg, written: &str) {
        if self.data[reg].class.is_none() && self.type_bits[reg] == 0 {
            self.type_bits[reg] = type_bits(written).unwrap_or(0);
        }
    }

    pub fn has_amdgpu_class(&self) -> bool {
        !self.classes.is_empty()
            || self.generic.values().any(|generic| matches!(generic, Generic::In(_) | Generic::Vcc))
    }

    /// Sizes the registers that have no class, and says which of them cannot be counted.
    pub fn finish(
        mut self,
        wave_size: u32,
    ) -> (PrimaryMap<VReg, VRegData>, SecondaryMap<VReg, Option<Uncounted>>) {
        let mut uncounted = SecondaryMap::new();
        for (reg, data) in self.data.iter_mut().filter(|(_, data)| data.class.is_none()) {
            let bits = if self.generic[reg] == Generic::Vcc { wave_size } else { self.type_bits[reg] };
            let sized = (1..=1024).contains(&bits);
            if sized {
                data.lanes = LaneMask::dword_range(0, bits.div_ceil(32));
            }
            match self.generic[reg] {
                Generic::No => uncounted[reg] = Some(Uncounted::Classless),
                Generic::Unassigned => uncounted[reg] = Some(Uncounted::Bankless),
                _ if !sized => uncounted[reg] = Some(Uncounted::Unsized),
                Generic::In(bank) => data.bank = Some(bank),
                Generic::Vcc => data.bank = Some(Bank::Sgpr),
            }
        }
        (self.data, uncounted)
    }
}

fn classless(name: RegisterName) -> VRegData {
    VRegData { name, class: None, bank: None, lanes: LaneMask::DWORD }
}
