// Keeps calls that may never return. LLVM 7 and libnvvm drop a call that has no other effect.

#include "llvm/ADT/SCCIterator.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/CallGraph.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;

static bool hasLoop(const Function &F) {
  SmallVector<std::pair<const BasicBlock *, const BasicBlock *>, 8> BackEdges;
  FindFunctionBackedges(F, BackEdges);
  return !BackEdges.empty();
}

// The optimiser may find that the pointer leads back to the caller.
static bool callsThroughPointer(Function &F) {
  return any_of(instructions(F), [](Instruction &I) { return isa<CallInst>(I) && CallSite(&I).isIndirectCall(); });
}

// Gives each function that loops or recurses an effect, which becomes no instruction.
extern "C" void LLVMRustMarkEndless(LLVMModuleRef Ref) {
  Module &M = *unwrap(Ref);
  CallGraph Graph(M);
  for (auto Group = scc_begin(&Graph); !Group.isAtEnd(); ++Group)
    for (CallGraphNode *Node : *Group) {
      Function *F = Node->getFunction();
      if (!F || F->isDeclaration() || !(Group.hasLoop() || hasLoop(*F) || callsThroughPointer(*F)))
        continue;
      auto Start = find_if(F->getEntryBlock(), [](Instruction &I) { return !isa<AllocaInst>(I); });
      IRBuilder<>(&*Start).CreateCall(Intrinsic::getDeclaration(&M, Intrinsic::sideeffect));
    }
}

// Inlining spreads the marks to functions that have no need of them.
extern "C" void LLVMRustUnmarkEndless(LLVMModuleRef Ref) {
  if (Function *Mark = unwrap(Ref)->getFunction(Intrinsic::getName(Intrinsic::sideeffect))) {
    while (!Mark->use_empty())
      cast<Instruction>(Mark->user_back())->eraseFromParent();
    Mark->eraseFromParent();
  }
}
