//! For each kernel: its inputs, its launch and its CPU version.
