//! Hills, a gorge with a river that runs along Z between them, and the one bridge over that.

use bevy::prelude::*;
use bevy_welter::prelude::*;
use welter::HeightField;

use crate::actors::PLAYERS;
use crate::noise::{noise, smoothstep};
use crate::scenes::draw;

/// The side of the map, in metres, and its nodes along a side.
pub const SIDE: f32 = 180.0;
pub const NODES: u32 = 181;
/// The banks of the gorge are this many metres from its middle.
pub const BANK: f32 = 11.0;
/// The size of the bridge's deck, and the height of its top.
pub const DECK: Vec3 = Vec3::new(2.0 * BANK + 2.0, 0.6, 7.0);
pub const DECK_TOP: f32 = 7.05;

/// The height of the land.
pub fn height(place: Vec2) -> f32 {
    let hills = 7.0
        + 26.0 * (noise(place / 55.0 + 7.3, 1024, 3) - 0.47) * smoothstep(BANK, 3.0 * BANK, place.length());
    let bed = 0.2 + 0.8 * noise(place / 6.0 + 90.0, 1024, 2);
    bed.lerp(hills.max(3.5), smoothstep(3.0, BANK, place.x.abs()))
}

/// Where someone stands, on the land or on the bridge.
pub fn on_ground(place: Vec2) -> Vec3 {
    let is_on_deck = place.abs().cmplt(0.5 * DECK.xz()).all();
    Vec3::new(place.x, if is_on_deck { DECK_TOP } else { height(place) }, place.y)
}

/// The place to head for on the way to a goal, which is over the bridge if that is on the other bank.
pub fn next_place(from: Vec2, goal: Vec2) -> Vec2 {
    let (side, lane) = (from.x.signum(), from.y.clamp(-0.4 * DECK.z, 0.4 * DECK.z));
    if from.x.abs() < BANK {
        Vec2::new(goal.x.signum() * (BANK + 2.0), lane)
    } else if goal.x * side > 0.0 {
        goal.with_x(side * goal.x.abs().max(BANK + 1.0))
    } else {
        Vec2::new(if (from.y - lane).abs() < 0.3 { 0.0 } else { side * (BANK + 2.0) }, lane)
    }
}

/// The foot and the height of each tree. They stand in a few woods.
pub fn trees() -> impl Iterator<Item = (Vec3, f32)> {
    let places =
        (0..900_u32).map(|n| (n, (Vec2::new(draw((n, 0_u32)), draw((n, 1_u32))) - 0.5) * (SIDE - 8.0)));
    let is_wooded = |place: Vec2| {
        noise(place / 30.0 + 41.0, 1024, 2) > 0.57 && place.x.abs() > BANK + 2.0 && place.y.abs() > 26.0
    };
    places
        .filter(move |&(_, place)| is_wooded(place))
        .map(|(n, place)| (on_ground(place), 6.0 + 3.0 * draw((n, 2_u32))))
}

pub fn spawn(mut commands: Commands) {
    let node = |node: UVec2| height((node.as_vec2() / (NODES - 1) as f32 - 0.5) * SIDE);
    let hills =
        HeightField::from_fn(UVec2::splat(NODES), Vec2::splat(SIDE), node).expect("the hills are in range");
    commands.spawn(Solid::new(Shape::HeightField(hills)));
    commands.spawn((
        Solid::new(Shape::Cuboid { size: DECK }),
        Transform::from_xyz(0.0, DECK_TOP - 0.5 * DECK.y, 0.0),
    ));
    commands.spawn(Water::river(
        [-0.5 * SIDE, 0.5 * SIDE].map(|z| RiverPoint::new(Vec3::new(0.0, 1.7, z), 13.0, 1.2)),
    ));
    for (foot, tall) in trees() {
        let crown = Solid::new(Shape::cylinder(0.17 * tall, 0.6 * tall)).with_transmittance(0.4);
        commands.spawn((crown, Transform::from_translation(foot + Vec3::Y * 0.42 * tall)));
    }
    let corner = Vec3::new(-0.5 * SIDE, 0.0, -0.5 * SIDE);
    commands
        .spawn(TeamGrid::new(PLAYERS, GridSettings::new(corner, Vec3::new(SIDE, DECK_TOP + 1.0, SIDE), 1.5)));
}
