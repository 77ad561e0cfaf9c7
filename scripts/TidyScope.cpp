//===- TidyScope.cpp - Keeps clang-tidy out of system headers -------------===//
//
// A plugin for `clang-tidy --load`. Several checks walk every declaration that
// a file can see, and to read all of MLIR's takes ten times as long as the
// checking, for findings that are then dropped. Like clangd, this limits the
// walk to our own declarations, headers' included.
//
//===----------------------------------------------------------------------===//

#include "clang/AST/ASTConsumer.h"
#include "clang/AST/ASTContext.h"
#include "clang/Frontend/FrontendPluginRegistry.h"

using namespace clang;

namespace {
class ScopeSetter : public ASTConsumer {
  bool HandleTopLevelDecl(DeclGroupRef group) override {
    for (Decl *declaration : group)
      if (!declaration->getASTContext().getSourceManager().isInSystemHeader(
              declaration->getLocation()))
        ours.push_back(declaration);
    return true;
  }
  void HandleTranslationUnit(ASTContext &context) override {
    context.setTraversalScope(ours);
  }

  std::vector<Decl *> ours;
};

class TidyScope : public PluginASTAction {
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &,
                                                 StringRef) override {
    return std::make_unique<ScopeSetter>();
  }
  bool ParseArgs(const CompilerInstance &,
                 const std::vector<std::string> &) override {
    return true;
  }
  ActionType getActionType() override { return AddBeforeMainAction; }
};
} // namespace

static FrontendPluginRegistry::Add<TidyScope>
    registration("tidy-scope", "Leave system headers unvisited");
