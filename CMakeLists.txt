cmake_minimum_required(VERSION 3.20)
project(kronlink LANGUAGES C CXX)

option(KRONLINK_OPENMP "Use OpenMP where the compiler has it" ON)
option(KRONLINK_WERROR "Treat compiler warnings as errors" OFF)
option(KRONLINK_SANITIZE "Build with AddressSanitizer and UBSan" OFF)

find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)

add_custom_command(
  OUTPUT blas.c
  DEPENDS cpp/bindings/blas.pyx
  COMMAND Python::Interpreter -m cython --module-name kronlink._blas
          "${CMAKE_CURRENT_SOURCE_DIR}/cpp/bindings/blas.pyx" -o blas.c
  VERBATIM)
python_add_library(_blas MODULE WITH_SOABI "${CMAKE_CURRENT_BINARY_DIR}/blas.c")

file(GLOB sources CONFIGURE_DEPENDS cpp/kernels/*.cpp cpp/bindings/*.cpp)
pybind11_add_module(_core NO_EXTRAS ${sources})
target_include_directories(_core PRIVATE cpp)
target_compile_features(_core PRIVATE cxx_std_20)

if(KRONLINK_OPENMP)
  set(OpenMP_RUNTIME_MSVC experimental)  # its plain runtime rejects `omp simd`
  find_package(OpenMP COMPONENTS CXX)
endif()
if(OpenMP_CXX_FOUND)
  target_link_libraries(_core PRIVATE OpenMP::OpenMP_CXX)
endif()

if(NOT MSVC)
  # -fopenmp-simd needs no runtime. Without traps, loops that compare numbers can be vectorised.
  target_compile_options(_core PRIVATE -Wall -Wextra -Wshadow -fopenmp-simd -fno-trapping-math)
  if(CMAKE_CXX_COMPILER_ID MATCHES "Clang")
    # Clang reports each loop that the baseline instruction set cannot vectorise.
    target_compile_options(_core PRIVATE -Wno-pass-failed)
  else()
    # Jamming turns the sparse product's vector loop into a scalar one, ten times slower.
    target_compile_options(_core PRIVATE -fno-loop-unroll-and-jam)
  endif()
  if(KRONLINK_WERROR)
    target_compile_options(_core PRIVATE -Werror)
  endif()
  if(KRONLINK_SANITIZE)
    set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
    target_compile_options(_core PRIVATE ${sanitizers} -O1 -g1)
    target_link_options(_core PRIVATE ${sanitizers})
  endif()
endif()

install(TARGETS _core _blas DESTINATION kronlink)
