//! How one cell of a heightfield is split into triangles.

use glam::UVec2;
use serde::{Deserialize, Serialize};

/// Which triangles a cell of a [`HeightField`](super::HeightField) has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct HeightCell(pub(super) u8);

impl HeightCell {
    /// Both triangles, split along the diagonal that misses the cell's least corner. Every cell starts so.
    pub const WHOLE: Self = Self::new(false, [true; 2]);
    /// No triangle, as at the mouth of a cave.
    pub const HOLE: Self = Self::new(false, [false; 2]);

    /// A cell that is split along the diagonal through its least corner if `is_flipped`, and else along the other. It has
    /// those of its two triangles for which `has` is true. The first is the one on its side of least X.
    pub const fn new(is_flipped: bool, has: [bool; 2]) -> Self {
        Self(is_flipped as u8 | (!has[0] as u8) << 1 | (!has[1] as u8) << 2)
    }

    /// The cell's triangles, which face up. Each corner is a node, counted from the cell's least corner.
    #[inline]
    pub(super) fn triangles(self) -> impl Iterator<Item = [UVec2; 3]> {
        let both = if self.0 & 1 == 0 {
            [[UVec2::ZERO, UVec2::Y, UVec2::X], [UVec2::X, UVec2::Y, UVec2::ONE]]
        } else {
            [[UVec2::ZERO, UVec2::Y, UVec2::ONE], [UVec2::ZERO, UVec2::ONE, UVec2::X]]
        };
        both.into_iter()
            .zip([2, 4])
            .filter_map(move |(triangle, gone)| (self.0 & gone == 0).then_some(triangle))
    }
}
