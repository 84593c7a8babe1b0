//! The floating bodies as they are saved.

use serde::{Deserialize, Serialize};

use super::berth::Berth;
use super::contact::Contact;
use super::floater::Floater;
use super::solver::Memory;
use super::{Boat, Buoyancy, Push, WaterDrag, WaterEvent};
use crate::base::{Catalogue, Id, Result, Roll, look_up};
use crate::geometry::BodyMotion;
use crate::math::Checksum;
use crate::water::Displacement;
use crate::water::displacement::SavedPiece;

#[derive(Serialize, Deserialize)]
pub(crate) struct SavedBuoyancy {
    shapes: Vec<Vec<SavedPiece>>,
    floaters: Roll<SavedFloater>,
    due: Vec<Id>,
    pushes: Vec<Push>,
    events: Vec<WaterEvent>,
}

#[derive(Serialize, Deserialize)]
struct SavedFloater {
    shape: usize,
    drag: WaterDrag,
    boat: Option<Boat>,
    motion: Option<BodyMotion>,
    reported: bool,
    contact: Contact,
    berth: Option<Berth>,
    memory: Memory,
}

impl Buoyancy {
    pub(crate) fn saved(&self) -> SavedBuoyancy {
        let mut shapes = Catalogue::new();
        let floaters = self.floaters.mapped(|floater| {
            let Floater { displacement, drag, boat, motion, reported, contact, berth, memory } =
                floater.clone();
            let shape = shapes.place(Checksum::of(&displacement).to_bits(), || displacement.saved());
            SavedFloater { shape, drag, boat, motion, reported, contact, berth, memory }
        });
        let (due, pushes, events) = (self.due.clone(), self.pushes.clone(), self.events.clone());
        SavedBuoyancy { shapes: shapes.items, floaters, due, pushes, events }
    }
}

impl SavedBuoyancy {
    pub fn revived(self) -> Result<Buoyancy> {
        let Self { shapes, floaters, due, pushes, events } = self;
        let shapes = shapes.into_iter().map(Displacement::revived).collect::<Result<Vec<_>>>()?;
        let floaters = floaters.revived("max_bodies", |_, saved| {
            let SavedFloater { shape, drag, boat, motion, reported, contact, berth, memory } = saved;
            drag.check().and(boat.as_ref().map_or(Ok(()), Boat::check))?;
            motion.as_ref().map_or(Ok(()), BodyMotion::check)?;
            Ok(Floater {
                displacement: look_up(&shapes, shape)?,
                drag,
                boat,
                motion,
                reported,
                contact,
                berth,
                memory,
            })
        })?;
        Ok(Buoyancy { floaters, due, pushes, events, ..Buoyancy::new(0) })
    }
}
