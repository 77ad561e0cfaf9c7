//===- Faults.cpp - Reports of what went wrong ----------------------------===//

#include "Machine.h"

#include <cinttypes>
#include <cstdarg>
#include <cstdio>

using namespace mlir::tileir;
using namespace mlir::tileir::simulator;

std::string simulator::format(const char *pattern, ...) {
  va_list arguments;
  va_start(arguments, pattern);
  std::string text(std::vsnprintf(nullptr, 0, pattern, arguments), ' ');
  va_end(arguments);
  va_start(arguments, pattern);
  std::vsnprintf(text.data(), text.size() + 1, pattern, arguments);
  va_end(arguments);
  return text;
}

std::string simulator::describe(Dim3 position) {
  return format("(%u, %u, %u)", position[0], position[1], position[2]);
}

std::string simulator::describeThread(uint32_t index, Dim3 block) {
  return "thread " + describe(delinearize(index, getMachine().blockSize)) +
         " of block " + describe(block);
}

std::string simulator::describe(const Thread &thread) {
  return describeThread(thread.index, thread.block->id);
}

static const char *locate(const Site *site) {
  return site ? site->location : getMachine().kernel->location;
}

std::string simulator::note(const Site *site, const std::string &text) {
  return format("%s: note: %s\n", locate(site), text.c_str());
}

void simulator::fault(const Thread &thread, const std::string &message,
                      const std::string &notes, Status status) {
  std::fprintf(stderr, "%s: error: %s\n%s: note: in %s of %s\n%s",
               locate(thread.site), message.c_str(), locate(thread.site),
               describe(thread).c_str(), getMachine().kernel->name,
               notes.c_str());
  abandonLaunch(status);
}

void simulator::fault(const std::string &message, const std::string &notes) {
  fault(*getMachine().current, message, notes);
}

static std::string describeWait(const Thread &thread) {
  if (thread.wait == Wait::Exited)
    return "exited";
  if (thread.wait != Wait::MBarrier)
    return "stopped at '" + thread.statement->opcode + "'";
  const MBarrier &barrier = thread.block->mbarriers.at(thread.waitsFor);
  return format("stopped at the mbarrier at offset %u, whose phase %u lacks "
                "%" PRId64 " of %" PRId64 " arrivals, and %" PRId64 " bytes",
                thread.waitsFor, barrier.time - 1, barrier.pending,
                barrier.count, barrier.transactions);
}

void simulator::reportDeadlock(const Cluster &cluster) {
  std::string notes;
  const Thread *culprit = nullptr;
  auto isMeeting = [](const Thread &thread) {
    return thread.wait != Wait::MBarrier && thread.wait != Wait::Registers;
  };
  for (const Block &block : cluster.blocks) {
    std::map<std::pair<int64_t, std::string>, std::vector<const Thread *>>
        alike;
    for (const Thread &thread : block.threads) {
      bool hasExited = thread.wait == Wait::Exited;
      alike[{hasExited ? -1 : thread.site->index, describeWait(thread)}]
          .push_back(&thread);
      // Others often wait at a barrier only for the thread that is stuck.
      if (!hasExited && (!culprit || isMeeting(*culprit) > isMeeting(thread)))
        culprit = &thread;
    }
    for (const auto &[key, threads] : alike)
      notes += note(key.first < 0 ? nullptr : threads.front()->site,
                    format("%s and %zu others have %s",
                           describe(*threads.front()).c_str(),
                           threads.size() - 1, key.second.c_str()));
  }
  fault(*culprit,
        isMeeting(*culprit)
            ? "divergence: some threads never reach this '" +
                  culprit->statement->opcode + "'"
            : "deadlock: nothing is left that could end this wait",
        notes);
}
