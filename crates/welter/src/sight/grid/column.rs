//! What the solids leave open over one cell of a team's grid.

use glam::{IVec2, Vec2};

use super::GridSettings;
use crate::geometry::{Passes, Slab, SolidFilter, Solids, Stops};

/// A cell has at most this many floors over its lowest.
pub(super) const UPPER_FLOORS: usize = 3;
/// Stands for a height that is not there.
pub(super) const NO_HEIGHT: f32 = 1.0e30;
/// A floor has this many metres free over it.
const HEADROOM: f32 = 1.3;
/// Parts that are no more than this many metres apart count as joined.
const SEAM: f32 = 0.05;
/// A solid stands in a cell if it comes within this many cells of its centre. It is half a diagonal,
/// so that even a thin, slanting wall leaves no gap for a ray to step through.
pub(super) const CELL_RADIUS: f32 = 0.71;
/// Solids count up to this many metres over a grid's height, since they may hide the ground from a flyer.
const SKY: f32 = 500.0;
/// The most parts along a vertical line that are told apart. All above them is taken to be in doubt.
const MAX_SLABS: usize = 48;

/// An actor's building does not hide from itself, so it makes no floor and blocks nothing for certain. It only leaves doubt.
const FLOORS: SolidFilter = SolidFilter::new(Stops::SIGHT).passing(Passes::Actors);

/// All heights are world Y.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Column {
    /// The lowest height at which one can stand at the cell's centre.
    pub ground: f32,
    /// The centre is solid all the way up to here.
    pub filled: f32,
    /// Nothing is anywhere in the cell between these two heights.
    pub top: f32,
    pub ceiling: f32,
    /// Whether the ground is terrain with nothing on it, and so is taken to be as high across the cell as at its centre.
    pub is_plain: bool,
    /// The higher floors at the centre, from the lowest up.
    pub upper: [f32; UPPER_FLOORS],
}

impl Column {
    /// The heights of its floors, from the lowest up.
    #[inline]
    pub fn heights(&self) -> impl Iterator<Item = f32> + use<> {
        std::iter::once(self.ground).chain(self.upper).take_while(|&it| it != NO_HEIGHT)
    }

    /// The number of the floor that an eye at this height is over.
    pub fn floor_under(&self, eye: f32) -> usize {
        self.upper.iter().take_while(|&&floor| floor < eye).count()
    }

    pub fn sample(settings: &GridSettings, solids: &Solids, cell: IVec2) -> Self {
        let (place, mut room) = (settings.center_of(cell), [Slab::default(); MAX_SLABS]);
        let heights = [settings.corner.y, settings.corner.y + settings.height + SKY];
        let mut column = Self::floors(settings, solids.slabs_along((place, 0.0), heights, FLOORS, &mut room));
        column.find_opening(solids, (place, CELL_RADIUS * settings.cell_size), heights);
        column
    }

    fn floors(settings: &GridSettings, slabs: &[Slab]) -> Self {
        // There is nothing under terrain, while a bridge may span the grid's own ground.
        let base = slabs.first().filter(|slab| slab.is_surface).map_or(settings.corner.y, |slab| slab.top);
        let joined = |gap: f32| {
            move |top: f32, slab: &Slab| if slab.bottom <= top + gap { top.max(slab.top) } else { top }
        };
        let (ground, filled) =
            (slabs.iter().fold(base, joined(HEADROOM)), slabs.iter().fold(base, joined(SEAM)));
        let next = |floor: &f32| {
            let lowest = slabs.iter().find(|slab| slab.bottom > *floor)?;
            Some(slabs.iter().fold(lowest.top, joined(HEADROOM)))
        };
        let mut higher = std::iter::successors(next(&ground), next)
            .filter(|&floor| floor <= settings.corner.y + settings.height);
        Self {
            ground,
            filled,
            top: ground,
            ceiling: NO_HEIGHT,
            is_plain: true,
            upper: std::array::from_fn(|_| higher.next().unwrap_or(NO_HEIGHT)),
        }
    }

    /// Narrows the opening over the ground to what is free across the whole cell.
    fn find_opening(&mut self, solids: &Solids, around: (Vec2, f32), heights: [f32; 2]) {
        let mut room = [Slab::default(); MAX_SLABS];
        let slabs = solids.slabs_along(
            around,
            heights,
            SolidFilter::new(Stops::SIGHT | Stops::DIMS_SIGHT).passing(Passes::Units),
            &mut room,
        );
        for slab in slabs {
            if slab.bottom > self.top.max(self.ground + HEADROOM) {
                self.ceiling = slab.bottom;
                return;
            }
            // Terrain rises at most so far within the cell.
            if !slab.is_surface || slab.bottom > self.ground + 2.0 * around.1 || self.filled != self.ground {
                (self.top, self.is_plain) = (self.top.max(slab.top), false);
            }
        }
        if slabs.len() == MAX_SLABS {
            self.ceiling = self.top;
        }
    }
}
