//! Devices, buffers, streams and typed kernel launches, on a GPU or the simulator.
