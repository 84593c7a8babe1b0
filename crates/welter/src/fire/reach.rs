//! How far a command to light or douse reaches.

use glam::Vec3;

use super::patch::CLEARANCE;
use crate::geometry::{Passes, SolidFilter, Solids, Stops};

/// A ball that lights or douses, and the solids that shield from it.
#[derive(Clone, Copy)]
pub(super) struct Reach<'a> {
    pub center: Vec3,
    pub radius: f32,
    pub walls: Option<&'a Solids>,
}

impl Reach<'_> {
    pub const FILTER: SolidFilter = SolidFilter::new(Stops::HEAT).passing(Passes::LooseThings);

    /// Moves a centre that has sunk a little into a wall back out, as an arrow's has, so that the wall still shields its far side.
    pub fn surfaced(self) -> Self {
        let found = self.walls.and_then(|walls| walls.way_out(self.center, &Self::FILTER));
        let found =
            found.filter(|&(depth, _)| depth > 0.01).map(|(depth, way)| (depth, self.center + way * depth));
        found.map_or(self, |(depth, center)| Self { center, radius: self.radius + depth, ..self })
    }

    /// Whether no wall stands between the ball's centre and a point just over the ground.
    pub fn is_open_to(&self, point: Vec3) -> bool {
        let over = Vec3::Y * CLEARANCE;
        !self.walls.is_some_and(|walls| walls.separates(self.center + over, point + over, &Self::FILTER))
    }
}
