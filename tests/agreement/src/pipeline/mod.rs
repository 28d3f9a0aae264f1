//! mbarriers and bulk copies: every form on its own, and some kernels that combine them, also in clusters.

mod clusters;
mod copies;
mod kernels;
mod scopes;
mod sends;
mod staging;
mod tiles;

use crate::case::Case;

pub fn cases() -> Vec<Case> {
    let mut cases = copies::cases();
    cases.extend(tiles::cases());
    cases.extend(kernels::cases());
    cases.extend(clusters::cases());
    cases.extend(sends::cases());
    cases.extend(scopes::cases());
    cases
}
