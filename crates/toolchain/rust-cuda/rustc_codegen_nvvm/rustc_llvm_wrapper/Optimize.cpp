// LLVM 7's own optimiser, which runs on each codegen unit before libnvvm sees any of them.

#include "llvm-c/Core.h"
#include "llvm-c/Target.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/TargetRegistry.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/IPO.h"
#include "llvm/Transforms/IPO/AlwaysInliner.h"
#include "llvm/Transforms/IPO/PassManagerBuilder.h"
#include "llvm/Transforms/Scalar.h"

using namespace llvm;

// As clang's at -O3.
static const unsigned InlineThreshold = 275;

extern "C" void LLVMRustOptimize(LLVMModuleRef Ref, unsigned Level, bool NoBuiltins) {
  Module &M = *unwrap(Ref);
  std::string Error;
  std::unique_ptr<TargetMachine> Machine(
      TargetRegistry::lookupTarget(M.getTargetTriple(), Error)
          ->createTargetMachine(M.getTargetTriple(), "", "", TargetOptions(), None));

  // Its vectorisers stay off: libnvvm makes its own vectors, of loads and stores, and loses the sign of small lanes.
  PassManagerBuilder Builder;
  Builder.OptLevel = Level;
  Builder.LoopVectorize = Builder.SLPVectorize = false;
  Builder.Inliner = Level > 1 ? createFunctionInliningPass(InlineThreshold) : createAlwaysInlinerLegacyPass();
  Builder.LibraryInfo = new TargetLibraryInfoImpl(Triple(M.getTargetTriple()));
  // Unrolling has made the indices of some local arrays constant.
  Builder.addExtension(PassManagerBuilder::EP_LoopOptimizerEnd,
                       [](const PassManagerBuilder &, legacy::PassManagerBase &Passes) { Passes.add(createSROAPass()); });
  if (NoBuiltins)
    Builder.LibraryInfo->disableAllFunctions();

  legacy::FunctionPassManager FunctionPasses(&M);
  legacy::PassManager ModulePasses;
  FunctionPasses.add(createTargetTransformInfoWrapperPass(Machine->getTargetIRAnalysis()));
  ModulePasses.add(createTargetTransformInfoWrapperPass(Machine->getTargetIRAnalysis()));
  Builder.populateFunctionPassManager(FunctionPasses);
  Builder.populateModulePassManager(ModulePasses);

  FunctionPasses.doInitialization();
  for (Function &F : M)
    if (!F.isDeclaration())
      FunctionPasses.run(F);
  FunctionPasses.doFinalization();
  ModulePasses.run(M);
}
