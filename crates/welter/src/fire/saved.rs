//! Fire as it is saved.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::ground::{Ground, MAX_SOAKED};
use super::orders::check_ball;
use super::patch::SavedPatch;
use super::thing::{SavedThing, Thing};
use super::{FireEvent, FireOrder, Fires, Patch};
use crate::base::{Clock, Id, MAX_CAPACITY, Result, Roll, Table, check_count, require};
use crate::geometry::Located;

#[derive(Serialize, Deserialize)]
pub(crate) struct SavedFires {
    things: Table<SavedThing>,
    burning: Vec<Id>,
    patches: Roll<SavedPatch>,
    max_cells: usize,
    refused_cells: u64,
    soaked: Vec<((Vec3, f32), f64)>,
    matches: Vec<(Vec3, f32)>,
    events: Vec<FireEvent>,
    waiting: Vec<FireOrder>,
    ordered: Vec<FireEvent>,
    moved: Vec<Id>,
}

impl Fires {
    pub(crate) fn saved(&self) -> SavedFires {
        SavedFires {
            things: self.things.mapped(Thing::saved),
            burning: self.burning.iter().map(|&(id, _)| id).collect(),
            patches: self.ground.patches.mapped(Patch::saved),
            max_cells: self.ground.capacity,
            refused_cells: self.ground.refused,
            soaked: self.ground.soaked.clone(),
            matches: self.ground.matches.clone(),
            events: self.events.clone(),
            waiting: self.waiting.clone(),
            ordered: self.ordered.clone(),
            moved: self.moved.clone(),
        }
    }
}

impl SavedFires {
    pub fn revived(self, clock: Clock) -> Result<Fires> {
        let Self {
            things,
            burning,
            patches,
            max_cells,
            refused_cells,
            soaked,
            matches,
            events,
            waiting,
            ordered,
            moved,
        } = self;
        let mut layout = 0_u64;
        let things = Located::revived(things, "max_flammables", |id, saved| {
            let thing = saved.revived(id)?;
            layout = layout.wrapping_add(thing.layout_digest());
            let bounds = thing.block.bounds();
            Ok((thing, bounds))
        })?;
        let is_lit = |&id: &Id| things.get(id).is_some_and(|thing| thing.lit.is_some());
        require("burning", burning.is_sorted_by(|a, b| a < b) && burning.iter().all(is_lit))?;
        let burning = burning.into_iter().filter_map(|id| Some((id, *things.slots().get(id)?))).collect();

        let patches = patches.revived("max_patches", |id, saved| saved.revived(id))?;
        require(
            "patches",
            patches.iter().all(|(id, _)| things.get(id).is_none()) && refused_cells < 1 << 62,
        )?;
        check_count("max_burning_cells", max_cells, 0..=MAX_CAPACITY).and(check_count(
            "soaked",
            soaked.len(),
            0..=MAX_SOAKED,
        ))?;
        soaked
            .iter()
            .map(|(ball, _)| ball)
            .chain(&matches)
            .try_for_each(|&(center, radius)| check_ball(center, radius))?;
        let ground = Ground { patches, refused: refused_cells, soaked, matches, ..Ground::new(0, max_cells) };
        Ok(Fires {
            things,
            layout,
            burning,
            ground,
            events,
            waiting,
            ordered,
            moved,
            ..Fires::new([0; 3], clock)
        })
    }
}
