//! Keeps the chunks that have been sampled, for as long as the solids in them stay the same.

#![expect(clippy::disallowed_types, reason = "the map is only looked up in, so its order counts for nothing")]

use std::collections::HashMap;

use glam::{DVec3, IVec3, Vec3};

use super::chunk::{Chunk, SIDE, SPACING};
use crate::geometry::{Bounds, Passes, SolidFilter, Solids, Stops};
use crate::math::Checksum;

/// Solids are this many metres fatter, which closes the cracks between them.
pub(super) const PADDING: f32 = 0.04;
/// The lattice is set off by this many metres, so that its points miss the faces of a level that is built on a grid.
const OFFSET: f32 = 0.263;
/// Once there are this many chunks, of 0.7 kB each, all are forgotten before the next search.
pub(super) const MAX_CHUNKS: usize = 4096;

/// Where the point (0, 0, 0) is. The lattice stays in place in the world at large, wherever its `origin` is.
pub(super) fn first_point(origin: DVec3) -> Vec3 {
    let size = f64::from(SPACING) * f64::from(SIDE);
    OFFSET - (origin - (origin / size).map(libm::floor) * size).as_vec3()
}

#[derive(Debug)]
struct Entry {
    chunk: Chunk,
    /// The digest of the solids in it, and the checksum of all solids when that was last found true.
    digest: u64,
    checked: Checksum,
}

#[derive(Debug, Default)]
pub(super) struct Lattice {
    /// Where the point (0, 0, 0) is, and what the solids that count stop.
    layout: Option<(Vec3, Stops)>,
    checksum: Checksum,
    slots: HashMap<IVec3, usize>,
    entries: Vec<Entry>,
}

impl Lattice {
    /// Gets ready for a search.
    pub fn prepare(&mut self, solids: &Solids, stops: Stops, origin: DVec3) {
        let layout = Some((first_point(origin), stops));
        if std::mem::replace(&mut self.layout, layout) != layout || self.entries.len() >= MAX_CHUNKS {
            self.slots.clear();
            self.entries.clear();
        }
        self.slots.reserve(MAX_CHUNKS - self.slots.len());
        self.entries.reserve(MAX_CHUNKS - self.entries.len());
        self.checksum = solids.checksum();
    }

    pub fn filter(&self) -> SolidFilter {
        SolidFilter::new(self.layout.map_or(Stops::NOTHING, |(_, stops)| stops)).passing(Passes::Characters)
    }

    #[inline]
    pub fn position(&self, point: IVec3) -> Vec3 {
        self.layout.map_or(Vec3::ZERO, |(corner, _)| corner) + point.as_vec3() * SPACING
    }

    pub fn point_near(&self, position: Vec3) -> IVec3 {
        ((position - self.position(IVec3::ZERO)) / SPACING + 0.5).map(libm::floorf).as_ivec3()
    }

    /// Gives the slot of a chunk, which it samples if it has to.
    pub fn require(&mut self, solids: &Solids, place: IVec3) -> usize {
        let known = self.slots.get(&place).copied();
        if let Some(slot) = known.filter(|&slot| self.entries[slot].checked == self.checksum) {
            return slot;
        }
        let (corner, filter, checked) =
            (self.position(place * SIDE), self.filter().with_padding(PADDING), self.checksum);
        let area = Bounds { low: corner, high: corner + SPACING * SIDE as f32 }.grown(2.0 * PADDING).padded();
        let digest = solids.digest_in(area, &filter);
        let sample = || Entry { chunk: Chunk::sample(solids, corner, &filter), digest, checked };
        match known {
            Some(slot) if self.entries[slot].digest == digest => self.entries[slot].checked = checked,
            Some(slot) => self.entries[slot] = sample(),
            None => {
                self.slots.insert(place, self.entries.len());
                self.entries.push(sample());
            }
        }
        known.unwrap_or(self.entries.len() - 1)
    }

    #[inline]
    pub fn chunk(&self, slot: usize) -> &Chunk {
        &self.entries[slot].chunk
    }
}
