//! The soldiers and the buildings, and how they march and fight.

use bevy::prelude::*;
use bevy_welter::prelude::*;
use serde::{Deserialize, Serialize};

use super::land::{next_place, on_ground};
use crate::actors::{GUARDS, PLAYERS, face};
use crate::saves::Slot;

/// A soldier strikes what its team sees within this many metres, once in this many ticks.
const WEAPON_RANGE: f32 = 13.0;
pub(super) const RELOAD_TICKS: u32 = 50;

/// What a unit is.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Kind {
    /// It marches and fights.
    Soldier,
    /// It is quick, sees far and detects the cloaked. It does not fight.
    Scout,
    /// A cloaked soldier.
    Spy,
    /// The building whose fall ends the game.
    Keep,
    /// A tower with a radar.
    Tower,
    /// A building that the enemy takes down in time.
    Hut,
}

impl Kind {
    /// The size of a building, in metres.
    pub(super) fn size(self) -> Option<Vec3> {
        match self {
            Self::Keep => Some(Vec3::new(9.0, 7.0, 9.0)),
            Self::Tower => Some(Vec3::new(3.0, 9.0, 3.0)),
            Self::Hut => Some(Vec3::new(6.0, 3.0, 4.5)),
            _ => None,
        }
    }

    fn health(self) -> i32 {
        self.size().map_or(6, |size| (size.element_product() / 8.0) as i32 + 10)
    }

    /// Its speed in m/s, and its range of sight in metres.
    fn speed_and_range(self) -> [f32; 2] {
        match self {
            Self::Scout => [8.0, 32.0],
            Self::Soldier | Self::Spy => [4.0, 20.0],
            Self::Keep | Self::Tower => [0.0, 30.0],
            Self::Hut => [0.0, 12.0],
        }
    }
}

/// A soldier or a building.
#[derive(Component, Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Unit {
    /// What it is.
    pub kind: Kind,
    /// The hits that it can still take.
    pub health: i32,
    /// Where it is going, along X and Z.
    pub goal: Vec2,
    /// The ticks until it can strike again, and the place that it last struck.
    pub(super) reload: (u32, Vec3),
}

impl Unit {
    fn is_ruined(&self) -> bool {
        self.kind.size().is_some() && 2 * self.health < self.kind.health()
    }
}

/// A place in a squad's ranks, from its middle.
pub(super) fn rank(Slot(number): Slot) -> Vec2 {
    2.2 * (UVec2::new(number / 5 % 5, number % 5).as_vec2() - 2.0)
}

pub(super) fn spawn(commands: &mut Commands, (slot, team): (Slot, Team), unit: Unit, placed: Transform) {
    let sight = Sight::new(unit.kind.speed_and_range()[1]);
    let mut entity = commands.spawn((slot, team, unit, sight, placed));
    if let Some(size) = unit.kind.size() {
        // Its walls reach into the hill under it.
        let walls = Solid::new(Shape::Cuboid { size: size.with_y(2.0 * size.y) });
        let look = Sightable::default().with_feet(0.0).with_size(size).with_stays_shown(true);
        entity.insert((walls, look, sight.with_eye_height(size.y + 1.5)));
    }
    entity.insert_if(ruin_smoke(), || unit.is_ruined());
    match unit.kind {
        Kind::Scout => entity.insert(Detector::new(18.0)),
        Kind::Spy => entity.insert(Cloaked),
        Kind::Tower => entity.insert(Radar::new(105.0)),
        _ => &mut entity,
    };
}

pub(super) fn spawn_armies(mut commands: Commands) {
    let squads = [
        (PLAYERS, Kind::Soldier, 22, [-48.0, 2.0]),
        (PLAYERS, Kind::Scout, 2, [-38.0, -4.0]),
        (PLAYERS, Kind::Keep, 1, [-66.0, 0.0]),
        (PLAYERS, Kind::Tower, 1, [-44.0, -18.0]),
        (GUARDS, Kind::Soldier, 5, [46.0, 18.0]),
        (GUARDS, Kind::Soldier, 8, [56.0, -6.0]),
        (GUARDS, Kind::Spy, 2, [40.0, 4.0]),
        (GUARDS, Kind::Keep, 1, [70.0, 4.0]),
        (GUARDS, Kind::Hut, 1, [30.0, -20.0]),
        (GUARDS, Kind::Hut, 1, [58.0, 22.0]),
    ];
    let members = squads.into_iter().flat_map(|squad| std::iter::repeat_n(squad, squad.2));
    for ((team, kind, count, middle), slot) in members.zip((0..).map(Slot)) {
        let goal = Vec2::from(middle) + rank(slot) * f32::from(count > 1);
        let unit = Unit { kind, health: kind.health(), goal, reload: (0, Vec3::ZERO) };
        spawn(&mut commands, (slot, team), unit, Transform::from_translation(on_ground(goal)));
    }
}

/// Each soldier strikes the nearest enemy that its team sees, if that is in range, and else marches on.
pub(super) fn act(
    mut commands: Commands,
    (welter, time): (Welter, Res<Time>),
    mut units: Query<(Entity, &mut Unit, &mut Transform, &Team, Has<Smoke>)>,
    mut struck: Local<Vec<Entity>>,
) {
    for (entity, mut unit, mut transform, &team, _) in
        units.iter_mut().filter(|(_, unit, ..)| unit.kind.size().is_none())
    {
        let here = transform.translation.xz();
        let target = welter
            .nearest_target(entity)
            .and_then(|target| Some((target, welter.last_known_position(team, target)?)));
        unit.reload.0 = unit.reload.0.saturating_sub(1);
        if let Some((target, place)) =
            target.filter(|it| unit.kind != Kind::Scout && it.1.xz().distance(here) < WEAPON_RANGE)
        {
            face(&mut transform, place.xz() - here);
            if unit.reload.0 == 0 {
                unit.reload = (RELOAD_TICKS, place);
                struck.push(target);
            }
        } else {
            let next = here.move_towards(
                next_place(here, unit.goal),
                unit.kind.speed_and_range()[0] * time.delta_secs(),
            );
            transform.translation = on_ground(next);
            face(&mut transform, next - here);
        }
    }
    struck.drain(..).for_each(|target| units.get_mut(target).into_iter().for_each(|mut it| it.1.health -= 1));
    for (entity, unit, .., is_smoking) in &units {
        if unit.health <= 0 {
            commands.entity(entity).despawn();
        } else if !is_smoking && unit.is_ruined() {
            commands.entity(entity).insert(ruin_smoke());
        }
    }
}

fn ruin_smoke() -> Smoke {
    let mut smoke = Smoke::chimney();
    (smoke.amount, smoke.rise, smoke.radius) = (4.0, 4.0, [1.5, 4.0]);
    smoke
}
