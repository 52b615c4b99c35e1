// Prints one table of AMDGPU facts from libLLVM: `generate classes|subregisters|opcodes|mnemonics`.
// crates/target/data/README.md describes the columns.

#include "llvm/ADT/SetOperations.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetRegisterInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/MCInst.h"
#include "llvm/MC/MCInstPrinter.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"

#include <map>
#include <set>
#include <string>
#include <vector>

using namespace llvm;

namespace {

// The back end's own flag words are not in any installed header, so their layout is restated.
constexpr unsigned ClassHoldsVgprs = 1 << 2, ClassHoldsAgprs = 1 << 3, ClassHoldsSgprs = 1 << 4;
constexpr unsigned ClassAlignmentBits = 3;
constexpr uint64_t IsValu = 1 << 1;
const std::pair<unsigned, const char *> TargetFlagBits[] = {
    {0, "SALU"},    {1, "VALU"},     {16, "TRANSCENDENTAL"},   {17, "BUFFER"},
    {18, "TYPED_BUFFER"}, {19, "SCALAR_MEMORY"}, {20, "MIMG"}, {21, "VIMAGE"},
    {22, "VSAMPLE"}, {23, "EXPORT"}, {24, "FLAT"},             {25, "LDS"},
    {26, "SPILL"},  {51, "GLOBAL"},  {54, "MAI"},              {56, "SCRATCH"},
    {57, "ATOMIC"}, {58, "ATOMIC_RETURN"}, {59, "WMMA"},       {63, "WMMA"}};

std::string banksOf(const TargetRegisterClass &Class) {
  std::string Banks;
  if (Class.TSFlags & ClassHoldsSgprs) Banks += 's';
  if (Class.TSFlags & ClassHoldsVgprs) Banks += 'v';
  if (Class.TSFlags & ClassHoldsAgprs) Banks += 'a';
  return Banks.empty() ? "x" : Banks;
}

void printClasses(const TargetRegisterInfo &Registers) {
  std::map<std::string, const TargetRegisterClass *> ByName;
  for (const TargetRegisterClass *Class : Registers.regclasses())
    ByName[StringRef(Registers.getRegClassName(Class)).lower()] = Class;
  for (auto [Name, Class] : ByName)
    outs() << Name << '\t' << banksOf(*Class) << '\t' << Registers.getRegSizeInBits(*Class) << '\t'
           << format_hex_no_prefix(Class->getLaneMask().getAsInteger(), 1) << '\t'
           << (Class->TSFlags & ClassAlignmentBits) << '\n';
}

void printSubregisters(const TargetRegisterInfo &Registers) {
  for (unsigned Index = 1; Index < Registers.getNumSubRegIndices(); ++Index)
    outs() << Registers.getSubRegIndexName(Index) << '\t'
           << format_hex_no_prefix(Registers.getSubRegIndexLaneMask(Index).getAsInteger(), 1) << '\n';
}

std::string flagsOf(const MCInstrDesc &Desc) {
  const std::pair<bool, const char *> Generic[] = {
      {Desc.mayLoad(), "LOADS"},
      {Desc.mayStore(), "STORES"},
      {Desc.hasUnmodeledSideEffects(), "SIDE_EFFECTS"},
      {Desc.mayRaiseFPException(), "FP_EXCEPTION"},
      {Desc.isCall(), "CALL"},
      {Desc.isReturn(), "RETURN"},
      {Desc.isBranch(), "BRANCH"},
      {Desc.isBarrier(), "BARRIER"},
      {Desc.isTerminator(), "TERMINATOR"},
      {Desc.isMetaInstruction(), "META"},
      {Desc.isMoveImmediate(), "MOVE_IMMEDIATE"},
      {Desc.isRematerializable(), "REMATERIALIZABLE"},
      {Desc.isConvergent(), "CONVERGENT"}};
  std::vector<StringRef> Names;
  for (auto [Holds, Name] : Generic)
    if (Holds) Names.push_back(Name);
  for (auto [Bit, Name] : TargetFlagBits)
    if (Desc.TSFlags >> Bit & 1) Names.push_back(Name);
  return join(Names, ",");
}

std::string operandsOf(const MCInstrDesc &Desc, const TargetInstrInfo &Instructions) {
  std::vector<std::string> Operands;
  for (unsigned Index = 0; Index < Desc.getNumOperands(); ++Index) {
    const TargetRegisterClass *Class = Instructions.getRegClass(Desc, Index);
    std::string Operand = Class ? banksOf(*Class) : "_";
    if (int Tied = Desc.getOperandConstraint(Index, MCOI::TIED_TO); Tied >= 0)
      Operand += "=" + std::to_string(Tied);
    Operands.push_back(Operand);
  }
  return join(Operands, ",");
}

void printOpcodes(const TargetInstrInfo &Instructions) {
  // MIR holds pseudo opcodes, not their per-generation encodings. Image opcodes have no pseudo
  // form and thousands of widths, so each gets one row under its name without the widths.
  const Regex Encoded("_(si|ci|vi|gfx[0-9]+[a-z]?)(_|$)"),
      ImageWidths("(_V[0-9]+)+.*$");
  std::map<std::string, std::string> Rows;
  for (unsigned Opcode = 0; Opcode < Instructions.getNumOpcodes(); ++Opcode) {
    const MCInstrDesc &Desc = Instructions.get(Opcode);
    StringRef Name = Instructions.getName(Opcode);
    bool IsImage = Name.starts_with("IMAGE_");
    if (IsImage || Desc.isPseudo() || !Encoded.match(Name))
      Rows.try_emplace(IsImage ? ImageWidths.sub("", Name) : Name.str(),
                       std::to_string(Desc.getNumDefs()) + '\t' + operandsOf(Desc, Instructions) +
                           '\t' + flagsOf(Desc));
  }
  // A VOPD pair exists only as an encoding. Its sources vary, so its row lists just the results.
  Rows["V_DUAL"] = "2\tv,v\tFP_EXCEPTION,VALU";
  for (const auto &[Name, Row] : Rows) outs() << Name << '\t' << Row << '\n';
}

// What all the encodings of one mnemonic have in common.
struct Mnemonic {
  std::set<unsigned> ResultCounts, Tied;
  std::set<std::string> Flags, Implicit;

  std::string row() const {
    std::string Row = std::to_string(*ResultCounts.rbegin()) + (ResultCounts.size() > 1 ? "?\t" : "\t");
    for (unsigned Result : Tied) Row += std::to_string(Result);
    return Row + '\t' + join(Implicit, ",") + '\t' + join(Flags, ",");
  }
};

std::set<std::string> implicitOf(const MCInstrDesc &Desc, const TargetRegisterInfo &Registers) {
  std::set<std::string> Names;
  auto Add = [&](ArrayRef<MCPhysReg> List, const char *Sign) {
    for (MCPhysReg Register : List) {
      std::string Name = StringRef(Registers.getName(Register)).lower();
      if (Name == "vcc" || Name == "exec" || Name == "m0" || Name == "scc") Names.insert(Sign + Name);
    }
  };
  Add(Desc.implicit_uses(), "");
  Add(Desc.implicit_defs(), "=");
  return Names;
}

void addTies(Mnemonic &Facts, const MCInstrDesc &Desc) {
  for (unsigned Index = 0; Index < Desc.getNumOperands(); ++Index)
    if (int Result = Desc.getOperandConstraint(Index, MCOI::TIED_TO); Result >= 0) Facts.Tied.insert(Result);
}

void addEncoding(Mnemonic &Facts, const MCInstrDesc &Desc, const TargetRegisterInfo &Registers) {
  // Encodings do not inherit these from their pseudo opcodes.
  const std::set<StringRef> Unreliable = {"SIDE_EFFECTS", "FP_EXCEPTION", "REMATERIALIZABLE"};
  std::set<std::string> Implicit = implicitOf(Desc, Registers);
  // The short VALU encodings print their VCC result as an operand.
  bool PrintsVcc = (Desc.TSFlags & IsValu) && Implicit.erase("=vcc");
  unsigned Results = Desc.getNumDefs() + PrintsVcc;
  if (Facts.ResultCounts.empty()) Facts.Implicit = Implicit;
  set_intersect(Facts.Implicit, Implicit);
  // The flags are those of the forms with most results, not of a load that goes straight to LDS.
  if (!Facts.ResultCounts.empty() && Results > *Facts.ResultCounts.rbegin()) Facts.Flags.clear();
  Facts.ResultCounts.insert(Results);
  addTies(Facts, Desc);
  std::string Flags = Results == *Facts.ResultCounts.rbegin() ? flagsOf(Desc) : "";
  for (StringRef Flag : split(Flags, ','))
    // A modifier, not the mnemonic, says whether an atomic returns.
    if (!Flag.empty() && !Unreliable.count(Flag)) Facts.Flags.insert(Flag == "ATOMIC_RETURN" ? "ATOMIC" : Flag.str());
}

// Prints each distinct row once, followed by the mnemonics that share it.
void printMnemonics(const TargetSubtargetInfo &Subtarget, MCInstPrinter &Printer) {
  // The importer reads DPP and SDWA modifiers, and each half of a VOPD pair, for itself.
  const Regex Suffix("(_e32|_e64)$"), Skipped("_(dpp|sdwa|pad_s_nop)|^V_DUAL");
  const TargetInstrInfo &Instructions = *Subtarget.getInstrInfo();
  std::map<std::string, Mnemonic> Mnemonics;
  for (unsigned Opcode = 0; Opcode < Instructions.getNumOpcodes(); ++Opcode) {
    const MCInstrDesc &Desc = Instructions.get(Opcode);
    MCInst Probe;
    Probe.setOpcode(Opcode);
    const char *Start = Desc.isPseudo() ? nullptr : Printer.getMnemonic(Probe).first;
    StringRef Name = StringRef(Start ? Start : "").take_while([](char C) { return isAlnum(C) || C == '_'; });
    if (!Name.empty() && isLower(Name[0]) && !Skipped.match(Instructions.getName(Opcode)))
      addEncoding(Mnemonics[Suffix.sub("", Name)], Desc, *Subtarget.getRegisterInfo());
  }
  // Some encodings leave a tie to the pseudo opcode of the same name.
  for (unsigned Opcode = 0; Opcode < Instructions.getNumOpcodes(); ++Opcode)
    if (auto Found = Mnemonics.find(Suffix.sub("", Instructions.getName(Opcode).lower())); Found != Mnemonics.end())
      addTies(Found->second, Instructions.get(Opcode));
  std::map<std::string, std::vector<StringRef>> ByRow;
  for (const auto &[Name, Facts] : Mnemonics) ByRow[Facts.row()].push_back(Name);
  for (const auto &[Row, Names] : ByRow) outs() << Row << '\t' << join(Names, " ") << '\n';
}

} // namespace

int main(int Count, char **Arguments) {
  LLVMInitializeAMDGPUTargetInfo();
  LLVMInitializeAMDGPUTarget();
  LLVMInitializeAMDGPUTargetMC();
  const Triple Amdhsa("amdgcn-amd-amdhsa");
  std::string Error;
  // Operand classes depend on the processor; gfx90a is the first to take AGPRs in memory operands.
  std::unique_ptr<TargetMachine> Machine(TargetRegistry::lookupTarget(Amdhsa, Error)->createTargetMachine(
      Amdhsa, "gfx90a", "", TargetOptions(), std::nullopt));
  LLVMContext Context;
  Module Empty("facts", Context);
  Function *Probe = Function::Create(FunctionType::get(Type::getVoidTy(Context), false),
                                     GlobalValue::ExternalLinkage, "probe", Empty);
  const TargetSubtargetInfo &Subtarget = *Machine->getSubtargetImpl(*Probe);

  StringRef Table = Count == 2 ? Arguments[1] : "";
  if (Table == "classes") printClasses(*Subtarget.getRegisterInfo());
  else if (Table == "subregisters") printSubregisters(*Subtarget.getRegisterInfo());
  else if (Table == "opcodes") printOpcodes(*Subtarget.getInstrInfo());
  else if (Table == "mnemonics") {
    std::unique_ptr<MCInstPrinter> Printer(Machine->getTarget().createMCInstPrinter(
        Amdhsa, 0, *Machine->getMCAsmInfo(), *Machine->getMCInstrInfo(), *Machine->getMCRegisterInfo()));
    printMnemonics(Subtarget, *Printer);
  } else {
    errs() << "usage: generate classes|subregisters|opcodes|mnemonics\n";
    return 2;
  }
}
