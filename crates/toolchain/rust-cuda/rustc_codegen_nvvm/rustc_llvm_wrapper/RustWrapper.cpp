// Copyright 2013 The Rust Project Developers. Licensed under the Apache License, Version 2.0, or the MIT license.

// What LLVM 7's C interface lacks. Rust's strings come with a length, and no NUL.

#include "llvm-c/Core.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/Module.h"

using namespace llvm;

extern "C" LLVMValueRef LLVMRustGetNamedValue(LLVMModuleRef M, const char *Name, size_t NameLen) {
  return wrap(unwrap(M)->getNamedValue(StringRef(Name, NameLen)));
}

extern "C" LLVMValueRef LLVMRustGetOrInsertFunction(LLVMModuleRef M, const char *Name, size_t NameLen, LLVMTypeRef Ty) {
  return wrap(unwrap(M)->getOrInsertFunction(StringRef(Name, NameLen), unwrap<FunctionType>(Ty)));
}

// Unlike `Module::getOrInsertGlobal`, this gives the variable itself even if it has another type.
extern "C" LLVMValueRef LLVMRustGetOrInsertGlobal(LLVMModuleRef M, const char *Name, size_t NameLen, LLVMTypeRef Ty,
                                                  unsigned AddressSpace) {
  StringRef NameRef(Name, NameLen);
  GlobalVariable *GV = unwrap(M)->getGlobalVariable(NameRef, true);
  if (!GV)
    GV = new GlobalVariable(*unwrap(M), unwrap(Ty), false, GlobalValue::ExternalLinkage, nullptr, NameRef, nullptr,
                            GlobalValue::NotThreadLocal, AddressSpace);
  return wrap(GV);
}

extern "C" void LLVMRustAddAlignmentAttr(LLVMValueRef Fn, unsigned Index, uint32_t Bytes) {
  unwrap<Function>(Fn)->addAttributes(Index, AttrBuilder().addAlignmentAttr(Bytes));
}

extern "C" LLVMTypeRef LLVMRustArrayType(LLVMTypeRef ElementTy, uint64_t ElementCount) {
  return wrap(ArrayType::get(unwrap(ElementTy), ElementCount));
}

extern "C" bool LLVMRustConstInt128Get(LLVMValueRef CV, bool Signed, uint64_t *High, uint64_t *Low) {
  const APInt &Value = unwrap<ConstantInt>(CV)->getValue();
  if (Value.getBitWidth() > 128)
    return false;
  APInt Wide = Signed ? Value.sextOrSelf(128) : Value.zextOrSelf(128);
  *Low = Wide.getLoBits(64).getZExtValue();
  *High = Wide.getHiBits(64).getZExtValue();
  return true;
}

extern "C" bool LLVMRustInlineAsmVerify(LLVMTypeRef Ty, const char *Constraints, size_t ConstraintsLen) {
  return InlineAsm::Verify(unwrap<FunctionType>(Ty), StringRef(Constraints, ConstraintsLen));
}

extern "C" void LLVMRustSetFastMath(LLVMValueRef V) {
  if (auto *I = dyn_cast<Instruction>(unwrap(V)))
    I->setFast(true);
}

// The result may be rounded differently, but NaN and infinity stay defined.
extern "C" void LLVMRustSetAlgebraicMath(LLVMValueRef V) {
  if (auto *I = dyn_cast<Instruction>(unwrap(V))) {
    I->setHasAllowReassoc(true);
    I->setHasAllowReciprocal(true);
    I->setHasNoSignedZeros(true);
  }
}

extern "C" void LLVMRustPositionBuilderAtStart(LLVMBuilderRef B, LLVMBasicBlockRef BB) {
  unwrap(B)->SetInsertPoint(unwrap(BB), unwrap(BB)->getFirstInsertionPt());
}

extern "C" LLVMValueRef LLVMRustBuildIntCast(LLVMBuilderRef B, LLVMValueRef Val, LLVMTypeRef DestTy, bool Signed) {
  return wrap(unwrap(B)->CreateIntCast(unwrap(Val), unwrap(DestTy), Signed));
}

extern "C" LLVMValueRef LLVMRustBuildMemCpy(LLVMBuilderRef B, LLVMValueRef Dst, unsigned DstAlign, LLVMValueRef Src,
                                            unsigned SrcAlign, LLVMValueRef Size, bool IsVolatile) {
  return wrap(unwrap(B)->CreateMemCpy(unwrap(Dst), DstAlign, unwrap(Src), SrcAlign, unwrap(Size), IsVolatile));
}

extern "C" LLVMValueRef LLVMRustBuildMemMove(LLVMBuilderRef B, LLVMValueRef Dst, unsigned DstAlign, LLVMValueRef Src,
                                             unsigned SrcAlign, LLVMValueRef Size, bool IsVolatile) {
  return wrap(unwrap(B)->CreateMemMove(unwrap(Dst), DstAlign, unwrap(Src), SrcAlign, unwrap(Size), IsVolatile));
}

extern "C" LLVMValueRef LLVMRustBuildMemSet(LLVMBuilderRef B, LLVMValueRef Dst, unsigned DstAlign, LLVMValueRef Val,
                                            LLVMValueRef Size, bool IsVolatile) {
  return wrap(unwrap(B)->CreateMemSet(unwrap(Dst), unwrap(Val), unwrap(Size), DstAlign, IsVolatile));
}
