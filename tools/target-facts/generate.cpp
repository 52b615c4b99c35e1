// Prints one table of AMDGPU facts from libLLVM: `generate classes|subregisters|opcodes`.
// crates/target/data/README.md describes the columns.

#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetRegisterInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"

#include <map>
#include <string>
#include <vector>

using namespace llvm;

namespace {

// The back end's own flag words are not in any installed header, so their layout is restated.
constexpr unsigned ClassHoldsVgprs = 1 << 2, ClassHoldsAgprs = 1 << 3, ClassHoldsSgprs = 1 << 4;
constexpr unsigned ClassAlignmentBits = 3;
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
      {Desc.isRematerializable(), "REMATERIALIZABLE"}};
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
  for (const auto &[Name, Row] : Rows) outs() << Name << '\t' << Row << '\n';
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
  else {
    errs() << "usage: generate classes|subregisters|opcodes\n";
    return 2;
  }
}
