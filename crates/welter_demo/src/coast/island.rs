//! The island's ground and its fresh water.

use bevy::math::DVec3;
use bevy::prelude::*;
use welter::{Region, RiverPoint, RiverSection, SeaState, Shape, Surface, Water, Wave};

use crate::noise::{noise, smoothstep};

/// The ground's side in metres, and its nodes along one.
pub const SIZE: f32 = 200.0;
pub const NODES: usize = 257;
pub const POND: Vec3 = Vec3::new(-4.0, 3.2, 2.0);
pub const POND_RADIUS: f32 = 8.0;
/// Boulders in the shallows: X, Z and radius.
pub const ROCKS: [[f32; 3]; 7] = [
    [-6.0, 45.0, 1.7],
    [-3.4, 46.8, 0.9],
    [-9.0, 48.5, 1.1],
    [38.0, 27.0, 2.1],
    [41.0, 29.5, 1.2],
    [36.5, 31.0, 0.8],
    [-11.0, 6.0, 0.9],
];

pub fn pond() -> Water {
    let breeze = [Wave::new(Vec2::X, 2.3, 0.004), Wave::new(Vec2::new(1.0, 0.8), 1.6, 0.003)];
    Water::lake(Region::circle(POND_RADIUS), 2.0).with_position(POND).with_sea(SeaState::from_waves(breeze))
}

/// The river runs from just under the pond's level to just under the sea's.
pub fn river() -> Water {
    let points = [
        ([-1.6, 3.185, 5.5], 7.0, 0.2),
        ([0.9, 3.185, 9.0], 6.5, 0.4),
        ([2.9, 3.12, 12.0], 6.0, 1.5),
        ([5.0, 2.55, 17.0], 5.6, 2.3),
        ([5.5, 1.35, 23.0], 5.6, 2.6),
        ([9.0, 0.6, 29.0], 6.2, 2.0),
        ([13.5, 0.15, 34.5], 7.5, 1.6),
        ([16.0, -0.12, 41.0], 10.0, 1.2),
        ([17.0, -0.45, 47.0], 12.0, 0.9),
    ];
    Water::river(points.map(|(position, width, speed)| RiverPoint::new(position.into(), width, speed)))
}

pub struct Island {
    sections: Vec<RiverSection>,
}

impl Island {
    pub fn new() -> Self {
        let surface = Surface::new(&river(), 0.0, DVec3::ZERO).expect("the river is valid");
        Self { sections: surface.river().iter().step_by(3).copied().collect() }
    }

    /// The river's middle at a share of its length.
    pub fn along_river(&self, share: f32) -> Vec3 {
        let [left, right] = self.sections[(share * self.sections.len() as f32) as usize].ends;
        left.midpoint(right)
    }

    /// The distance from the river's middle as a share of half its width, and its level there.
    pub fn beside_river(&self, place: Vec2) -> (f32, f32) {
        let measure = |[from, to]: &[RiverSection; 2]| {
            let [a, b] = [from, to].map(|cut| cut.ends[0].midpoint(cut.ends[1]));
            let share = ((place - a.xz()).dot((b - a).xz()) / (b - a).xz().length_squared()).clamp(0.0, 1.0);
            let nearest = a + (b - a) * share;
            (2.0 * nearest.xz().distance(place) / from.ends[0].distance(from.ends[1]), nearest.y)
        };
        self.sections.array_windows().map(measure).fold((f32::MAX, 0.0), |a, b| if b.0 < a.0 { b } else { a })
    }

    pub fn height(&self, place: Vec2) -> f32 {
        let rough = |size: f32, octaves: u32| noise(place / size + 500.0, 1024, octaves) - 0.5;
        let inland = 41.0 + 15.0 * rough(30.0, 2) - (place * Vec2::new(0.92, 1.05)).length();
        let (out, hill) = ((-inland).max(0.0), smoothstep(30.0, 0.0, place.distance(Vec2::new(-6.0, -17.0))));
        let rim = smoothstep(
            0.3 * SIZE,
            0.5 * SIZE,
            place.length()
                + 45.0 * (rough(28.0, 3) + 0.1).max(-0.05) * smoothstep(45.0, 75.0, place.length()),
        );
        let seabed = -0.085 * out - 0.0016 * out * out - 28.0 * rim * rim
            + 1.6 * rough(9.0, 3) * smoothstep(2.0, 22.0, out);
        let land = 0.085 * inland.min(14.0)
            + smoothstep(7.0, 30.0, inland)
                * (2.3 + hill * (11.0 + 9.0 * rough(11.0, 4)) + 1.6 * rough(7.0, 3));
        let mut height = if inland > 0.0 { land } else { seabed };

        let from_pond = place.distance(POND.xz()) / (POND_RADIUS * (0.8 + 0.22 * rough(5.0, 2)));
        let bowl = POND.y - 1.5 + 2.0 * smoothstep(0.3, 1.35, from_pond);
        height = bowl.lerp(height, smoothstep(1.3, 2.6, from_pond));

        let (from_river, level) = self.beside_river(place);
        let channel = level + 0.35
            - (1.2 + 0.55 * smoothstep(2.2, 1.0, from_pond))
                * smoothstep(1.15, 0.25, from_river + 0.25 * rough(2.5, 2));
        let carved = channel.lerp(height, smoothstep(1.1, 3.2, from_river));
        // Banks are raised only on land, and never across the pond.
        carved.min(height).lerp(carved, smoothstep(0.1, 0.6, level) * smoothstep(1.1, 1.9, from_pond))
    }

    pub fn ground(&self) -> Shape {
        let height = |node: UVec2| self.height((node.as_vec2() / (NODES - 1) as f32 - 0.5) * SIZE);
        let field = welter::HeightField::from_fn(UVec2::splat(NODES as u32), Vec2::splat(SIZE), height)
            .expect("the heights are finite");
        Shape::mesh(field.vertices(), field.triangles())
    }

    /// Gives each boulder's middle and radius.
    pub fn rocks(&self) -> [(Vec3, f32); ROCKS.len()] {
        ROCKS.map(|[x, z, radius]| (Vec3::new(x, self.height(Vec2::new(x, z)) + 0.4 * radius, z), radius))
    }
}
