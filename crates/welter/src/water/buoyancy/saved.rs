//! The floating bodies as they are saved.

use std::sync::Arc;

use glam::{DVec3, Vec2};
use serde::{Deserialize, Serialize};

use super::contact::Contact;
use super::external_load::ExternalLoad;
use super::floater::Floater;
use super::parked_pose::ParkedPose;
use super::{Boat, Buoyancy, Push, Resting, WaterDrag, WaterEvent};
use crate::base::{
    Clock, Id, Interner, MAX_SAVED_DISTANCE, Result, Saveable, SavedActiveTable, check_vector, look_up,
};
use crate::geometry::BodyMotion;
use crate::math::Checksum;
use crate::water::Displacement;
use crate::water::displacement::SavedPiece;
use crate::water::enclosure::Cavity;

#[derive(Serialize, Deserialize)]
pub(crate) struct SavedBuoyancy {
    /// Each shape is stored once, however many bodies have it.
    shapes: Vec<Vec<SavedPiece>>,
    floaters: SavedActiveTable<SavedFloater>,
    due: Vec<Id>,
    pushes: Vec<Push>,
    events: Vec<WaterEvent>,
    #[serde(default)]
    bathers: Vec<Id>,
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
    #[serde(default)]
    cavity: Option<Cavity>,
    #[serde(default)]
    anchorage: Option<Vec2>,
}

impl Saveable for Buoyancy {
    type Saved = SavedBuoyancy;

    fn saved(&self) -> SavedBuoyancy {
        let mut shapes = Interner::new();
        let floaters = self.floaters.mapped(|floater| {
            let Floater {
                displacement,
                drag,
                boat,
                motion,
                reported,
                contact,
                parked_pose,
                external_load,
                cavity,
                anchorage,
            } = floater.clone();
            let shape = shapes.intern(Checksum::of(&displacement).to_bits(), || displacement.saved());
            let cavity = cavity.as_deref().cloned();
            SavedFloater {
                shape,
                drag,
                boat,
                motion,
                reported,
                contact,
                parked_pose,
                external_load,
                cavity,
                anchorage,
            }
        });
        let (due, pushes, events) = (self.due.clone(), self.pushes.clone(), self.events.clone());
        SavedBuoyancy { shapes: shapes.items, floaters, due, pushes, events, bathers: self.bathers.clone() }
    }

    fn from_saved(record: SavedBuoyancy, _: &Clock, _: DVec3) -> Result<Self> {
        let SavedBuoyancy { shapes, floaters, due, pushes, events, bathers } = record;
        let shapes = shapes.into_iter().map(Displacement::from_saved).collect::<Result<Vec<_>>>()?;
        let floaters = floaters.into_live("max_bodies", |_, saved| {
            let SavedFloater {
                shape,
                drag,
                boat,
                motion,
                reported,
                contact,
                parked_pose,
                external_load,
                cavity,
                anchorage,
            } = saved;
            drag.check().and(boat.as_ref().map_or(Ok(()), Boat::check))?;
            motion.as_ref().map_or(Ok(()), BodyMotion::check).and(contact.check())?;
            check_vector("anchorage", anchorage.unwrap_or_default().extend(0.0), MAX_SAVED_DISTANCE)
                .and(external_load.check())?;
            Ok(Floater {
                cavity: cavity.map(Arc::new),
                anchorage,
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
        let all = || (0..floaters.len()).map(|row| (floaters.id_at(row), floaters.row(row)));
        let mut tubs: Vec<Id> = all().filter(|(_, it)| it.cavity.is_some()).map(|(id, _)| id).collect();
        tubs.sort_unstable();
        Ok(Buoyancy { floaters, due, pushes, events, unreported, resting, tubs, bathers, ..Buoyancy::new(0) })
    }
}
