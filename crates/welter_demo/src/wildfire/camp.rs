//! Lays out the camp. The ground is level, at height 0.

use bevy::prelude::*;
use bevy_welter::prelude::*;
use welter::Pose;

use crate::saves::Slot;
use crate::scenes::draw;

/// The middle of the hut's doorway, which faces +Z.
pub const DOOR: Vec3 = Vec3::new(10.0, 1.05, -1.5);
/// The middle of the wall, which runs from the path to the far edge of the meadow.
pub const WALL_X: f32 = 5.0;
pub(super) const CAMP: Vec3 = Vec3::new(-9.0, 0.0, 1.0);
/// The middle of the barrel, which stands across the path from the fire.
pub const BARREL: Vec3 = Vec3::new(-2.6, 0.45, 6.9);
pub(super) const MEADOW: Vec2 = Vec2::new(44.0, 30.0);
/// Half the hut's width, its height to the eaves, and its depth.
pub(super) const HUT: Vec3 = Vec3::new(2.6, 2.7, 4.6);
pub(super) const CHIMNEY: Vec3 = Vec3::new(DOOR.x + 1.5, 4.9, DOOR.z - 3.2);

/// What something in the camp is drawn as.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub enum Prop {
    /// A box of boards.
    Crate,
    /// A stack of hay.
    Hay,
    /// A ridge tent.
    Tent,
    /// Logs in a ring of stones.
    Campfire,
    /// The head of a torch on a post.
    Torch,
    /// A barrel of fuel.
    Barrel,
    /// A block of stones of this size.
    Masonry(Vec3),
}

/// The Z of the middle of the path.
pub(super) fn path_z(x: f32) -> f32 {
    4.9 - 0.008 * (x + 2.0) * (x + 2.0)
}

pub(super) fn meadow() -> GroundFuel {
    let edge = |side: f32| {
        (-7..=7).map(move |n| 3.2 * side * n as f32).map(move |x| Vec2::new(x, path_z(x) + 0.85 * side))
    };
    let bare = [
        Region::polygon(edge(1.0).chain(edge(-1.0))),
        Region::circle(2.9).moved(CAMP.xz() + Vec2::new(-0.8, 0.6)),
        Region::rectangle(2.0 * HUT.x + 1.0, HUT.z + 1.0).moved(DOOR.xz() - Vec2::Y * 0.5 * HUT.z),
        Region::circle(2.6).moved(DOOR.xz() + Vec2::Y * 2.3),
    ];
    GroundFuel::grass(Region::rectangle(MEADOW.x, MEADOW.y)).with_bare(bare)
}

pub(super) fn spawn_land(mut commands: Commands) {
    commands.spawn((Solid::new(Shape::cuboid(400.0, 1.0, 400.0)), Transform::from_xyz(0.0, -0.5, 0.0)));
    let mut masonry = |low: Vec3, high: Vec3| {
        let (size, place) = (high - low, Transform::from_translation(low.midpoint(high)));
        commands.spawn((Prop::Masonry(size), Solid::new(Shape::Cuboid { size }), place));
    };
    masonry(
        Vec3::new(WALL_X - 0.3, 0.0, -0.5 * MEADOW.y - 1.0),
        Vec3::new(WALL_X + 0.3, 1.25, path_z(WALL_X) - 0.5),
    );
    let (x, back, door) = (HUT.x, -HUT.z, DOOR.with_y(0.0));
    for [low, high] in [
        [[-x, 0.0, -0.4], [-0.6, HUT.y, 0.0]],
        [[0.6, 0.0, -0.4], [x, HUT.y, 0.0]],
        [[-0.6, 2.0 * DOOR.y, -0.4], [0.6, HUT.y, 0.0]],
        [[-x, 0.0, back], [0.4 - x, HUT.y, -0.4]],
        [[x - 0.4, 0.0, back], [x, HUT.y, -0.4]],
        [[0.4 - x, 0.0, back], [x - 0.4, HUT.y, back + 0.4]],
    ] {
        masonry(door + Vec3::from(low), door + Vec3::from(high));
    }
    masonry(CHIMNEY - Vec3::new(0.35, 2.0, 0.35), CHIMNEY + Vec3::new(0.35, 0.0, 0.35));
    let eaves = [[-x, 0.0], [x, 0.0], [-x, back], [x, back]].map(|[x, z]| Vec3::new(x, HUT.y, z));
    let ridge = [-x, x].map(|x| Vec3::new(x, HUT.y + 1.6, 0.5 * back));
    commands.spawn((
        Solid::new(Shape::convex_hull(eaves.into_iter().chain(ridge))),
        Transform::from_translation(door),
    ));
    commands.spawn((
        Smoke::chimney(),
        SmokeLook::new(Color::srgb(0.66, 0.67, 0.7)),
        Transform::from_translation(CHIMNEY),
    ));
}

pub(super) fn spawn_fuel(mut commands: Commands) {
    let mut slots = 0..;
    let mut slot = || Slot(slots.next().unwrap_or_default());
    commands.spawn((slot(), meadow()));
    commands.spawn((slot(), Prop::Campfire, Fire::campfire(), Transform::from_translation(CAMP)));
    for place in [DOOR + Vec3::new(-1.9, 0.75, 0.45), Vec3::new(-5.0, 1.8, path_z(-5.0) + 0.6)] {
        commands.spawn((slot(), Prop::Torch, Fire::torch(), Transform::from_translation(place)));
    }
    let placed = |[x, y, z]: [f32; 3], turn: f32| {
        Transform::from_xyz(x, y, z).with_rotation(Pose::IDENTITY.turned(Vec3::Y * turn).rotation)
    };
    let crates = [
        [-7.85, 0.5, 0.8],
        [-6.35, 0.5, 0.2],
        [-4.9, 0.5, 0.6],
        [-4.8, 0.5, -0.6],
        [-4.85, 1.5, 0.0],
        [-3.0, 0.5, 1.3],
        [-1.3, 0.5, 1.9],
        [3.2, 0.5, 0.4],
        // These two props are safe from the fire, behind the wall and across the path.
        [WALL_X + 0.95, 0.5, 1.0],
        [0.5, 0.5, 7.2],
    ];
    for (n, place) in crates.into_iter().enumerate() {
        let solid = Solid::new(Shape::cuboid(1.0, 1.0, 1.0));
        commands.spawn((
            slot(),
            Prop::Crate,
            solid,
            Flammable::WOOD.with_fuel(24.0),
            placed(place, 0.5 * draw(n) - 0.25),
        ));
    }
    let hay = FlammableShape(Shape::cone(1.15, 2.0));
    commands.spawn((slot(), Prop::Hay, Flammable::CLOTH.with_fuel(18.0), hay, placed([0.6, 1.0, -2.6], 0.0)));
    let corners = [[-1.3, 0.0], [1.3, 0.0], [0.0, 1.7]]
        .into_iter()
        .flat_map(|[x, y]| [-1.4, 1.4].map(|z| Vec3::new(x, y, z)));
    commands.spawn((
        slot(),
        Prop::Tent,
        Flammable::CLOTH,
        Solid::new(Shape::convex_hull(corners)),
        placed([-11.6, 0.0, -2.4], 0.55),
    ));
    let drum = FlammableShape(Shape::cylinder(0.3, 0.9));
    commands.spawn((
        slot(),
        Prop::Barrel,
        Flammable::WOOD.with_fuel(2.0),
        drum,
        Transform::from_translation(BARREL),
    ));
}
