//! The house: a hall with a gallery and stairs, and a wing with two rooms on each storey. North is -Z.

use bevy::prelude::*;
use bevy_welter::prelude::*;

use crate::building::{Block, table, wall};
use crate::saves::Slot;

/// The height of the upper floor, and of the ceiling over it, in metres.
pub const UPSTAIRS: f32 = 3.2;
const CEILING: f32 = 6.4;
const STEPS: u32 = 16;
/// The way that the moon shines.
pub const MOONLIGHT: Vec3 = Vec3::new(-0.25, -0.62, -0.75);
/// The lamps, each of which can be put out.
const LAMPS: [[f32; 3]; 6] = [
    [4.4, 1.9, 8.55],
    [6.45, 1.9, 4.4],
    [15.0, 1.9, 3.55],
    [23.45, 2.2, 12.4],
    [15.0, 5.1, 0.55],
    [3.5, 5.1, 0.55],
];
pub const GOBLET: Vec3 = Vec3::new(1.6, UPSTAIRS + 0.8, 4.0);
/// The place under the bedroom's window.
pub const WAY_OUT: Vec3 = Vec3::new(3.5, UPSTAIRS, 15.2);
pub const HEARTH: Vec3 = Vec3::new(15.0, 0.0, 15.3);

/// What a solid is made of.
#[derive(Component, Clone, Copy, PartialEq)]
pub enum Fabric {
    Flagstones,
    Stone,
    Wood,
    Cloth,
}

/// Spawns boxes, each from its least corner to its greatest.
struct Builder<'a, 'w, 's>(&'a mut Commands<'w, 's>);

impl Builder<'_, '_, '_> {
    fn block(&mut self, fabric: Fabric, low: [f32; 3], high: [f32; 3]) {
        let (low, high) = (Vec3::from(low), Vec3::from(high));
        let solid = Solid::new(Shape::Cuboid { size: high - low });
        self.0.spawn((fabric, solid, Transform::from_translation(low.midpoint(high))));
    }

    fn blocks(&mut self, fabric: Fabric, blocks: Vec<Block>) {
        blocks.into_iter().for_each(|[low, high]| self.block(fabric, low.into(), high.into()));
    }

    fn wall(&mut self, (axis, place): (Vec3, f32), span: [f32; 2], heights: [f32; 2], openings: &[[f32; 4]]) {
        self.blocks(Fabric::Stone, wall((axis, place, 0.15), span, heights, openings));
    }

    fn shell(&mut self) {
        let [door, window] = [[0.0, 2.2], [1.15, 2.5]]
            .map(|[sill, lintel]| move |middle: f32| [middle - 0.7, middle + 0.7, sill, lintel]);
        let tall = |middle: f32| [middle - 0.7, middle + 0.7, 1.6, 5.4];
        let ([x, z], whole) = ([Vec3::X, Vec3::Z], [0.0, CEILING]);
        self.block(Fabric::Flagstones, [-0.2, -0.3, -0.2], [24.2, 0.0, 16.2]);
        self.block(Fabric::Wood, [-0.2, CEILING, -0.2], [24.2, CEILING + 0.3, 16.2]);
        self.wall((x, 0.0), [0.0, 24.0], whole, &[]);
        self.wall((z, 0.0), [0.0, 16.0], whole, &[]);
        self.wall((z, 24.0), [0.0, 16.0], whole, &[]);
        self.wall((x, 16.0), [7.0, 24.0], whole, &[9.2, 11.8, 18.2, 20.8].map(tall));
        for (storey, doors) in
            [([0.0, UPSTAIRS], &[door(1.6), door(12.6)][..]), ([UPSTAIRS, CEILING], &[door(1.6)])]
        {
            self.wall((x, 16.0), [0.0, 7.0], storey, &[window(3.5)]);
            self.wall((x, 8.0), [0.0, 6.85], storey, &[door(2.7)]);
            self.wall((z, 7.0), [0.0, 15.85], storey, doors);
        }
        self.block(Fabric::Wood, [0.15, UPSTAIRS - 0.2, 0.15], [7.16, UPSTAIRS + 0.002, 15.85]);
    }

    fn gallery(&mut self) {
        self.block(Fabric::Wood, [7.16, UPSTAIRS - 0.2, 0.15], [23.85, UPSTAIRS, 3.0]);
        self.block(Fabric::Wood, [7.15, UPSTAIRS + 1.0, 2.89], [21.5, UPSTAIRS + 1.07, 2.98]);
        for x in (0..57).map(|n| 7.4 + 0.25 * n as f32) {
            self.block(Fabric::Wood, [x, UPSTAIRS, 2.91], [x + 0.045, UPSTAIRS + 1.0, 2.955]);
        }
        for x in [11.0, 15.0, 19.0] {
            self.block(Fabric::Stone, [x - 0.3, 0.0, 2.55], [x + 0.3, UPSTAIRS - 0.2, 3.15]);
        }
        for step in 1..=STEPS {
            let (near, top) = (11.5 - 0.5 * step as f32, UPSTAIRS * step as f32 / STEPS as f32);
            self.block(Fabric::Stone, [21.5, 0.0, near - 0.5], [23.85, top, near]);
            self.block(Fabric::Stone, [21.25, 0.0, near - 0.5], [21.5, top + 0.9, near]);
        }
    }

    fn furniture(&mut self) {
        self.blocks(Fabric::Wood, table([11.5, 0.0, 8.0], [6.0, 1.4]));
        self.blocks(Fabric::Wood, table([0.5, 0.0, 10.5], [1.1, 2.6]));
        self.blocks(Fabric::Wood, table([1.0, UPSTAIRS, 3.1], [1.1, 1.8]));
        self.block(Fabric::Cloth, [4.9, UPSTAIRS, 10.5], [6.85, UPSTAIRS + 0.6, 12.3]);
        self.block(Fabric::Cloth, [8.5, 0.0, 5.2], [10.1, 1.25, 5.9]);
        for [x, z] in [[0.15, 1.0], [0.15, 4.5]] {
            self.block(Fabric::Wood, [x, 0.0, z], [x + 0.5, 2.3, z + 2.5]);
        }
        for x in [13.7, 15.9] {
            self.block(Fabric::Stone, [x, 0.0, 14.8], [x + 0.4, 1.7, 15.85]);
        }
        self.block(Fabric::Stone, [13.6, 1.7, 14.7], [16.4, CEILING, 15.85]);
    }
}

pub fn spawn(mut commands: Commands) {
    let mut builder = Builder(&mut commands);
    builder.shell();
    builder.gallery();
    builder.furniture();
    let mut hearth = Fire::campfire();
    hearth.flame.smoke = 0.0;
    commands.spawn((hearth, Transform::from_translation(HEARTH)));
    for (place, number) in LAMPS.into_iter().zip(100..) {
        commands.spawn((
            Slot(number),
            Lamp::new(120.0).with_range(8.0),
            Transform::from_translation(place.into()),
        ));
    }
}
