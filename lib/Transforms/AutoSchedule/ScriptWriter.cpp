//===- ScriptWriter.cpp - Taking and recording steps ----------------------===//

#include "TileIR/Transforms/AutoSchedule.h"
#include "TileIR/Transforms/TransformOps.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::tileir;
using script::Payloads;

ScriptWriter::ScriptWriter(MLIRContext *context)
    : rewriter(context, this), builder(UnknownLoc::get(context), context),
      script(ModuleOp::create(builder)) {
  using transform::TransformDialect;
  script.get()->setAttr(TransformDialect::kWithNamedSequenceAttrName,
                        builder.getUnitAttr());
  builder.setInsertionPointToStart(script->getBody());
  auto sequence = transform::NamedSequenceOp::create(
      builder, TransformDialect::kTransformEntryPointSymbolName,
      transform::AnyOpType::get(context), TypeRange(),
      [](OpBuilder &builder, Location loc, BlockArgument) {
        transform::YieldOp::create(builder, loc);
      });
  root = sequence.getArgument(0);
  builder.setInsertionPointToStart(&sequence.getBody().front());
}

void ScriptWriter::enter(func::FuncOp payload) {
  function = script::FunctionOp::create(builder, payload.getName(), root);
  bind(function, payload.getOperation());
}

OwningOpRef<ModuleOp> ScriptWriter::finish() && {
  Block *steps = root.getParentBlock();
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(*steps)))
    if (isa<script::FunctionOp, script::LoopOp, script::BufferOp>(op) &&
        op.use_empty())
      op.erase();
  return std::move(script);
}

void ScriptWriter::notifyOperationErased(Operation *op) {
  handles.erase(op);
  for (Value result : op->getResults())
    handles.erase(result);
}

void ScriptWriter::bind(Value handle, Payload payload) {
  handles[payload] = handle;
  payloads[handle] = payload;
}

Value ScriptWriter::getHandle(ForOp loop) {
  if (!handles.contains(loop.getOperation()))
    bind(script::LoopOp::create(
             builder, loop->getAttrOfType<StringAttr>(TileDialect::kNameAttr),
             function),
         loop.getOperation());
  return handles.at(loop.getOperation());
}

Value ScriptWriter::getHandle(Value buffer) {
  if (!handles.contains(buffer)) {
    std::optional<std::string> name = script::getBufferName(buffer);
    Value handle =
        script::BufferOp::create(builder, name.value_or(""), function);
    if (!name)
      return handle;
    bind(handle, buffer);
  }
  return handles.at(buffer);
}

SmallVector<Value> ScriptWriter::getHandles(ArrayRef<ForOp> loops) {
  return llvm::map_to_vector(loops,
                             [&](ForOp loop) { return getHandle(loop); });
}

template <typename Step>
std::optional<Payloads> ScriptWriter::take(Step step) {
  Payloads operands =
      llvm::map_to_vector(step->getOperands(), [&](Value handle) {
        return payloads.lookup(handle);
      });
  // A script can't refer to a buffer that has no name.
  std::optional<Payloads> made;
  if (!llvm::is_contained(operands, Payload()))
    made = llvm::expectedToOptional(step.take(rewriter, operands));
  if (!made) {
    step.erase();
    return std::nullopt;
  }
  for (auto [handle, payload] : llvm::zip_equal(step->getResults(), *made))
    if (payload)
      bind(handle, payload);
  return made;
}

static ForOp asLoop(script::Payload payload) {
  return cast<ForOp>(cast<Operation *>(payload));
}

static Value getBuffer(const std::optional<Payloads> &made) {
  return made ? cast<Value>(made->front()) : Value();
}

static std::optional<Stage> getStage(const std::optional<Payloads> &made,
                                     size_t rank) {
  if (!made)
    return std::nullopt;
  script::Operands loops = ArrayRef(*made).drop_front();
  return Stage{getBuffer(made),
               llvm::map_to_vector(loops.take_front(rank), asLoop),
               llvm::map_to_vector(loops.drop_front(rank), asLoop)};
}

LoopPair ScriptWriter::split(ForOp loop, int64_t factor) {
  Payloads made =
      take(script::SplitOp::create(builder, getHandle(loop),
                                   builder.getI64IntegerAttr(factor), nullptr))
          .value();
  return {asLoop(made[0]), asLoop(made[1])};
}

bool ScriptWriter::splitIntoParts(ForOp loop, int64_t parts) {
  return !!take(script::SplitOp::create(builder, getHandle(loop), nullptr,
                                        builder.getI64IntegerAttr(parts)));
}

bool ScriptWriter::tile(ArrayRef<ForOp> loops, ArrayRef<int64_t> sizes) {
  return !!take(script::TileOp::create(builder, getHandles(loops), sizes));
}

ForOp ScriptWriter::fuse(ForOp outer, ForOp inner) {
  Value handle = getHandle(outer);
  auto made = take(script::FuseOp::create(builder, handle, getHandle(inner)));
  return made ? asLoop(made->front()) : nullptr;
}

bool ScriptWriter::shift(ForOp loop, int64_t distance) {
  return !!take(script::ShiftOp::create(builder, getHandle(loop), distance));
}

bool ScriptWriter::skew(ForOp inner, ForOp outer, int64_t factor) {
  Value handle = getHandle(inner);
  return !!take(
      script::SkewOp::create(builder, handle, getHandle(outer), factor));
}

bool ScriptWriter::reorder(ArrayRef<ForOp> loops) {
  bool isInOrder = llvm::all_of(
      llvm::zip(loops, loops.drop_front(!loops.empty())), [](auto pair) {
        return std::get<0>(pair)->isAncestor(std::get<1>(pair));
      });
  return isInOrder ||
         take(script::ReorderOp::create(builder, getHandles(loops)));
}

ForOp ScriptWriter::distribute(ForOp loop, int64_t position) {
  auto made =
      take(script::DistributeOp::create(builder, getHandle(loop), position));
  return made ? asLoop(made->front()) : nullptr;
}

bool ScriptWriter::merge(ForOp first, ForOp second) {
  Value into = getHandle(first);
  return !!take(script::MergeOp::create(builder, getHandle(second), into));
}

bool ScriptWriter::mark(ForOp loop, LoopKind kind) {
  Value handle = getHandle(loop);
  switch (kind) {
  case LoopKind::Unrolled:
    return !!take(script::UnrollOp::create(builder, handle));
  case LoopKind::Interleaved:
    return !!take(script::InterleaveOp::create(builder, handle));
  case LoopKind::Vector:
    return !!take(script::VectorizeOp::create(builder, handle));
  case LoopKind::Parallel:
  case LoopKind::Balanced:
    return !!take(script::ParallelOp::create(builder, handle,
                                             kind == LoopKind::Balanced));
  default:
    return !!take(script::BindOp::create(builder, handle, kind));
  }
}

bool ScriptWriter::stream(Value buffer, ForOp loop) {
  Value handle = getHandle(buffer);
  return !!take(script::StreamOp::create(builder, handle, getHandle(loop)));
}

bool ScriptWriter::lift(ArrayRef<ForOp> loops) {
  SmallVector<Value> listed = getHandles(loops);
  return !!take(script::LiftOp::create(builder, listed.front(),
                                       ArrayRef(listed).drop_front()));
}

bool ScriptWriter::hint(ForOp loop, LoopHint hint, int64_t value) {
  Value handle = getHandle(loop);
  if (hint == LoopHint::Stages)
    return !!take(script::PipelineOp::create(builder, handle, value));
  if (hint == LoopHint::Warps)
    return !!take(script::WarpsOp::create(builder, handle, value));
  return !!take(script::PersistOp::create(builder, handle, value));
}

bool ScriptWriter::prefetch(Value buffer, ForOp loop, int64_t distance) {
  Value handle = getHandle(buffer);
  return !!take(
      script::PrefetchOp::create(builder, handle, getHandle(loop), distance));
}

Value ScriptWriter::privatize(Value buffer, ForOp loop) {
  Value handle = getHandle(buffer);
  return getBuffer(
      take(script::PrivatizeOp::create(builder, handle, getHandle(loop))));
}

Value ScriptWriter::expand(Value buffer, ForOp loop) {
  Value handle = getHandle(buffer);
  return getBuffer(
      take(script::ExpandOp::create(builder, handle, getHandle(loop))));
}

Value ScriptWriter::computeAt(Value buffer, ForOp loop) {
  Value handle = getHandle(buffer);
  return getBuffer(
      take(script::ComputeAtOp::create(builder, handle, getHandle(loop))));
}

bool ScriptWriter::inlineTemporary(Value buffer) {
  return !!take(script::InlineOp::create(builder, getHandle(buffer)));
}

std::optional<Stage> ScriptWriter::cacheRead(Operation *load, ForOp loop,
                                             ArrayRef<ForOp> along,
                                             CachePlace place) {
  Value buffer = cast<memref::LoadOp>(load).getMemref();
  int64_t ordinal = 0;
  loop.walk([&](memref::LoadOp other) {
    if (other == load)
      return WalkResult::interrupt();
    ordinal += other.getMemref() == buffer;
    return WalkResult::advance();
  });
  Value source = getHandle(buffer), scope = getHandle(loop);
  return getStage(take(script::CacheReadOp::create(
                      builder, source, scope, getHandles(along), ordinal,
                      place.memorySpace, place.layout)),
                  along.size());
}

Value ScriptWriter::packConstant(Value buffer, ForOp loop,
                                 ArrayRef<ForOp> along) {
  Value source = getHandle(buffer), scope = getHandle(loop);
  return getBuffer(take(script::PackConstantOp::create(builder, source, scope,
                                                       getHandles(along))));
}

std::optional<Stage> ScriptWriter::cacheWrite(Value buffer, ForOp loop,
                                              ArrayRef<ForOp> along,
                                              CachePlace place) {
  Value source = getHandle(buffer), scope = getHandle(loop);
  return getStage(take(script::CacheWriteOp::create(
                      builder, source, scope, getHandles(along),
                      place.memorySpace, place.layout)),
                  along.size());
}

std::optional<Stage> ScriptWriter::rfactor(Value buffer, ForOp loop,
                                           ArrayRef<ForOp> along) {
  Value source = getHandle(buffer), scope = getHandle(loop);
  return getStage(take(script::RFactorOp::create(builder, source, scope,
                                                 getHandles(along))),
                  along.size());
}

bool ScriptWriter::version() {
  return !!take(script::VersionOp::create(builder, function));
}

bool ScriptWriter::version(ForOp loop, const VersionTest &test) {
  auto step = script::VersionOp::create(builder, getHandle(loop));
  step.setAtLeast(test.atLeast);
  step.setExactly(test.exactly);
  step.setMultipleOf(test.multipleOf);
  if (test.buffer) {
    step.getBufferMutable().assign(getHandle(test.buffer));
    step.setAlignment(test.alignment);
    step->moveBefore(step->getBlock()->getTerminator());
  }
  return !!take(step);
}

bool ScriptWriter::transformLayout(Value buffer, const LayoutRequest &request,
                                   ForOp loop, bool keepsLoops) {
  Value handle = getHandle(buffer);
  return !!take(script::TransformLayoutOp::create(
      builder, handle, loop ? getHandle(loop) : Value(), request.map,
      request.padValue, cast_or_null<DenseI64ArrayAttr>(request.separators),
      keepsLoops));
}

bool ScriptWriter::applyLayouts(ModuleOp module) {
  bind(root, module.getOperation());
  return !!take(script::ApplyLayoutsOp::create(builder, root));
}
