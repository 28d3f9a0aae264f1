//! The kernels, one idea a file.
