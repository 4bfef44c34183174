// Turning Python arguments into checked views. Nothing is converted, so nothing is copied.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <chrono>
#include <string>

#include "kernels/cells.hpp"
#include "kernels/team.hpp"

namespace kronlink {

namespace py = pybind11;

template <class T>
using Array = py::array_t<T, py::array::c_style>;

constexpr Index kAny = -1;

inline void require(bool condition, const std::string& message) {
  if (!condition) throw py::value_error(message);
}

// The caller keeps `object` alive for as long as it uses the result's memory.
template <class T>
Array<T> checked(py::handle object, const std::string& name, std::vector<Index> shape) {
  if (!py::isinstance<Array<T>>(object) ||
      reinterpret_cast<std::uintptr_t>(py::reinterpret_borrow<py::array>(object).data()) %
          alignof(T)) {
    throw py::type_error(name + " must be an aligned C-contiguous array of " +
                         std::string(py::str(py::dtype::of<T>())));
  }
  const auto array = py::reinterpret_borrow<Array<T>>(object);
  bool fits = array.ndim() == std::ssize(shape);
  for (Index axis = 0; fits && axis < array.ndim(); ++axis) {
    fits = shape[axis] == kAny || shape[axis] == array.shape(axis);
  }
  if (!fits) {
    throw py::value_error(name + " must have shape " + std::string(py::str(py::cast(shape))) +
                          " (-1 is any size); got " + std::string(py::str(array.attr("shape"))));
  }
  return array;
}

template <class T>
std::span<const T> as_vector(py::handle object, const std::string& name, Index size = kAny) {
  const Array<T> array = checked<T>(object, name, {size});
  return {array.data(), static_cast<std::size_t>(array.size())};
}

template <class T>
View<const T> as_matrix(py::handle object, const std::string& name, Index rows = kAny,
                        Index cols = kAny) {
  const Array<T> array = checked<T>(object, name, {rows, cols});
  return packed(array.data(), array.shape(0), array.shape(1));
}

template <class T>
View<T> as_output(Array<T>& array) {
  return packed(array.mutable_data(), array.shape(0), array.shape(1));
}

template <class T>
void require_below(std::span<const T> positions, Index size, const std::string& name) {
  const auto inside = [=](T position) { return position >= 0 && position < size; };
  if (!std::all_of(positions.begin(), positions.end(), inside)) {
    throw py::value_error(name + " must lie from 0 to below " + std::to_string(size));
  }
}

inline std::span<const Index> as_positions(py::handle object, const std::string& name, Index below,
                                           Index size = kAny) {
  const auto positions = as_vector<Index>(object, name, size);
  require_below(positions, below, name);
  return positions;
}

inline void require_rising(std::span<const Index> values, const std::string& name) {
  require(std::adjacent_find(values.begin(), values.end(), std::greater_equal<>()) == values.end(),
          name + " must be distinct and sorted");
}

// Takes (starts, indices, values, number of columns).
template <class T>
Csr<T> as_csr(py::handle object, const std::string& name, Index rows = kAny, Index cols = kAny) {
  require(py::isinstance<py::tuple>(object) && py::len(object) == 4,
          name + " must be a tuple of starts, indices, values and the number of columns");
  const auto parts = py::reinterpret_borrow<py::tuple>(object);
  const auto starts = as_vector<Index>(parts[0], name + " starts", rows == kAny ? kAny : rows + 1);
  const auto indices = as_vector<std::int32_t>(parts[1], name + " indices");
  const auto values = as_vector<T>(parts[2], name + " values", std::ssize(indices));
  const auto width = parts[3].cast<Index>();
  require(width >= 0 && width <= INT32_MAX && (cols == kAny || width == cols),
          name + " has the wrong number of columns");
  require(!starts.empty() && starts.front() == 0 && starts.back() == std::ssize(indices) &&
              std::is_sorted(starts.begin(), starts.end()),
          name + " starts must rise from 0 to the number of entries");
  require_below(indices, width, name + " indices");
  return {std::ssize(starts) - 1, width, starts.data(), indices.data(), values.data()};
}

// Takes a kronlink.network.Cells.
inline Cells as_cells(py::handle object) {
  const auto [rows, types, cols] = object.attr("shape").cast<std::array<Index, 3>>();
  require(rows > 0 && types > 0 && cols > 0 && types <= INT64_MAX / rows / cols,
          "cells must have a positive shape below 2^63 cells");
  Cells cells;
  cells.shape = {rows, types, cols};
  cells.one_set = object.attr("one_set").cast<bool>();
  require(!cells.one_set || rows == cols, "cells of one node set must be square");
  cells.unlisted = object.attr("default").cast<double>();
  cells.keys = as_positions(object.attr("keys"), "keys", cells.shape.size());
  require_rising(cells.keys, "keys");
  cells.values = as_vector<double>(object.attr("values"), "values", std::ssize(cells.keys));
  cells.new_rows = as_vector<bool>(object.attr("new_rows"), "new_rows", rows);
  const auto new_cols = as_vector<bool>(object.attr("new_cols"), "new_cols", cols);
  for (Index col = 0; col < cols; ++col) {
    if (new_cols[col]) cells.new_cols.push_back(col);
  }
  return cells;
}

// Lets `action` run with the GIL at most every 50 ms: taking it can mean waiting for other threads.
template <class Action>
auto now_and_then(Action action) {
  using Clock = std::chrono::steady_clock;
  return [action, last = Clock::now()](auto... arguments) mutable {
    if (Clock::now() - last < std::chrono::milliseconds(50)) return;
    const py::gil_scoped_acquire gil;
    action(arguments...);
    last = Clock::now();
  };
}

// A team that Ctrl-C stops.
inline Team as_team(int threads) {
  require(threads >= 1 && threads <= 64, "threads must be from 1 to 64");
  return {threads, now_and_then([] {
            if (PyErr_CheckSignals() != 0) throw py::error_already_set();
          })};
}

template <class Work>
auto without_gil(const Work& work) {
  const py::gil_scoped_release released;
  return work();
}

template <class T>
Array<T> to_array(std::vector<T>&& values) {
  auto* owned = new std::vector<T>(std::move(values));
  const py::capsule owner(owned, [](void* held) { delete static_cast<std::vector<T>*>(held); });
  return Array<T>(std::ssize(*owned), owned->data(), owner);
}

}  // namespace kronlink
