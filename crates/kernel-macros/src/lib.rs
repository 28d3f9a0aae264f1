//! The attributes that cuda_std exports, #[kernel] above all.
