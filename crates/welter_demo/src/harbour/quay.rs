//! Lays out the harbour. The sea is at height 0 and lies toward +Z, and a canal cuts the quay in two.

use bevy::prelude::*;
use bevy_welter::prelude::*;
use welter::Pose;

use super::town;
use crate::actors::guard::Enemy;
use crate::actors::hound::Hound;
use crate::actors::{Floor, Footprint, GUARDS, Health, PLAYERS, Player, face};
use crate::physics::spawn_static;
use crate::saves::Slot;
use crate::scenes::draw;

/// The heights of the quay, the canal's bed and the harbour's bed.
pub const TOP: f32 = 1.0;
const CANAL_BED: f32 = -0.45;
pub const BED: f32 = -3.0;
/// The Z of the house fronts, of the quay's edge, and of the harbour's mouth.
pub const FRONTS: f32 = -12.0;
pub const EDGE: f32 = 2.0;
pub const MOUTH: f32 = 33.0;
/// The X of the canal's middle, and half its width. Steps lead down both sides.
pub const CANAL: [f32; 2] = [10.0, 5.0];
const STEPS: u32 = 6;
const TREAD: f32 = 0.35;
/// The X of the walls at the quay's two ends.
const ENDS: [f32; 2] = [-34.0, 36.0];
pub const START: Vec2 = Vec2::new(-29.0, -3.0);
pub const BERTH: Vec3 = Vec3::new(27.9, 0.05, 11.3);
/// The middle of the spill beside the cargo.
pub const OIL: Vec2 = Vec2::new(28.3, -6.0);
pub const HEALTH: i32 = 4;
/// The foot of the lighthouse.
pub const LIGHTHOUSE: Vec3 = Vec3::new(18.0, TOP, 31.0);

/// What something is drawn as.
#[derive(Component, Clone, Copy)]
pub enum Prop {
    /// A block of the quay of this size, with a paved top.
    Wharf(Vec3),
    /// A stone wall of this size.
    Wall(Vec3),
    Crate,
    Barrel,
    Pile,
    /// The fire in a brazier on a post.
    Brazier,
}

fn height(place: Vec2) -> f32 {
    let down = (CANAL[1] - (place.x - CANAL[0]).abs()) / (STEPS as f32 * TREAD);
    TOP.lerp(CANAL_BED, down.clamp(0.0, 1.0))
}

fn on_floor(place: Vec2, above: f32) -> Transform {
    Transform::from_xyz(place.x, height(place) + above, place.y)
}

fn block(world: &mut World, low: [f32; 3], high: [f32; 3], prop: fn(Vec3) -> Prop) {
    let (low, high) = (Vec3::from(low), Vec3::from(high));
    spawn_static(world, &Shape::Cuboid { size: high - low }, low.midpoint(high)).insert(prop(high - low));
}

fn fence(world: &mut World, low: [f32; 2], high: [f32; 2]) {
    world.resource_mut::<Floor>().footprints.push(Footprint::between(low.into(), high.into()));
}

fn post(world: &mut World, center: Vec2, radius: f32) {
    world.resource_mut::<Floor>().footprints.push(Footprint {
        solid: None,
        center,
        half: Vec2::ZERO,
        radius,
    });
}

pub fn spawn(world: &mut World) {
    world.insert_resource(Floor { height, ..default() });
    spawn_stonework(world);
    town::spawn(world);
    spawn_cargo(world);
    spawn_actors(world);
}

fn spawn_stonework(world: &mut World) {
    let [west, east] = [CANAL[0] - CANAL[1], CANAL[0] + CANAL[1]];
    for (low, high) in [
        ([-80.0, BED, -24.0], [west, TOP, EDGE]),
        ([east, BED, -24.0], [80.0, TOP, EDGE]),
        ([west, BED, -24.0], [east, TOP, FRONTS]),
        // These are the jetty, the arm that the boat lies against, and the two breakwaters.
        ([23.5, BED, EDGE], [26.5, TOP, 15.0]),
        ([26.5, BED, 7.0], [30.5, TOP, 8.5]),
        ([-60.0, BED, 29.0], [20.5, TOP, 33.0]),
        ([35.5, BED, 29.0], [80.0, TOP, 33.0]),
    ] {
        block(world, low, high, Prop::Wharf);
    }
    let flight = STEPS as f32 * TREAD;
    block(world, [west + flight, BED, FRONTS], [east - flight, CANAL_BED, EDGE], Prop::Wharf);
    for (step, side) in (0..STEPS).flat_map(|step| [(step, -1.0), (step, 1.0)]) {
        let x = CANAL[0] + side * (CANAL[1] - (step as f32 + 0.5) * TREAD);
        block(
            world,
            [x - 0.5 * TREAD, BED, FRONTS],
            [x + 0.5 * TREAD, height(Vec2::X * x), EDGE],
            Prop::Wharf,
        );
    }
    for x in ENDS {
        block(world, [x - 0.4, TOP, FRONTS], [x + 0.4, TOP + 2.2, EDGE], Prop::Wall);
        fence(world, [x - 0.4, FRONTS], [x + 0.4, EDGE]);
    }
    for (low, high) in [
        ([-40.0, -20.0], [40.0, FRONTS]),
        ([-40.0, EDGE], [23.5, 20.0]),
        ([26.5, EDGE], [40.0, 20.0]),
        ([20.0, 15.0], [30.0, 20.0]),
    ] {
        fence(world, low, high);
    }
    for z in [10.0, 12.4] {
        spawn_static(world, &Shape::cylinder(0.18, 5.0), Vec3::new(29.4, -0.8, z)).insert(Prop::Pile);
    }
    let braziers = [[-25.0, -10.8], [-10.0, 1.4], [3.8, -10.8], [16.2, 1.4], [24.0, 14.4], [37.0, 31.0]];
    for place in braziers.map(Vec2::from) {
        let mut fire = Fire::campfire();
        (fire.radius, fire.flame.height, fire.flame.reach, fire.flame.smoke) = (0.26, 0.85, 0.5, 0.1);
        world.spawn((Prop::Brazier, fire, on_floor(place, 2.0)));
        post(world, place, 0.1);
    }
}

fn spawn_cargo(world: &mut World) {
    // Each stack is an X, a Z and a count of crates. A count of 0 stands for a barrel of oil.
    let stacks = [
        (-26.0, -5.2, 2),
        (-26.1, -4.0, 2),
        (-24.9, -4.7, 1),
        (-31.5, -10.5, 2),
        (-30.3, -10.7, 1),
        (-32.6, 0.6, 0),
        (-15.0, -11.0, 1),
        (-13.8, -11.0, 2),
        (-9.0, -5.5, 2),
        (-9.1, -4.3, 2),
        (-7.9, -5.0, 1),
        (1.5, -11.0, 0),
        (19.6, -5.6, 2),
        (19.5, -4.4, 2),
        (19.7, -6.8, 1),
        (29.3, -7.6, 2),
        (30.5, -7.2, 2),
        (31.7, -7.8, 1),
        (30.2, -8.6, 3),
        (30.9, -6.0, 1),
        (29.0, -6.2, 0),
        (32.2, -6.5, 0),
    ];
    for (n, (x, z, count)) in stacks.into_iter().enumerate() {
        let place = Vec2::new(x, z);
        post(world, place, 0.6);
        if count == 0 {
            world.spawn((
                Prop::Barrel,
                Solid::new(Shape::cylinder(0.42, 1.1)),
                Flammable::OIL,
                on_floor(place, 0.55),
            ));
        }
        for level in 0..count {
            let turn = Pose::IDENTITY.turned(Vec3::Y * (0.5 * draw((n, level as u32)) - 0.25)).rotation;
            let placed = on_floor(place, 0.5 + level as f32).with_rotation(turn);
            world.spawn((Prop::Crate, Solid::new(Shape::cuboid(1.0, 1.0, 1.0)), Flammable::WOOD, placed));
        }
    }
    world.spawn((GroundFuel::oil(Region::circle(1.5)), on_floor(OIL, 0.0)));
}

fn spawn_actors(world: &mut World) {
    let body = WaterSensor::new(Shape::compound([(Pose::at(Vec3::Y * 0.7), Shape::capsule(0.35, 0.7))]));
    let mut placed = on_floor(START, 0.0);
    face(&mut placed, Vec2::X);
    world.spawn((
        Slot(0),
        Player::default(),
        Health(HEALTH),
        Sight::new(17.0),
        PLAYERS,
        body.clone(),
        placed,
    ));
    world.spawn((Slot(1), Hound::default(), Health(2), GUARDS, body, on_floor(Vec2::new(-6.0, -2.0), 0.0)));
    let beats = [[[-17.0, -8.0], [-11.0, -8.0]], [[0.0, -9.5], [0.0, -5.0]], [[25.0, 3.0], [25.0, 8.0]]];
    for (posts, n) in beats.map(|beat| beat.map(Vec2::from)).into_iter().zip(2..) {
        let mut placed = on_floor(posts[0], 0.0);
        face(&mut placed, posts[1] - posts[0]);
        let sight = Sight::new(12.0).with_cone(65_f32.to_radians());
        world.spawn((Slot(n), Enemy::new(posts), Health(2), sight, GUARDS, placed));
    }
}
