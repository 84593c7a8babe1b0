//! The compartments as they are saved.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::fitting::Fitting;
use super::settings::Compartment;
use super::space::{Flood, Space};
use super::table::Compartments;
use crate::base::{Id, MAX_SAVED_DISTANCE, Result, Table, check_vector};
use crate::math::Pose;

#[derive(Serialize, Deserialize)]
pub(in crate::water) struct SavedCompartments {
    spaces: Table<SavedSpace>,
    fittings: Table<Fitting>,
}

#[derive(Serialize, Deserialize)]
struct SavedSpace {
    settings: Compartment,
    is_implied: bool,
    pose: Option<Pose>,
    flood: Flood,
}

/// A body or a shift of the origin may have taken a pose farther than a game can set it. This checks its position, and gives the rest.
fn check_far(pose: Pose) -> Result<Pose> {
    check_vector("position", pose.position, MAX_SAVED_DISTANCE).map(|()| Pose::new(Vec3::ZERO, pose.rotation))
}

impl Compartments {
    /// It is `None` if there is nothing to save.
    pub fn saved(&self) -> Option<SavedCompartments> {
        let spaces = self.spaces.mapped(|space| SavedSpace {
            settings: space.settings.clone(),
            is_implied: space.is_implied,
            pose: space.pose,
            flood: space.flood,
        });
        (!self.is_empty() || self.has_fittings())
            .then(|| SavedCompartments { spaces, fittings: self.fittings.clone() })
    }

    pub fn from_saved(record: SavedCompartments, seconds: f64) -> Result<Self> {
        let (mut carried, mut shapes) = (Vec::<(Id, Id)>::new(), Vec::<Space>::new());
        let spaces = record.spaces.into_live(
            "compartments",
            |id, SavedSpace { settings, is_implied, pose, flood }| {
                Compartment { pose: check_far(settings.pose)?, ..settings.clone() }.check()?;
                pose.map_or(Ok(()), |pose| check_far(pose)?.check()).and(flood.check())?;
                let like = shapes.iter().rev().take(32).find(|other| other.has_shape_of(&settings));
                let (is_new, mut space) = (like.is_none(), Space::new(&settings, like)?);
                shapes.extend(is_new.then(|| space.clone()));
                (space.is_implied, space.flood) = (is_implied, flood);
                pose.into_iter().for_each(|pose| space.place(pose));
                space.show();
                carried.extend(settings.body.map(|body| (body, id)));
                Ok(space)
            },
        )?;
        carried.sort_unstable();
        let fittings = record.fittings.into_live("openings and pumps", |_, fitting| {
            let mut near = fitting;
            *near.device.pose_mut() = check_far(fitting.device.place().0)?;
            near.check().map(|()| fitting)
        })?;
        let mut all = Self::new(seconds);
        (all.spaces, all.fittings, all.carried) = (spaces, fittings, carried);
        all.index_places();
        all.set_time(seconds);
        Ok(all)
    }
}
