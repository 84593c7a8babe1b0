//! The zone as it is saved.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{Spot, Zone, ZoneVolume};
use crate::base::{Id, Result, Table, check_point};
use crate::geometry::Located;
use crate::math::Checksum;

#[derive(Serialize, Deserialize)]
pub(crate) struct SavedZone {
    anchors: Table<(ZoneVolume, Vec3)>,
    spots: Table<(Vec3, f32)>,
    placed: Vec<Spot>,
    /// The released, the newly parked and the resumed.
    lists: [Vec<Id>; 3],
    is_stirred: bool,
    is_told: bool,
}

impl Zone {
    pub(crate) fn saved(&self) -> SavedZone {
        SavedZone {
            anchors: self.anchors.clone(),
            spots: self.spots.mapped(|spot| (spot.center, spot.radius)),
            placed: self.placed.clone(),
            lists: [&self.released, &self.newly_parked, &self.resumed].map(Vec::clone),
            is_stirred: self.is_stirred,
            is_told: self.is_told,
        }
    }
}

impl SavedZone {
    pub fn revived(self) -> Result<Zone> {
        let Self { anchors, spots, placed, lists: [released, newly_parked, resumed], is_stirred, is_told } =
            self;
        let anchors = anchors.revived("max_anchors", |_, (volume, center)| {
            volume.check().and(check_point("position", center)).map(|()| (volume, center))
        })?;
        placed.iter().try_for_each(|spot| spot.bounds().check())?;
        let digest = spots.iter().fold(0_u64, |sum, (id, _)| sum.wrapping_add(Checksum::of(id).to_bits()));
        let spots = Located::revived(spots, "parked", |id, (center, radius)| {
            let spot = Spot { id, center, radius };
            Ok((spot, spot.bounds()))
        })?;
        Ok(Zone { anchors, spots, digest, is_stirred, placed, released, newly_parked, resumed, is_told })
    }
}
