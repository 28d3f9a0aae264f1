//! What GPU code imports beside cuda_std: views, shared arrays, warp operations and atomics.
