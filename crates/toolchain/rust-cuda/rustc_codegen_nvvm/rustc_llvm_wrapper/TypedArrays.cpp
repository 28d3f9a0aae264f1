// Gives each local array the type that it is indexed with. rustc allocates bytes, and libnvvm
// unrolls a loop to keep an array in registers only if it sees the array's own type indexed.

#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Pass.h"

using namespace llvm;

// The type of the elements that a variable index steps over, from this address or one at a fixed distance.
static Type *indexedType(Value &Address) {
  for (User *Reader : Address.users()) {
    auto *Offset = dyn_cast<GetElementPtrInst>(Reader);
    if (Offset && !isa<Constant>(Offset->getOperand(1)))
      return Offset->getSourceElementType();
    if (isa<BitCastInst>(Reader) || (Offset && Offset->hasAllConstantIndices()))
      if (Type *Element = indexedType(*Reader))
        return Element;
  }
  return nullptr;
}

static bool retype(AllocaInst &Bytes) {
  auto *Old = dyn_cast<ArrayType>(Bytes.getAllocatedType());
  if (!Old || !Old->getElementType()->isIntegerTy(8) || Bytes.isArrayAllocation())
    return false;
  Type *Element = indexedType(Bytes);
  uint64_t Size = Element ? Bytes.getModule()->getDataLayout().getTypeAllocSize(Element) : 0;
  if (Size < 2 || Old->getNumElements() % Size != 0)
    return false;
  Type *New = ArrayType::get(Element, Old->getNumElements() / Size);
  auto *Array = new AllocaInst(New, 0, nullptr, Bytes.getAlignment(), "", &Bytes);
  Bytes.replaceAllUsesWith(new BitCastInst(Array, Bytes.getType(), "", &Bytes));
  return true;
}

namespace {
struct TypedArrays : FunctionPass {
  static char ID;
  TypedArrays() : FunctionPass(ID) {}

  void getAnalysisUsage(AnalysisUsage &Usage) const override { Usage.setPreservesCFG(); }

  bool runOnFunction(Function &F) override {
    bool Changed = false;
    for (Instruction &I : F.getEntryBlock())
      if (auto *Bytes = dyn_cast<AllocaInst>(&I))
        Changed |= retype(*Bytes);
    return Changed;
  }
};
char TypedArrays::ID;
} // namespace

Pass *createTypedArraysPass() { return new TypedArrays; }
