// Rewrites what libnvvm rejects or gets wrong. It runs last, as LLVM's optimiser makes such code too.

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;

static Value *callOn64Bits(IRBuilder<> &B, Intrinsic::ID Id, Value *Limb) {
  Function *F = Intrinsic::getDeclaration(B.GetInsertBlock()->getModule(), Id, B.getInt64Ty());
  return F->arg_size() == 1 ? B.CreateCall(F, Limb) : B.CreateCall(F, {Limb, B.getFalse()});
}

// The 64-bit parts of an integer, lowest first.
static SmallVector<Value *, 2> limbs(IRBuilder<> &B, Value *Whole) {
  SmallVector<Value *, 2> Limbs;
  for (unsigned Bit = 0; Bit < Whole->getType()->getIntegerBitWidth(); Bit += 64)
    Limbs.push_back(B.CreateZExtOrTrunc(B.CreateLShr(Whole, Bit), B.getInt64Ty()));
  return Limbs;
}

static Value *countBits(IRBuilder<> &B, Intrinsic::ID Id, Value *Whole) {
  uint64_t Width = Whole->getType()->getIntegerBitWidth();
  auto Limbs = limbs(B, Whole);
  Value *Count = B.getInt64(Id == Intrinsic::ctpop ? 0 : Width);
  for (size_t Step = 0; Step < Limbs.size(); Step++) {
    // Of the limbs that are not zero, the last one visited decides.
    size_t Index = Id == Intrinsic::cttz ? Limbs.size() - 1 - Step : Step;
    Value *InLimb = callOn64Bits(B, Id, Limbs[Index]);
    if (Id == Intrinsic::ctpop) {
      Count = B.CreateAdd(Count, InLimb);
      continue;
    }
    Value *Before = B.getInt64(Id == Intrinsic::cttz ? 64 * Index : Width - 64 * (Index + 1));
    Value *IsZero = B.CreateIsNull(Limbs[Index]);
    Count = B.CreateSelect(IsZero, Count, B.CreateAdd(Before, InLimb));
  }
  return B.CreateZExtOrTrunc(Count, Whole->getType());
}

static Value *reverseOrder(IRBuilder<> &B, Intrinsic::ID Id, Value *Whole) {
  unsigned Width = Whole->getType()->getIntegerBitWidth(), Padded = alignTo(Width, 64);
  Value *Result = nullptr;
  for (Value *Limb : limbs(B, Whole)) {
    Value *Reversed = B.CreateZExt(callOn64Bits(B, Id, Limb), B.getIntNTy(Padded));
    Result = Result ? B.CreateOr(B.CreateShl(Result, 64), Reversed) : Reversed;
  }
  return B.CreateTrunc(B.CreateLShr(Result, Padded - Width), Whole->getType());
}

// An operation on both operands of `I`, extended to `Width` bits.
static Value *widened(IRBuilder<> &B, Instruction &I, unsigned Opcode, bool Signed, unsigned Width) {
  Value *Left = B.CreateIntCast(I.getOperand(0), B.getIntNTy(Width), Signed);
  Value *Right = B.CreateIntCast(I.getOperand(1), B.getIntNTy(Width), Signed);
  return B.CreateBinOp(Instruction::BinaryOps(Opcode), Left, Right);
}

static Value *withOverflow(IRBuilder<> &B, Instruction &I, unsigned Opcode, bool Signed) {
  Type *Narrow = I.getOperand(0)->getType();
  Value *Exact = widened(B, I, Opcode, Signed, PowerOf2Ceil(2 * Narrow->getIntegerBitWidth()));
  Value *Result = B.CreateTrunc(Exact, Narrow);
  Value *Overflowed = B.CreateICmpNE(B.CreateIntCast(Result, Exact->getType(), Signed), Exact);
  return B.CreateInsertValue(B.CreateInsertValue(UndefValue::get(I.getType()), Result, 0), Overflowed, 1);
}

static Value *integerIntrinsic(IRBuilder<> &B, IntrinsicInst &I, unsigned Width) {
  if (Width == 16 || Width == 32 || Width == 64)
    return nullptr;
  switch (Intrinsic::ID Id = I.getIntrinsicID()) {
  case Intrinsic::ctpop:
  case Intrinsic::ctlz:
  case Intrinsic::cttz: return Width == 8 ? nullptr : countBits(B, Id, I.getOperand(0));
  case Intrinsic::bswap:
  case Intrinsic::bitreverse: return reverseOrder(B, Id, I.getOperand(0));
  case Intrinsic::sadd_with_overflow: return withOverflow(B, I, Instruction::Add, true);
  case Intrinsic::uadd_with_overflow: return withOverflow(B, I, Instruction::Add, false);
  case Intrinsic::ssub_with_overflow: return withOverflow(B, I, Instruction::Sub, true);
  case Intrinsic::usub_with_overflow: return withOverflow(B, I, Instruction::Sub, false);
  case Intrinsic::smul_with_overflow: return withOverflow(B, I, Instruction::Mul, true);
  case Intrinsic::umul_with_overflow: return withOverflow(B, I, Instruction::Mul, false);
  default: return nullptr;
  }
}

static Value *floatRemainder(IRBuilder<> &B, Value *Left, Value *Right) {
  Type *Ty = Left->getType();
  if (Ty->isVectorTy()) {
    Value *Result = UndefValue::get(Ty);
    for (uint64_t Lane = 0; Lane < Ty->getVectorNumElements(); Lane++) {
      Value *LeftLane = B.CreateExtractElement(Left, Lane), *RightLane = B.CreateExtractElement(Right, Lane);
      Result = B.CreateInsertElement(Result, floatRemainder(B, LeftLane, RightLane), Lane);
    }
    return Result;
  }
  Module *M = B.GetInsertBlock()->getModule();
  return B.CreateCall(M->getOrInsertFunction(Ty->isFloatTy() ? "__nv_fmodf" : "__nv_fmod", Ty, Ty, Ty), {Left, Right});
}

// The same value, put together from its halves in a way that loop analysis cannot follow.
static Value *disguised(IRBuilder<> &B, Value *Whole) {
  Type *Wide = B.getInt128Ty();
  Value *Halves = B.CreateBitCast(B.CreateZExt(Whole, Wide), VectorType::get(B.getInt64Ty(), 2));
  Value *Low = B.CreateZExt(B.CreateExtractElement(Halves, uint64_t(0)), Wide);
  Value *High = B.CreateZExt(B.CreateExtractElement(Halves, 1), Wide);
  return B.CreateTrunc(B.CreateOr(B.CreateShl(High, 64), Low), Whole->getType());
}

// From a loop's wide test libnvvm would make a trip count, with a division that it cannot compile.
static void disguiseWideTest(Instruction &I) {
  if (!isa<ICmpInst>(I) && !isa<SwitchInst>(I))
    return;
  IRBuilder<> B(&I);
  for (Use &Operand : I.operands()) {
    auto *Ty = dyn_cast<IntegerType>(Operand->getType());
    if (Ty && Ty->getBitWidth() > 64 && Ty->getBitWidth() <= 128 && !isa<Constant>(Operand))
      Operand = disguised(B, Operand);
  }
}

// What should stand in place of `I`, if anything.
static Value *replacement(Instruction &I) {
  IRBuilder<> B(&I);
  if (I.getOpcode() == Instruction::FRem)
    return floatRemainder(B, I.getOperand(0), I.getOperand(1));
  if (I.getNumOperands() == 0 || !I.getOperand(0)->getType()->isIntegerTy())
    return nullptr;
  unsigned Opcode = I.getOpcode(), Width = I.getOperand(0)->getType()->getIntegerBitWidth();
  if (auto *Call = dyn_cast<IntrinsicInst>(&I))
    return integerIntrinsic(B, *Call, Width);
  bool Signed = Opcode == Instruction::SDiv || Opcode == Instruction::SRem;
  bool Divides = Signed || Opcode == Instruction::UDiv || Opcode == Instruction::URem;
  if (Divides && Width > 64 && Width < 128)
    return B.CreateTrunc(widened(B, I, Opcode, Signed, 128), I.getType());
  return nullptr;
}

extern "C" void LLVMRustLegalize(LLVMModuleRef Ref) {
  Module &M = *unwrap(Ref);
  for (Function &F : M)
    for (auto Next = inst_begin(F); Next != inst_end(F);) {
      Instruction &I = *Next++;
      if (Value *New = replacement(I)) {
        I.replaceAllUsesWith(New);
        I.eraseFromParent();
      }
    }
  for (Function &F : M)
    for (Instruction &I : instructions(F))
      disguiseWideTest(I);
  for (auto Next = M.begin(); Next != M.end();) {
    Function &F = *Next++;
    if (F.isIntrinsic() && F.use_empty())
      F.eraseFromParent();
  }
}

// Turns each test of an address's memory into inline PTX, and says whether there was any.
extern "C" bool LLVMRustHideSpaceTests(LLVMModuleRef Ref) {
  bool Changed = false;
  for (Function &F : *unwrap(Ref)) {
    StringRef Name = F.getName();
    if (!Name.consume_front("llvm.nvvm.isspacep."))
      continue;
    std::string Text = "{ .reg .pred p; isspacep." + Name.str() + " p, $1; selp.u32 $0, 1, 0, p; }";
    for (; !F.use_empty(); Changed = true) {
      auto *Call = cast<CallInst>(F.user_back());
      IRBuilder<> B(Call);
      auto *Test = InlineAsm::get(FunctionType::get(B.getInt32Ty(), B.getInt8PtrTy(), false), Text, "=r,l", false);
      Call->replaceAllUsesWith(B.CreateIsNotNull(B.CreateCall(Test, Call->getArgOperand(0))));
      Call->eraseFromParent();
    }
  }
  return Changed;
}

// An optimiser makes an extension of a pair of shifts, too.
extern "C" bool LLVMRustExtendsSigns(LLVMModuleRef Ref) {
  auto Extends = [](Instruction &I) { return isa<SExtInst>(I) || I.getOpcode() == Instruction::AShr; };
  return any_of(*unwrap(Ref), [&](Function &F) { return any_of(instructions(F), Extends); });
}
