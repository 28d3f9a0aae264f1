// Replaces a select with its outcome wherever a branch on the same condition has decided it.
//
// LLVM 7 turns an iterator's `if i < end { i += 1 }` into `i += i < end`, and then cannot count the loop's trips.

#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Pass.h"

using namespace llvm;
using namespace llvm::PatternMatch;

// The condition of a select, or of the arithmetic on an extended condition that InstCombine makes of one.
static Value *conditionOf(Instruction &I) {
  Value *Condition;
  if (match(&I, m_Select(m_Value(Condition), m_Value(), m_Value())))
    return Condition;
  if (I.getOpcode() == Instruction::Add || I.getOpcode() == Instruction::Sub)
    for (Value *Operand : I.operands())
      if (match(Operand, m_ZExtOrSExt(m_Value(Condition))) && Condition->getType()->isIntegerTy(1))
        return Condition;
  return nullptr;
}

static Value *outcome(Instruction &I, Value *Condition, bool Holds) {
  if (auto *Select = dyn_cast<SelectInst>(&I))
    return Holds ? Select->getTrueValue() : Select->getFalseValue();
  Instruction *Copy = I.clone();
  Constant *Known = ConstantInt::get(Condition->getType(), Holds);
  for (Use &Operand : Copy->operands())
    if (match(Operand.get(), m_ZExtOrSExt(m_Specific(Condition))))
      Operand = ConstantExpr::getCast(cast<Operator>(Operand)->getOpcode(), Known, I.getType());
  Copy->insertAfter(&I);
  return Copy;
}

namespace {
struct DecidedSelects : FunctionPass {
  static char ID;
  DecidedSelects() : FunctionPass(ID) {}

  void getAnalysisUsage(AnalysisUsage &Usage) const override { Usage.setPreservesCFG(); }

  bool runOnFunction(Function &F) override {
    DominatorTree Tree(F);
    bool Changed = false;
    for (Instruction &I : instructions(F)) {
      Value *Condition = conditionOf(I);
      // In a loop, the branch must have tested the same trip's condition: so it must come after the select.
      if (Condition && isa<Instruction>(Condition) && Tree.isReachableFromEntry(I.getParent()))
        for (User *Reader : SmallVector<User *, 4>(Condition->users()))
          if (auto *Branch = dyn_cast<BranchInst>(Reader))
            if (Tree.dominates(&I, Branch))
              for (bool Holds : {true, false})
                Changed |= decide(I, *Branch, Holds, Tree);
    }
    return Changed;
  }

  static bool decide(Instruction &I, BranchInst &Branch, bool Holds, DominatorTree &Tree) {
    BasicBlockEdge Edge(Branch.getParent(), Branch.getSuccessor(Holds ? 0 : 1));
    if (!Edge.isSingleEdge())
      return false;
    Value *Outcome = nullptr;
    for (auto Next = I.use_begin(); Next != I.use_end();) {
      Use &Read = *Next++;
      if (Tree.dominates(Edge, Read))
        Read = Outcome = Outcome ? Outcome : outcome(I, Branch.getCondition(), Holds);
    }
    return Outcome;
  }
};
char DecidedSelects::ID;
} // namespace

Pass *createDecidedSelectsPass() { return new DecidedSelects; }
