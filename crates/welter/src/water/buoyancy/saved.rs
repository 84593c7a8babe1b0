//! The floating bodies as they are saved.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::contact::Contact;
use super::floater::Floater;
use super::parked_pose::ParkedPose;
use super::solver::ExternalLoad;
use super::{Boat, Buoyancy, Push, Resting, WaterDrag, WaterEvent};
use crate::base::{Clock, Id, Interner, Result, Saveable, SavedActiveTable, look_up};
use crate::geometry::BodyMotion;
use crate::math::Checksum;
use crate::water::Displacement;
use crate::water::displacement::SavedPiece;

#[derive(Serialize, Deserialize)]
pub(crate) struct SavedBuoyancy {
    /// Each shape is stored once, however many bodies have it.
    shapes: Vec<Vec<SavedPiece>>,
    floaters: SavedActiveTable<SavedFloater>,
    due: Vec<Id>,
    pushes: Vec<Push>,
    events: Vec<WaterEvent>,
}

#[derive(Serialize, Deserialize)]
struct SavedFloater {
    /// An index into the shapes.
    shape: usize,
    drag: WaterDrag,
    boat: Option<Boat>,
    motion: Option<BodyMotion>,
    reported: bool,
    contact: Contact,
    parked_pose: Option<ParkedPose>,
    external_load: ExternalLoad,
}

impl Saveable for Buoyancy {
    type Saved = SavedBuoyancy;

    fn saved(&self) -> SavedBuoyancy {
        let mut shapes = Interner::new();
        let floaters = self.floaters.mapped(|floater| {
            let Floater { displacement, drag, boat, motion, reported, contact, parked_pose, external_load } =
                floater.clone();
            let shape = shapes.intern(Checksum::of(&displacement).to_bits(), || displacement.saved());
            SavedFloater { shape, drag, boat, motion, reported, contact, parked_pose, external_load }
        });
        let (due, pushes, events) = (self.due.clone(), self.pushes.clone(), self.events.clone());
        SavedBuoyancy { shapes: shapes.items, floaters, due, pushes, events }
    }

    fn from_saved(record: SavedBuoyancy, _: &Clock, _: DVec3) -> Result<Self> {
        let SavedBuoyancy { shapes, floaters, due, pushes, events } = record;
        let shapes = shapes.into_iter().map(Displacement::from_saved).collect::<Result<Vec<_>>>()?;
        let floaters = floaters.into_live("max_bodies", |_, saved| {
            let SavedFloater { shape, drag, boat, motion, reported, contact, parked_pose, external_load } =
                saved;
            drag.check().and(boat.as_ref().map_or(Ok(()), Boat::check))?;
            motion.as_ref().map_or(Ok(()), BodyMotion::check).and(contact.check())?;
            Ok(Floater {
                displacement: look_up(&shapes, shape)?,
                drag,
                boat,
                motion,
                reported,
                contact,
                parked_pose,
                external_load,
            })
        })?;
        let active = floaters.active().map(|(id, _)| id);
        let (unreported, resting) = (active.clone().collect(), Resting::new(active));
        Ok(Buoyancy { floaters, due, pushes, events, unreported, resting, ..Buoyancy::new(0) })
    }
}
