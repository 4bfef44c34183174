// The one thread pool: OpenMP over tasks whose bounds never depend on the number of threads.
#pragma once

#include <atomic>
#include <exception>
#include <functional>
#include <numeric>
#include <vector>

#include "kernels/simd.hpp"
#include "kernels/view.hpp"

#ifdef _OPENMP
#include <omp.h>
#endif

namespace kronlink {

struct Team {
  int threads = 1;
  // Called between tasks, on the calling thread only. It throws to stop the work.
  std::function<void()> poll = [] {};

  // Runs task(begin, end, worker) over [0, count) in steps of `tile`.
  template <class Task>
  void for_tiles(Index count, Index tile, const Task& task) const {
    const Index tiles = ceil_div(count, tile);
    std::atomic<Index> next{0};
    std::exception_ptr failure;
    std::atomic_flag failed;
    const auto work = [&](int worker) {
      [[maybe_unused]] const FlushSubnormals flush;
      try {
        for (Index k; !failed.test() && (k = next++) < tiles;) {
          task(k * tile, std::min(count, (k + 1) * tile), worker);
          if (worker == 0) poll();
        }
      } catch (...) {
        if (!failed.test_and_set()) failure = std::current_exception();
      }
    };
#ifdef _OPENMP
    if (threads > 1 && tiles > 1) {
#pragma omp parallel num_threads(threads)
      work(omp_get_thread_num());
    } else
#endif
      work(0);
    if (failure) std::rethrow_exception(failure);
  }

  // Adds what the tasks return in tile order, so the bits are the same on any number of threads.
  template <class Task>
  auto sum_tiles(Index count, Index tile, const Task& task) const {
    using Sum = decltype(task(Index{}, Index{}, 0));
    std::vector<Sum> parts(ceil_div(count, tile));
    for_tiles(count, tile, [&](Index begin, Index end, int worker) {
      parts[begin / tile] = task(begin, end, worker);
    });
    return std::accumulate(parts.begin(), parts.end(), Sum{});
  }
};

}  // namespace kronlink
