//===- ParallelToOpenMP.cpp - Parallel loops on threads -------------------===//
//
// A loop becomes a function for one thread, not an `omp.wsloop`. So it keeps
// what is known about aliasing, has an entry block of its own for per-thread
// buffers, and can return early when an allocation fails.
//
//===----------------------------------------------------------------------===//

#include "SmallWork.h"
#include "TileIR/Conversion/Lowering.h"
#include "TileIR/Conversion/Passes.h"
#include "TileIR/Transforms/Expand.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/OpenMP/OpenMPDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/RegionUtils.h"

namespace mlir::tileir {
#define GEN_PASS_DEF_PARALLELTOOPENMPPASS
#include "TileIR/Conversion/Passes.h.inc"
} // namespace mlir::tileir

using namespace mlir;
using namespace mlir::tileir;

static Value getViewedBuffer(Value memref) {
  while (auto view = memref.getDefiningOp<ViewLikeOpInterface>())
    memref = view.getViewSource();
  return memref;
}

static BlockArgument asFunctionArgument(Value value) {
  auto argument = dyn_cast<BlockArgument>(value);
  bool isOfFunction = argument && argument.getOwner()->isEntryBlock() &&
                      isa<func::FuncOp>(argument.getOwner()->getParentOp());
  return isOfFunction ? argument : nullptr;
}

/// Whether no other argument, allocation or global overlaps `buffer`.
static bool isExclusive(Value buffer) {
  if (BlockArgument argument = asFunctionArgument(buffer))
    return cast<func::FuncOp>(argument.getOwner()->getParentOp())
               .getArgAttr(argument.getArgNumber(),
                           LLVM::LLVMDialect::getNoAliasAttrName()) != nullptr;
  return isa_and_present<memref::AllocOp, memref::AllocaOp>(
      buffer.getDefiningOp());
}

/// Marks the arguments of `worker` that are its only way to their memory.
static void markNoAlias(func::FuncOp worker, ArrayRef<Value> operands) {
  // Through atomics, or a callee's, a thread sees what the others write.
  WalkResult walk = worker.walk([&](Operation *op) {
    bool mayShare =
        isa<memref::AtomicRMWOp, memref::GenericAtomicRMWOp, CallOpInterface>(
            op);
    return mayShare ? WalkResult::interrupt() : WalkResult::advance();
  });
  if (walk.wasInterrupted())
    return;

  SmallVector<Value> buffers = llvm::map_to_vector(operands, getViewedBuffer);
  for (Value buffer : buffers) {
    auto type = dyn_cast<BaseMemRefType>(buffer.getType());
    bool isKnown = isExclusive(buffer) || asFunctionArgument(buffer) ||
                   buffer.getDefiningOp<memref::GetGlobalOp>();
    if (type && (!isKnown || isa<BaseMemRefType>(type.getElementType())))
      return;
  }
  for (auto [position, buffer] : llvm::enumerate(buffers))
    if (isa<MemRefType>(buffer.getType()) && isExclusive(buffer) &&
        llvm::count(buffers, buffer) == 1)
      worker.setArgAttr(position, LLVM::LLVMDialect::getNoAliasAttrName(),
                        UnitAttr::get(worker.getContext()));
}

/// Moves `loop` into a new function, and adds its arguments to `operands`.
static func::FuncOp outline(RewriterBase &rewriter, scf::ParallelOp loop,
                            SymbolTable &symbols,
                            SmallVector<Value> &operands) {
  SetVector<Value> used(loop->operand_begin(), loop->operand_end());
  getUsedValuesDefinedAbove(loop.getRegion(), used);

  auto parent = loop->getParentOfType<func::FuncOp>();
  auto worker =
      func::FuncOp::create(loop.getLoc(), (parent.getName() + ".thread").str(),
                           rewriter.getFunctionType({}, {}));
  worker.setPrivate();
  symbols.insert(worker, parent->getIterator());
  rewriter.setInsertionPointToStart(worker.addEntryBlock());
  rewriter.moveOpBefore(loop, func::ReturnOp::create(rewriter, loop.getLoc()));

  rewriter.setInsertionPoint(loop);
  for (Value value : used) {
    Value inside;
    if (matchPattern(value, m_Constant())) {
      inside = rewriter.clone(*value.getDefiningOp())->getResult(0);
    } else {
      operands.push_back(value);
      inside = worker.front().addArgument(value.getType(), value.getLoc());
    }
    replaceAllUsesInRegionWith(value, inside, worker.getBody());
  }
  worker.setType(rewriter.getFunctionType(ValueRange(operands).getTypes(), {}));
  markNoAlias(worker, operands);
  return worker;
}

namespace {
/// Rewrites a parallel loop into serial loops over one thread's iterations,
/// which are numbered from zero in row-major order.
class ShareBuilder {
public:
  ShareBuilder(RewriterBase &rewriter, scf::ParallelOp loop);

  void buildEqualShare(Value thread, Value threads);
  /// `counter` holds the first iteration that no thread has taken.
  void buildBalancedShare(Value counter);

private:
  template <typename Op>
  Value apply(Value lhs, Value rhs) {
    return rewriter.createOrFold<Op>(loc, lhs, rhs);
  }
  SmallVector<Value> delinearize(Value number, ArrayRef<Value> extents);
  void moveBodyHere(ArrayRef<Value> indices);

  RewriterBase &rewriter;
  scf::ParallelOp loop;
  Location loc;
  Value zero, one, total;
  SmallVector<Value> tripCounts;
};
} // namespace

ShareBuilder::ShareBuilder(RewriterBase &rewriter, scf::ParallelOp loop)
    : rewriter(rewriter), loop(loop), loc(loop.getLoc()) {
  rewriter.setInsertionPoint(loop);
  zero = arith::ConstantIndexOp::create(rewriter, loc, 0);
  total = one = arith::ConstantIndexOp::create(rewriter, loc, 1);
  for (auto [lower, upper, step] :
       llvm::zip(loop.getLowerBound(), loop.getUpperBound(), loop.getStep())) {
    Value span =
        apply<arith::SubIOp>(apply<arith::MaxSIOp>(upper, lower), lower);
    tripCounts.push_back(apply<arith::CeilDivUIOp>(span, step));
    total = apply<arith::MulIOp>(total, tripCounts.back());
  }
}

static Value askOpenMP(RewriterBase &rewriter, Location loc, StringRef name,
                       SymbolTable &symbols) {
  Type type = rewriter.getI32Type();
  if (!symbols.lookup(name)) {
    auto declaration =
        func::FuncOp::create(loc, name, rewriter.getFunctionType({}, type));
    declaration.setPrivate();
    symbols.insert(declaration);
  }
  Value answer = func::CallOp::create(rewriter, loc, name, type).getResult(0);
  return arith::IndexCastUIOp::create(rewriter, loc, rewriter.getIndexType(),
                                      answer);
}

SmallVector<Value> ShareBuilder::delinearize(Value number,
                                             ArrayRef<Value> extents) {
  SmallVector<Value> indices(extents.size());
  for (size_t dimension = extents.size() - 1; dimension > 0; --dimension) {
    indices[dimension] = apply<arith::RemUIOp>(number, extents[dimension]);
    number = apply<arith::DivUIOp>(number, extents[dimension]);
  }
  indices.front() = number;
  return indices;
}

void ShareBuilder::moveBodyHere(ArrayRef<Value> indices) {
  SmallVector<Value> values;
  for (auto [index, lower, step] :
       llvm::zip(indices, loop.getLowerBound(), loop.getStep()))
    values.push_back(
        apply<arith::AddIOp>(apply<arith::MulIOp>(index, step), lower));
  rewriter.eraseOp(loop.getBody()->getTerminator());
  rewriter.inlineBlockBefore(loop.getBody(), rewriter.getInsertionBlock(),
                             rewriter.getInsertionPoint(), values);
  rewriter.eraseOp(loop);
}

void ShareBuilder::buildEqualShare(Value thread, Value threads) {
  Value share = apply<arith::DivUIOp>(total, threads);
  Value leftOver = apply<arith::RemUIOp>(total, threads);
  auto getStart = [&](Value rank) {
    return apply<arith::AddIOp>(apply<arith::MulIOp>(rank, share),
                                apply<arith::MinUIOp>(rank, leftOver));
  };
  Value begin = getStart(thread);
  Value end = getStart(apply<arith::AddIOp>(thread, one));

  // The last dimension keeps a loop of its own, free of divisions.
  SmallVector<Value> indices;
  if (tripCounts.size() > 1) {
    Value width = apply<arith::MaxUIOp>(tripCounts.back(), one);
    Value firstRow = apply<arith::DivUIOp>(begin, width);
    Value endRow = apply<arith::CeilDivUIOp>(end, width);
    auto rows = scf::ForOp::create(rewriter, loc, firstRow, endRow, one);
    rewriter.setInsertionPointToStart(rows.getBody());
    indices =
        delinearize(rows.getInductionVar(), ArrayRef(tripCounts).drop_back());
    Value rowStart = apply<arith::MulIOp>(rows.getInductionVar(), width);
    begin = apply<arith::MaxSIOp>(apply<arith::SubIOp>(begin, rowStart), zero);
    end = apply<arith::MinSIOp>(apply<arith::SubIOp>(end, rowStart), width);
  }
  auto columns = scf::ForOp::create(rewriter, loc, begin, end, one);
  rewriter.setInsertionPointToStart(columns.getBody());
  indices.push_back(columns.getInductionVar());
  moveBodyHere(indices);
}

void ShareBuilder::buildBalancedShare(Value counter) {
  Type indexType = rewriter.getIndexType();
  auto share = scf::WhileOp::create(rewriter, loc, indexType, ValueRange());
  rewriter.createBlock(&share.getBefore());
  Value increment = arith::ConstantIntOp::create(rewriter, loc, 1, 64);
  Value taken = arith::IndexCastOp::create(
      rewriter, loc, indexType,
      memref::AtomicRMWOp::create(rewriter, loc, arith::AtomicRMWKind::addi,
                                  increment, counter, ValueRange()));
  Value exists = arith::CmpIOp::create(rewriter, loc, arith::CmpIPredicate::ult,
                                       taken, total);
  scf::ConditionOp::create(rewriter, loc, exists, taken);

  Block *body = rewriter.createBlock(&share.getAfter(), {}, indexType, loc);
  rewriter.setInsertionPoint(scf::YieldOp::create(rewriter, loc));
  moveBodyHere(delinearize(body->getArgument(0), tripCounts));
}

void tileir::convertToOpenMP(RewriterBase &rewriter, scf::ParallelOp loop,
                             SymbolTable &symbols) {
  Location loc = loop.getLoc();
  rewriter.setInsertionPoint(loop);
  ImplicitLocOpBuilder here(loc, rewriter);
  Value isSmall = testIsSmall(here, loop);
  auto team = omp::ParallelOp::create(rewriter, loc);
  SmallVector<Value> operands;
  func::FuncOp worker = outline(rewriter, loop, symbols, operands);
  auto addParameter = [&](Type type) {
    (void)worker.insertArgument(worker.getNumArguments(), type, nullptr, loc);
    return worker.getArguments().back();
  };

  ShareBuilder builder(rewriter, loop);
  bool isBalanced = loop->hasAttr(kBalancedAttr);
  if (isBalanced) {
    auto type = MemRefType::get({}, rewriter.getI64Type());
    builder.buildBalancedShare(addParameter(type));
    rewriter.setInsertionPoint(team);
    operands.push_back(memref::AllocaOp::create(rewriter, loc, type));
    Value zero = arith::ConstantIntOp::create(rewriter, loc, 0, 64);
    memref::StoreOp::create(rewriter, loc, zero, operands.back(), ValueRange());
  } else {
    Value thread = addParameter(rewriter.getIndexType());
    builder.buildEqualShare(thread, addParameter(rewriter.getIndexType()));
  }

  auto callWorker = [&](bool inTeam) {
    SmallVector<Value> arguments = operands;
    for (auto [query, alone] : {std::pair("omp_get_thread_num", 0),
                                std::pair("omp_get_num_threads", 1)})
      if (!isBalanced)
        arguments.push_back(
            inTeam ? askOpenMP(rewriter, loc, query, symbols)
                   : arith::ConstantIndexOp::create(rewriter, loc, alone));
    func::CallOp::create(rewriter, loc, worker, arguments);
  };
  rewriter.createBlock(&team.getRegion());
  callWorker(/*inTeam=*/true);
  omp::TerminatorOp::create(rewriter, loc);
  if (!isSmall)
    return;
  // One copy of the loops is enough to compile.
  worker.setNoInline(true);
  rewriter.setInsertionPoint(team);
  auto choice = scf::IfOp::create(rewriter, loc, isSmall, /*withElse=*/true);
  rewriter.moveOpBefore(team, choice.elseYield());
  rewriter.setInsertionPoint(choice.thenYield());
  callWorker(/*inTeam=*/false);
}

/// Streaming stores may become visible to other threads late and out of order.
static void fenceStreamingStores(RewriterBase &rewriter,
                                 func::FuncOp function) {
  bool streams = false;
  SmallVector<Operation *> handovers;
  function.walk([&](Operation *op) {
    if (auto store = dyn_cast<vector::StoreOp>(op))
      streams |= store.getNontemporal();
    else if (auto store = dyn_cast<memref::StoreOp>(op))
      streams |= store.getNontemporal();
    else if (isa<func::ReturnOp, omp::ParallelOp>(op) ||
             (isa<func::CallOp>(op) &&
              !isa<omp::ParallelOp>(op->getParentOp())))
      handovers.push_back(op);
  });
  for (Operation *op :
       streams ? ArrayRef(handovers) : ArrayRef<Operation *>()) {
    rewriter.setInsertionPoint(op);
    LLVM::FenceOp::create(rewriter, op->getLoc(),
                          LLVM::AtomicOrdering::seq_cst);
  }
}

namespace {
struct ParallelToOpenMPPass
    : tileir::impl::ParallelToOpenMPPassBase<ParallelToOpenMPPass> {
  void runOnOperation() override {
    SmallVector<scf::ParallelOp> loops;
    for (auto function : getOperation().getOps<func::FuncOp>())
      function.walk<WalkOrder::PreOrder>([&](scf::ParallelOp loop) {
        // Threads would change the order of a reduction.
        if (loop.getNumReductions() > 0)
          return WalkResult::advance();
        loops.push_back(loop);
        return WalkResult::skip();
      });

    IRRewriter rewriter(&getContext());
    SymbolTable symbols(getOperation());
    for (scf::ParallelOp loop : loops)
      convertToOpenMP(rewriter, loop, symbols);
    for (auto function : getOperation().getOps<func::FuncOp>())
      fenceStreamingStores(rewriter, function);
  }
};
} // namespace
