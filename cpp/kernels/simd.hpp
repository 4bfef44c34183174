// Hot loops are compiled once for each instruction set, and one is picked at run time.
#pragma once

#include <atomic>

#if defined(__x86_64__) && defined(__GNUC__)
#define KRONLINK_X86 1
#include <emmintrin.h>
#endif

namespace kronlink {

enum class InstructionSet { baseline, avx2, avx512 };

inline InstructionSet best_instruction_set() {
#ifdef KRONLINK_X86
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
      __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq")) {
    return InstructionSet::avx512;
  }
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return InstructionSet::avx2;
#endif
  return InstructionSet::baseline;
}

inline std::atomic<InstructionSet> instruction_set{best_instruction_set()};

#ifdef KRONLINK_X86
// `flatten` inlines the loop into a function that may use the wider instructions. The copy tells
// the compiler that no store changes what the loop captured: otherwise it stays scalar.
template <class Loop>
__attribute__((target("avx2,fma"), flatten)) auto run_avx2(const Loop& loop) {
  return Loop(loop)();
}

template <class Loop>
__attribute__((target("avx2,fma,avx512f,avx512vl,avx512bw,avx512dq"), flatten)) auto run_avx512(
    const Loop& loop) {
  return Loop(loop)();
}
#endif

template <class Loop>
auto vectorised(const Loop& loop) {
#ifdef KRONLINK_X86
  const InstructionSet chosen = instruction_set.load(std::memory_order_relaxed);
  if (chosen == InstructionSet::avx512) return run_avx512(loop);
  if (chosen == InstructionSet::avx2) return run_avx2(loop);
#endif
  return Loop(loop)();
}

// Hardware prefetchers do not follow a walk down the columns of a wide matrix.
template <class T>
void prefetch([[maybe_unused]] const T* start, [[maybe_unused]] long long count) {
#ifdef __GNUC__
  for (long long i = 0; i < count; i += 64 / sizeof(T)) __builtin_prefetch(start + i, 0, 2);
  __builtin_prefetch(start + count - 1, 0, 2);
#endif
}

// Scores decay with distance, and arithmetic on subnormal numbers can be a hundred times slower.
class FlushSubnormals {
#ifdef KRONLINK_X86
 public:
  FlushSubnormals() { _mm_setcsr(saved_ | 0x8040); }
  ~FlushSubnormals() { _mm_setcsr(saved_); }

 private:
  unsigned saved_ = _mm_getcsr();
#endif
};

}  // namespace kronlink
