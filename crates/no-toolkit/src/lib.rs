//! Stands in for find_cuda_helper, so that cust builds with no CUDA toolkit.
