// Links only what a set of kernels can reach, and reads no other function's bitcode.

#include "llvm/ADT/StringSet.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/DIBuilder.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Linker/IRMover.h"

#include <map>

using namespace llvm;

// Receives a symbol and the text of one of its notes.
typedef void (*NoteCallback)(void *State, const char *Symbol, size_t SymbolLen, const char *Text, size_t TextLen);

struct LLVMRustLibrary {
  std::vector<MemoryBufferRef> Modules;
  // For each symbol that other modules may use, the first module that defines it.
  StringMap<size_t> Definitions;
};

static std::unique_ptr<Module> loadLazily(MemoryBufferRef Bitcode, LLVMContext &Context) {
  return ExitOnError()(getLazyBitcodeModule(Bitcode, Context, /*ShouldLazyLoadMetadata=*/true));
}

static void reportNote(GlobalObject &Object, StringRef Key, NoteCallback Callback, void *State) {
  Attribute Note;
  if (auto *F = dyn_cast<Function>(&Object))
    Note = F->getFnAttribute(Key);
  else
    Note = cast<GlobalVariable>(Object).getAttribute(Key);
  if (Note.isStringAttribute()) {
    StringRef Name = Object.getName(), Text = Note.getValueAsString();
    Callback(State, Name.data(), Name.size(), Text.data(), Text.size());
  }
}

// Notes are attributes, as those can be read before a module's metadata and code are.
extern "C" void LLVMRustSetNote(LLVMValueRef V, const char *Key, const char *Text, size_t Len) {
  if (auto *F = dyn_cast<Function>(unwrap(V)))
    F->addFnAttr(Key, StringRef(Text, Len));
  else
    unwrap<GlobalVariable>(V)->addAttribute(Key, StringRef(Text, Len));
}

extern "C" LLVMRustLibrary *LLVMRustLibraryCreate() { return new LLVMRustLibrary; }

extern "C" void LLVMRustLibraryFree(LLVMRustLibrary *Library) { delete Library; }

// Adds a module, whose bytes must outlive the library, and reports its `warplab-entry` notes.
extern "C" void LLVMRustLibraryAdd(LLVMRustLibrary *Library, const char *Data, size_t Len, NoteCallback Callback,
                                   void *State) {
  LLVMContext Context;
  MemoryBufferRef Bitcode(StringRef(Data, Len), "");
  std::unique_ptr<Module> M = loadLazily(Bitcode, Context);
  for (GlobalObject &Object : M->global_objects()) {
    if (Object.isDeclarationForLinker() || Object.hasLocalLinkage())
      continue;
    if (Library->Definitions.insert({Object.getName(), Library->Modules.size()}).second)
      reportNote(Object, "warplab-entry", Callback, State);
  }
  Library->Modules.push_back(Bitcode);
}

namespace {
// Finds what some symbols reach, loading modules and functions as it meets them.
struct Reach {
  struct Part {
    std::unique_ptr<Module> Source;
    std::vector<GlobalValue *> Needed;
  };

  const LLVMRustLibrary &Library;
  LLVMContext &Context;
  // In the order of first use, which no unrelated module can change.
  std::vector<Part> Parts;
  std::map<size_t, size_t> PartOfModule;
  DenseSet<Value *> Seen;
  StringSet<> SeenSymbols;
  std::vector<Constant *> Pending;

  Reach(const LLVMRustLibrary &Library, LLVMContext &Context) : Library(Library), Context(Context) {}

  void addValue(Value *V) {
    if (auto *C = dyn_cast_or_null<Constant>(V))
      if (!isa<ConstantData>(C) && Seen.insert(C).second)
        Pending.push_back(C);
  }

  void addSymbol(StringRef Name) {
    auto Definition = Library.Definitions.find(Name);
    if (Definition == Library.Definitions.end() || !SeenSymbols.insert(Name).second)
      return;
    auto Known = PartOfModule.insert({Definition->second, Parts.size()});
    if (Known.second)
      Parts.push_back({loadLazily(Library.Modules[Definition->second], Context), {}});
    Part &Home = Parts[Known.first->second];
    Home.Needed.push_back(Home.Source->getNamedValue(Name));
    expand(Home.Needed.back());
  }

  void expand(Constant *C) {
    if (auto *F = dyn_cast<Function>(C)) {
      ExitOnError()(F->materialize());
      for (Instruction &I : instructions(F))
        for (Value *Operand : I.operands())
          addValue(Operand);
    }
    for (Value *Operand : C->operands())
      addValue(Operand);
  }

  void run() {
    for (size_t Next = 0; Next < Pending.size(); Next++) {
      auto *Global = dyn_cast<GlobalValue>(Pending[Next]);
      if (Global && !Global->hasLocalLinkage())
        addSymbol(Global->getName());
      else
        expand(Pending[Next]);
    }
  }
};
} // namespace

// Moves each instruction to its innermost frame in the user's own code, and says whether `F` has any.
static bool attributeToUser(Function &F) {
  bool HasUserCode = false;
  for (Instruction &I : instructions(F)) {
    const DILocation *Place = I.getDebugLoc().get();
    if (!Place)
      continue;
    while (Place->getFilename().startswith("library:") && Place->getInlinedAt())
      Place = Place->getInlinedAt();
    HasUserCode |= !Place->getFilename().startswith("library:");
    I.setDebugLoc(Place);
  }
  return HasUserCode;
}

// Fills an empty module with `Roots`, a symbol a line, and all that they reach. Reports the
// `warplab-notes` of what it holds. The same code gives the same module, whatever else the library has.
extern "C" void LLVMRustLibraryLink(const LLVMRustLibrary *Library, LLVMModuleRef Dest, const char *RootLines,
                                    NoteCallback Callback, void *State) {
  Module &M = *unwrap(Dest);
  SmallVector<StringRef, 16> Roots;
  StringRef(RootLines).split(Roots, '\n');
  Reach Reached(*Library, M.getContext());
  for (StringRef Root : Roots)
    Reached.addSymbol(Root);
  Reached.run();

  IRMover Mover(M);
  for (Reach::Part &Part : Reached.Parts) {
    ExitOnError()(Part.Source->materializeMetadata());
    // These name kernels of other families too. The caller annotates the roots anew.
    if (NamedMDNode *Annotations = Part.Source->getNamedMetadata("nvvm.annotations"))
      Annotations->eraseFromParent();
    auto AddNothing = [](GlobalValue &, IRMover::ValueAdder) {};
    ExitOnError()(Mover.move(std::move(Part.Source), Part.Needed, AddNothing, /*IsPerformingImport=*/false));
  }

  unsigned Constants = 0;
  for (GlobalVariable &Variable : M.globals())
    if (Variable.hasLocalLinkage() && !Variable.getName().startswith("_ZN"))
      Variable.setName("$data" + Twine(Constants++));

  for (GlobalObject &Object : M.global_objects()) {
    reportNote(Object, "warplab-notes", Callback, State);
    bool Exported = is_contained(Roots, Object.getName());
    if (auto *F = dyn_cast<Function>(&Object)) {
      F->removeFnAttr("warplab-entry");
      F->removeFnAttr("warplab-notes");
      // Code with no place of its own takes that of the call that libnvvm inlines it into.
      if (!attributeToUser(*F) && !Exported)
        stripDebugInfo(*F);
    } else {
      cast<GlobalVariable>(Object).setAttributes(AttributeSet());
      // The host finds a `#[no_mangle]` static by its name, and may write it.
      Exported = !Object.hasLocalLinkage() && !Object.getName().startswith("_ZN");
    }
    Object.setVisibility(GlobalValue::DefaultVisibility);
    if (!Object.isDeclaration())
      Object.setLinkage(Exported ? GlobalValue::ExternalLinkage : GlobalValue::InternalLinkage);
  }
}

// Puts all functions in one compile unit, as libnvvm demands. Its emission kind, 3, is libnvvm's "directives only":
// `.loc` lines with their inlining chain, and no `.target debug`, under which the driver turns optimisation off.
// LLVM 7 has no name for that kind, so this runs last.
extern "C" void LLVMRustMergeCompileUnits(LLVMModuleRef Ref) {
  Module &M = *unwrap(Ref);
  if (M.debug_compile_units_begin() == M.debug_compile_units_end())
    return;
  DebugInfoFinder Finder;
  Finder.processModule(M);
  for (Function &F : M)
    for (Instruction &I : instructions(F))
      Finder.processLocation(M, I.getDebugLoc().get());

  // An old unit's file is named after its place among the crate's modules, which edits change.
  DICompileUnit *First = *M.debug_compile_units_begin();
  DICompileUnit *Unit = DIBuilder(M).createCompileUnit(
      First->getSourceLanguage(), DIFile::get(M.getContext(), "library:", ""), First->getProducer(), true, "", 0, "",
      static_cast<DICompileUnit::DebugEmissionKind>(3));
  for (DISubprogram *Function : Finder.subprograms())
    Function->replaceUnit(Unit);
  NamedMDNode *Units = M.getNamedMetadata("llvm.dbg.cu");
  Units->clearOperands();
  Units->addOperand(Unit);
}
