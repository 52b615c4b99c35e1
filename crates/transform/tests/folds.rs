//! The folds' switches and refusals, and that no fold changes a value.

mod common;

use common::{class, index, messages, read, rewrite};
use expect_test::expect;
use lanescope_ir::{Function, Inst, RegisterName};
use lanescope_target::{Bank, OpcodeFlags, PhysReg, Processor};
use lanescope_transform::{FoldOptions, NoFold, Outcome, Reason, Refusal, fold_agprs};

fn fold(text: &str, cpu: &str, options: FoldOptions) -> (String, String) {
    let (output, remarks) = rewrite(text, cpu, |edit| fold_agprs(edit, options));
    (output, messages(&remarks[0]))
}

#[track_caller]
fn declines_with(text: &str, cpu: &str, options: FoldOptions, why: Reason) {
    let (output, remarks) = rewrite(text, cpu, |edit| fold_agprs(edit, options));
    assert_eq!(output, text);
    let mut declined = remarks[0].iter().filter(|remark| remark.outcome == Outcome::Declined);
    assert!(declined.any(|remark| remark.reason.as_ref() == Some(&why)), "{remarks:#?}");
}

#[track_caller]
fn declines(text: &str, cpu: &str, why: NoFold) {
    declines_with(text, cpu, FoldOptions::default(), Reason::NoFold(why));
}

#[track_caller]
fn refuses(text: &str, cpu: &str, why: Refusal) {
    declines_with(text, cpu, FoldOptions::default(), Reason::Refusal(why));
}

const TWO_COPIES: &str = "\
bb.0:
  %zero:vgpr_32 = IMPLICIT_DEF
bb.1:
  %x:vgpr_32 = PHI %zero, %bb.0, %nx, %bb.1
  %y:vgpr_32 = PHI %zero, %bb.0, %ny, %bb.1
  %in:areg_64_align2 = REG_SEQUENCE %x, %subreg.sub0, %y, %subreg.sub1
  S_NOP 0, implicit-def %acc:areg_64_align2, implicit %in
  %all:vreg_64_align2 = COPY killed %acc
  %nx:vgpr_32 = COPY %all.sub0
  %ny:vgpr_32 = COPY %all.sub1
  S_CBRANCH_SCC1 %bb.1, implicit undef $scc
bb.2:
  S_ENDPGM 0
";

#[test]
fn a_phi_folds_through_two_copies() {
    for cpu in ["gfx908", "gfx90a"] {
        expect![[r#"
            bb.0:
              %zero:vgpr_32 = IMPLICIT_DEF
              %2:agpr_32 = COPY %zero
              %0:agpr_32 = COPY %zero
            bb.1:
              %1:agpr_32 = PHI %0, %bb.0, %acc.sub0, %bb.1
              %3:agpr_32 = PHI %2, %bb.0, %acc.sub1, %bb.1
              %y:vgpr_32 = COPY %3
              %x:vgpr_32 = COPY %1
              %in:areg_64_align2 = REG_SEQUENCE %x, %subreg.sub0, %y, %subreg.sub1
              S_NOP 0, implicit-def %acc:areg_64_align2, implicit %in
              S_CBRANCH_SCC1 %bb.1, implicit undef $scc
            bb.2:
              S_ENDPGM 0
        "#]]
        .assert_eq(&fold(TWO_COPIES, cpu, FoldOptions::default()).0);
    }
}

#[test]
fn the_two_copy_shape_can_be_turned_off() {
    let why = NoFold::TwoCopiesOff(RegisterName::Word("nx".into()));
    declines_with(
        TWO_COPIES,
        "gfx90a",
        FoldOptions { two_copies: false, ..FoldOptions::default() },
        Reason::NoFold(why),
    );
}

/// A PHI in the second block, after these definitions.
fn exit_phi(definitions: &str, phis: &str) -> String {
    format!(
        "bb.0:\n  %acc:areg_128 = IMPLICIT_DEF\n  {definitions}\nbb.1:\n  {phis}\n  S_ENDPGM 0, implicit %p\n"
    )
}

#[test]
fn copies_left_dead_go_on_request() {
    let text =
        exit_phi("%v:vgpr_32 = COPY killed %acc.sub1\n  DBG_VALUE %v, 0, 0", "%p:vgpr_32 = PHI %v, %bb.0");
    let (kept, remarks) = fold(&text, "gfx90a", FoldOptions::default());
    assert!(kept.contains("%v:vgpr_32 = COPY %acc.sub1\n"), "{kept}");
    assert!(remarks.contains("Note: Nothing reads %v after the fold"), "{remarks}");
    let (removed, _) =
        fold(&text, "gfx90a", FoldOptions { remove_dead_copies: true, ..FoldOptions::default() });
    assert!(removed.contains("IMPLICIT_DEF\n  DBG_VALUE %v:vgpr_32, 0, 0\nbb.1"), "{removed}");
}

#[test]
fn a_phi_sees_the_chain_that_llc_has_forwarded() {
    let chain = "%u:vgpr_32 = COPY %acc.sub1\n  %v:vgpr_32 = COPY %u\n  %w:vgpr_32 = COPY %v";
    let (output, _) = fold(&exit_phi(chain, "%p:vgpr_32 = PHI %w, %bb.0"), "gfx90a", FoldOptions::default());
    assert!(output.contains("%0:agpr_32 = PHI %acc.sub1, %bb.0"), "{output}");
}

#[test]
fn inputs_that_llc_breaks_are_declined() {
    let backed = "%v:vgpr_32 = COPY %acc.sub0\n  %w:vreg_64 = IMPLICIT_DEF";
    let cases = [
        (
            backed,
            "%p:vgpr_32 = PHI %v, %bb.0, undef %none:vgpr_32, %bb.1",
            NoFold::UndefinedInput("%none".into()),
        ),
        (
            "%v:vgpr_32 = COPY undef %none:agpr_32",
            "%p:vgpr_32 = PHI %v, %bb.0",
            NoFold::UndefinedAgpr { input: "%v".into(), agpr: "%none".into() },
        ),
        (backed, "%p:vgpr_32 = PHI %v, %bb.0, %w.sub1, %bb.1", NoFold::SubRegisterInput("%w.sub1".into())),
        ("%v:vreg_128 = COPY %acc", "%p:vgpr_32 = PHI %v.sub1, %bb.0", NoFold::PartOfCopy("%v.sub1".into())),
        ("", "%p:areg_64 = PHI %acc.sub0_sub1, %bb.0, %acc.sub0_sub1, %bb.1", NoFold::LaneWidth),
        (
            "",
            "%t:areg_128 = PHI %acc, %bb.0\n  %p:agpr_32 = PHI %t.sub1, %bb.0, %t.sub1, %bb.1",
            NoFold::LaneAmongPhis,
        ),
    ];
    for (definitions, phis, why) in cases {
        declines(&exit_phi(definitions, phis), "gfx908", why);
    }
}

#[test]
fn a_physical_agpr_is_read_late_only_while_it_holds_the_value() {
    let text = |between| {
        format!(
            "bb.0:\n  %a:vgpr_32 = COPY $agpr0\n  %b:vgpr_32 = COPY $agpr1\n  {between}\n  \
             %s:vreg_64_align2 = REG_SEQUENCE %a, %subreg.sub0, %b, %subreg.sub1\n  \
             DS_WRITE_B64_gfx9 $vgpr0, %s, 0, 0, implicit $exec\n"
        )
    };
    let (output, _) = fold(&text("S_NOP 0"), "gfx90a", FoldOptions::default());
    assert!(output.contains("%0:areg_64_align2 = REG_SEQUENCE $agpr0, %subreg.sub0, $agpr1"), "{output}");
    declines(
        &text("$agpr1 = IMPLICIT_DEF"),
        "gfx90a",
        NoFold::AgprOverwritten { agpr: PhysReg::named("agpr1").unwrap(), part: "%b".into() },
    );
}

#[test]
fn a_cycle_of_copies_ends() {
    let text = "bb.0:\n  %a:agpr_32 = IMPLICIT_DEF\n  %x:vgpr_32 = COPY %y\n  %y:vgpr_32 = COPY %x\n  \
                %s:vreg_64 = REG_SEQUENCE %x, %subreg.sub0, %y, %subreg.sub1\n";
    declines(text, "gfx90a", NoFold::PartNotFromAgpr("%x".into()));
}

#[test]
fn an_unchanged_function_says_why() {
    refuses(TWO_COPIES, "gfx1030", Refusal::NoAgprs(Processor::named("gfx1030").unwrap()));
    refuses(TWO_COPIES, "", Refusal::NoProcessor);
    let written_twice = "bb.0:\n  %0:vgpr_32 = IMPLICIT_DEF\n  %0 = IMPLICIT_DEF\n";
    refuses(written_twice, "gfx90a", Refusal::NotSsa(RegisterName::Number(0)));
    let either_bank = exit_phi("%v:av_32 = COPY %acc.sub0", "%p:av_32 = PHI %v, %bb.0");
    declines(&either_bank, "gfx942", NoFold::EitherBank { class: "av_32" });
}

/// Writes a loop of copies, tuples, loads and PHIs in both banks.
struct Generator {
    random: fastrand::Rng,
    /// Each register's bank and size.
    registers: Vec<(char, usize)>,
}

impl Generator {
    fn define(&mut self, bank: char, size: usize) -> String {
        self.registers.push((bank, size));
        format!("%{}:{}", self.registers.len() - 1, class(bank, size))
    }

    /// A recent register, or an aligned part of one.
    fn operand(&mut self, size: usize, whole_vgpr: bool) -> String {
        let fits =
            |&(bank, own): &(char, usize)| if whole_vgpr { (bank, own) == ('v', size) } else { own >= size };
        let fitting: Vec<usize> =
            (0..self.registers.len()).rev().filter(|reg| fits(&self.registers[*reg])).collect();
        let reg = fitting[self.random.usize(..fitting.len().min(3))];
        match self.registers[reg].1 / size {
            1 => format!("%{reg}"),
            parts => format!("%{reg}.{}", index(size * self.random.usize(..parts), size)),
        }
    }

    fn instruction(&mut self) -> String {
        let (size, bank) = (1 << self.random.usize(..3), if self.random.u8(..4) == 0 { 'a' } else { 'v' });
        let (any, low, high) = (self.operand(size, false), self.operand(1, false), self.operand(1, false));
        match self.random.u8(..12) {
            0..5 => format!("{} = COPY {any}", self.define(bank, size)),
            5 | 6 => format!("S_NOP 0, implicit-def {}, implicit {any}", self.define('a', size)),
            7 | 8 => {
                format!("{} = REG_SEQUENCE {low}, %subreg.sub0, {high}, %subreg.sub1", self.define(bank, 2))
            }
            9 => format!("{} = GLOBAL_LOAD_DWORD %1, 0, 0, implicit $exec", self.define('v', 1)),
            _ => format!("GLOBAL_STORE_DWORDX2 %1, {}, 0, 0, implicit $exec", self.operand(2, true)),
        }
    }

    fn code(&mut self) -> String {
        (0..self.random.usize(..10)).map(|_| format!("  {}\n", self.instruction())).collect()
    }

    /// Each PHI's size, and its text up to the end of its first input.
    fn phis(&mut self, from: usize) -> Vec<(usize, String)> {
        let sizes: Vec<usize> = (0..self.random.usize(1..5)).map(|_| 1 << self.random.usize(..3)).collect();
        let inputs: Vec<String> = sizes.iter().map(|size| self.operand(*size, true)).collect();
        let phi = |(size, input)| (size, format!("  {} = PHI {input}, %bb.{from}", self.define('v', size)));
        sizes.into_iter().zip(inputs).map(phi).collect()
    }

    fn function(&mut self) -> String {
        let starts = [('v', 1), ('v', 2), ('v', 4), ('a', 4)];
        let mut text = "bb.0:\n".to_owned();
        text.extend(starts.map(|(bank, size)| format!("  {} = IMPLICIT_DEF\n", self.define(bank, size))));
        text += &(self.code() + "bb.1:\n");
        let (phis, body) = (self.phis(0), self.code());
        text.extend(
            phis.into_iter().map(|(size, phi)| format!("{phi}, {}, %bb.1\n", self.operand(size, true))),
        );
        text += &(body + "  S_CBRANCH_SCC1 %bb.1, implicit undef $scc\nbb.2:\n");
        text.extend(self.phis(1).into_iter().map(|(_, phi)| phi + "\n"));
        text += &(self.code() + "  S_ENDPGM 0");
        let unread =
            (0..self.registers.len()).filter(|reg| !text.contains(&format!(" %{reg},")) && reg % 3 > 0);
        let readers: String = unread.map(|reg| format!(", implicit %{reg}")).collect();
        text + &readers + "\n"
    }
}

/// What llc's verifier would demand, beyond the values that the checker follows.
fn assert_well_formed(function: &Function) {
    for block in function.blocks.values() {
        let is_phi = |inst: &Inst| function.is(*inst, OpcodeFlags::PHI);
        for inst in block.insts.iter().skip_while(|inst| is_phi(inst)) {
            assert!(!is_phi(inst), "a PHI follows other code");
            if function.is(*inst, OpcodeFlags::GLOBAL) {
                let address = function.operands(*inst).iter().find(|operand| !operand.is_def()).unwrap();
                assert_eq!(function.bank(address), Some(Bank::Vgpr));
            }
        }
    }
}

#[test]
fn a_fold_keeps_every_value() {
    let mut remarks = String::new();
    for seed in 0..600 {
        let text = Generator { random: fastrand::Rng::with_seed(seed), registers: Vec::new() }.function();
        let cpu = if seed % 2 == 0 { "gfx908" } else { "gfx90a" };
        let options = FoldOptions { two_copies: seed % 5 > 0, remove_dead_copies: seed % 3 == 0 };
        let (output, own) = fold(&text, cpu, options);
        assert_well_formed(&read(&output, cpu).functions[0]);
        remarks += &own;
    }
    for fold in [
        "past one copy",
        "past two copies",
        "llc forwards",
        "every part comes",
        "only copied",
        "one VGPR for all",
    ] {
        assert!(remarks.contains(fold), "no case reached: {fold}");
    }
}
