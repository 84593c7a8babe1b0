//! Rooms to burn things in, built of plain boxes.

use welter::glam::Vec3;
use welter::{FireShape, Flammable, Id, Pose, Shape};

use crate::level::Level;

/// An opening in a wall: which wall, as 0 to 3 for -X, +X, -Z and +Z, its stretch along that, and its sill and lintel.
pub type Opening = (usize, [f32; 2], [f32; 2]);

pub const WALL: f32 = 0.2;

impl Level {
    pub fn grounded(mut self) -> Self {
        self.slab(Pose::IDENTITY, [-200.0, -1.0, -200.0], [200.0, 0.0, 200.0]);
        self
    }

    pub fn slab(&mut self, frame: Pose, low: impl Into<Vec3>, high: impl Into<Vec3>) -> Id {
        let (low, high) = (low.into(), high.into());
        self.solid(&Shape::Cuboid { size: high - low }, frame.transform_pose(Pose::at(low.midpoint(high))))
    }

    /// Four walls round the origin of `frame`, each with at most one opening. It gives what shuts each opening.
    pub fn walls(&mut self, frame: Pose, size: [f32; 3], openings: &[Opening]) -> Vec<Id> {
        let mut shutters = Vec::new();
        for wall in 0..4 {
            let (across, along, side) =
                (wall / 2 * 2, 2 - wall / 2 * 2, if wall % 2 == 0 { -1.0 } else { 1.0 });
            let mut piece = |[start, end]: [f32; 2], [bottom, top]: [f32; 2]| {
                let [mut a, mut b] = [Vec3::Y * bottom, Vec3::Y * top];
                (a[across], b[across]) = (side * 0.5 * size[across], side * (0.5 * size[across] + WALL));
                (a[along], b[along]) = (start, end);
                (top > bottom).then(|| self.slab(frame, a.min(b), a.max(b)))
            };
            let (end, whole) = (0.5 * size[along] + WALL, [0.0, size[1]]);
            let Some(&(_, span, [sill, lintel])) = openings.iter().find(|it| it.0 == wall) else {
                piece([-end, end], whole);
                continue;
            };
            for (span, heights) in [
                ([-end, span[0]], whole),
                ([span[1], end], whole),
                (span, [0.0, sill]),
                (span, [lintel, size[1]]),
            ] {
                piece(span, heights);
            }
            shutters.extend(piece(span, [sill, lintel]));
        }
        shutters
    }

    /// The same under a ceiling.
    pub fn roofed(&mut self, frame: Pose, size @ [x, y, z]: [f32; 3], openings: &[Opening]) -> Vec<Id> {
        self.slab(frame, [-0.5 * x - WALL, y, -0.5 * z - WALL], [0.5 * x + WALL, y + WALL, 0.5 * z + WALL]);
        self.walls(frame, size, openings)
    }

    pub fn open(&mut self, shutter: Id) {
        self.0.solids_mut().remove(shutter).unwrap();
    }

    /// A solid that burns.
    pub fn thing(&mut self, flammable: Flammable, shape: &Shape, place: impl Into<Vec3>) -> Id {
        let pose = Pose::at(place.into());
        let id = self.solid(shape, pose);
        self.0.fires_mut().set_flammable(id, &flammable, &FireShape::new(shape).unwrap(), pose).unwrap();
        id
    }

    pub fn crate_at(&mut self, flammable: Flammable, [x, z]: [f32; 2]) -> Id {
        self.thing(flammable, &Shape::cuboid(1.0, 1.0, 1.0), [x, 0.5, z])
    }

    pub fn has_caught(&self, id: Id) -> bool {
        let burn = self.0.fires().burn(id).unwrap();
        burn.intensity.is_some() || burn.burnt > 0.0
    }

    pub fn density(&self, point: impl Into<Vec3>) -> f32 {
        self.0.smoke(point.into()).unwrap()
    }

    pub fn clearness(&self, from: impl Into<Vec3>, to: impl Into<Vec3>) -> f32 {
        self.0.transmittance(from.into(), to.into()).unwrap()
    }

    pub fn gathered(&self) -> f32 {
        self.0.smokes().layers().map(|(_, layer)| layer.amount()).sum()
    }
}
