//! Nothing: the dependencies are what rustup calls `rustc-dev`.
