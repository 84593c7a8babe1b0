//! All that a grid's step reads, apart from the viewers.

use crate::base::Clock;
use crate::geometry::{Bounds, SolidFilter, Solids};

pub(in crate::sight) struct GridScene<'a, M> {
    pub solids: &'a Solids,
    /// The boxes in which the scenery has changed since the last step.
    pub changes: &'a [Bounds],
    pub filter: SolidFilter,
    pub medium: &'a M,
    pub clock: &'a Clock,
}
