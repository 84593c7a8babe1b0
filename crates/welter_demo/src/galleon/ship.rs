//! What happens to the galleon: she is steered, shot at, patched and pumped.

use bevy::prelude::*;
use bevy_welter::prelude::*;
use serde::{Deserialize, Serialize};
use welter::Pose;

use super::plan::{DECK, DOOR, FLOOR, MASTS, PLANKING, PUMP, hold, side};
use super::sailor::Sailor;
use crate::physics::Bodies;

/// The speedboat circles her at this many metres.
pub(super) const CIRCLE: f32 = 34.0;
/// A shot is fired at this tick, and each flies for the second number of ticks.
const FIRST_SHOT: u64 = 720;
const FLIGHT: u64 = 14;
/// A shot's hole has this many m², and the pump lifts the second number of m³/s.
const HOLE: f32 = 0.3;
const PUMP_RATE: f32 = 0.6;
/// The sailor can work what is within this many metres, and a bucket holds the second number of m³.
pub(super) const REACH: f32 = 2.8;
const BUCKET: f32 = 0.1;
/// She is got under way for this many ticks. From then on she has only her sails.
const TOWING: u64 = 240;

/// The player's input. A press is kept until a tick has acted on it.
#[derive(Resource, Clone, Copy, Debug, Default)]
pub struct Orders {
    /// The way to walk or swim, in the world.
    pub walk: Vec3,
    /// How fast to turn the course to starboard, from -1 to 1.
    pub helm: f32,
    /// Whether to jump, or from the water to climb aboard.
    pub jump: bool,
    /// Whether to patch the hole, or work the pump or the door, that is nearest.
    pub work: bool,
    /// Whether to bail a bucket.
    pub bail: bool,
    /// Whether to have the speedboat fire.
    pub shoot: bool,
    /// Whether to drop the anchor, or weigh it.
    pub anchor: bool,
    /// Whether to start again.
    pub restart: bool,
}

/// What the scene's rules remember.
#[derive(Resource, Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Voyage {
    /// Which of the places that a shot can hit are holed. The even ones are to starboard.
    pub holes: [bool; 6],
    /// Whether the pump is running.
    pub is_pumping: bool,
    /// Whether the door in the bulkhead is shut.
    pub is_door_shut: bool,
    is_anchored: bool,
    /// The radians that the course lies to port of -Z.
    course: f32,
    /// The tick in which a shot that is in the air lands.
    shot: Option<u64>,
    /// The middle of the sailor, and his velocity.
    pub sailor: [Vec3; 2],
}

impl Default for Voyage {
    fn default() -> Self {
        let sailor = [super::sailor::START, Vec3::ZERO];
        Self {
            holes: [false; 6],
            is_pumping: false,
            is_door_shut: false,
            is_anchored: false,
            course: 0.0,
            shot: None,
            sailor,
        }
    }
}

/// What the sailor can work.
#[derive(Component, Clone, Copy, PartialEq)]
pub(super) enum Fitting {
    Hole(usize),
    Pump,
    Door,
}

impl Fitting {
    fn all() -> impl Iterator<Item = Self> {
        (0..6).map(Self::Hole).chain([Self::Pump, Self::Door])
    }

    /// Where it is, in the ship's frame.
    pub fn place(self) -> Vec3 {
        match self {
            Self::Hole(n) => {
                (side([-0.42, 0.4, -0.75][n / 2], -0.55) - Vec3::X * PLANKING)
                    * Vec3::new([1.0, -1.0][n % 2], 1.0, 1.0)
            }
            Self::Pump => PUMP + Vec3::Y * 0.9,
            Self::Door => Vec3::Y * (FLOOR + 0.5 * DOOR.y),
        }
    }
}

/// The leaf of the door, which slides aside.
#[derive(Component)]
pub(super) struct Leaf;

pub(super) fn fit_out(world: &mut World, ship: Entity) {
    world.entity_mut(ship).insert((Hull::new(0.0, DECK), helm()));
    let at = |place: Vec3| (Transform::from_translation(place), ChildOf(ship));
    for end in [-1.0, 1.0] {
        world.spawn((Compartment::new(hold(end)), at(Vec3::ZERO)));
    }
    for fitting in Fitting::all() {
        let mut entity = world.spawn((fitting, at(fitting.place())));
        match fitting {
            Fitting::Hole(_) => entity.insert(Opening::hole(HOLE).with_open(0.0)),
            Fitting::Pump => entity.insert(Pump::new(0.0)),
            Fitting::Door => entity.insert(Opening::door(DOOR.x, DOOR.y)),
        };
    }
    let [low, high] = super::plan::HATCH;
    world.spawn((
        Opening::hatch(high.x - low.x, high.y - low.y),
        at(Vec3::new(0.0, DECK, low.y.midpoint(high.y))),
    ));
    world.spawn((Leaf, Solid::new(Shape::cuboid(DOOR.x + 0.1, DOOR.y, 0.08)), at(Vec3::ZERO)));
    for [z, height, area] in MASTS {
        world.spawn((Sail::square(area, Vec3::Y * 0.45 * height), at(Vec3::new(0.0, DECK, z))));
    }
    // One lantern hangs from the beams, and one stands under the waterline.
    for place in [Vec3::new(-1.2, 0.75, -3.6), Vec3::new(1.9, FLOOR + 0.75, -0.55)] {
        world.spawn((Fire::lantern(), at(place)));
    }
}

fn helm() -> Boat {
    Boat::new(Vec3::new(0.0, -1.6, 10.5)).with_acceleration(1.5).with_top_speed(4.0).with_turning_radius(45.0)
}

pub(super) fn pose_of(transform: &Transform) -> Pose {
    Pose::new(transform.translation, transform.rotation)
}

pub(super) fn obey(
    (mut commands, welter, time): (Commands, Welter, Res<Time>),
    (mut orders, mut voyage): (ResMut<Orders>, ResMut<Voyage>),
    (bodies, placed): (Res<Bodies>, Query<&Transform, Without<Sailor>>),
) {
    let Ok(ship) = placed.get(bodies.0[0]).map(pose_of) else { return };
    voyage.course -= 0.3 * orders.helm * time.delta_secs();
    voyage.is_anchored ^= std::mem::take(&mut orders.anchor);
    if let Some(hold) = welter.compartment_at(voyage.sailor[0]).filter(|_| orders.bail) {
        commands.entity(hold).pour_water(-BUCKET);
    }
    orders.bail = false;
    let away = |fitting: &Fitting| ship.transform_point(fitting.place()).distance(voyage.sailor[0]);
    let workable =
        Fitting::all().filter(|it| away(it) < REACH && !matches!(it, Fitting::Hole(n) if !voyage.holes[*n]));
    let rank = |fitting: &Fitting| away(fitting) - REACH * f32::from(matches!(fitting, Fitting::Hole(_)));
    match workable.min_by(|a, b| rank(a).total_cmp(&rank(b))).filter(|_| orders.work) {
        Some(Fitting::Hole(n)) => voyage.holes[n] = false,
        Some(Fitting::Pump) => voyage.is_pumping ^= true,
        Some(Fitting::Door) => voyage.is_door_shut ^= true,
        None => {}
    }
    orders.work = false;
}

/// The speedboat fires, and the shot holes the side that is toward it.
pub(super) fn fire(
    (mut commands, state): (Commands, Res<WelterState>),
    (mut orders, mut voyage): (ResMut<Orders>, ResMut<Voyage>),
    (bodies, placed): (Res<Bodies>, Query<&Transform>),
) {
    let Ok([ship, gun]) = placed.get_many([bodies.0[0], bodies.0[1]]).map(|both| both.map(pose_of)) else {
        return;
    };
    let is_to_port = ship.inverse().transform_point(gun.position).x < 0.0;
    let hole = (usize::from(is_to_port)..6).step_by(2).find(|&n| !voyage.holes[n]);
    let target = ship.transform_point(Fitting::Hole(hole.unwrap_or(is_to_port.into())).place());
    let way = (target - gun.position).normalize_or_zero();
    if (std::mem::take(&mut orders.shoot) || state.tick() == FIRST_SHOT) && voyage.shot.is_none() {
        commands.shoot_smoke(Smoke::cannon(), gun.position + Vec3::Y + way, way);
        voyage.shot = Some(state.tick() + FLIGHT);
    }
    if voyage.shot.take_if(|tick| *tick <= state.tick()).is_some() {
        commands.splash(target.with_y(2.0) - 5.0 * way, 150.0 * (way - 0.6 * Vec3::Y).normalize(), 12.0);
        hole.into_iter().for_each(|n| voyage.holes[n] = true);
    }
}

pub(super) fn set_fittings(
    voyage: Res<Voyage>,
    fittings: Query<(&Fitting, Option<&mut Opening>, Option<&mut Pump>)>,
    mut leaf: Single<&mut Transform, With<Leaf>>,
) {
    for fitting in fittings {
        match fitting {
            (&Fitting::Hole(n), Some(mut hole), _) => hole.open = voyage.holes[n].into(),
            (_, Some(mut door), _) => door.open = (!voyage.is_door_shut).into(),
            (.., Some(mut pump)) => pump.rate = PUMP_RATE * f32::from(voyage.is_pumping),
            _ => {}
        }
    }
    let aside = -DOOR.x * f32::from(!voyage.is_door_shut);
    leaf.set_if_neq(Transform::from_translation(Fitting::Door.place() + Vec3::new(aside, 0.0, -0.15)));
}

/// The galleon holds her course, and the speedboat makes for a point ahead of it on its circle round her.
pub(super) fn steer(
    (state, voyage, bodies): (Res<WelterState>, Res<Voyage>, Res<Bodies>),
    mut boats: Query<(&Transform, &mut Boat)>,
) {
    let Ok([(ship, mut wheel), (speedboat, mut tiller)]) = boats.get_many_mut([bodies.0[0], bodies.0[1]])
    else {
        return;
    };
    let rudder = |transform: &Transform, way: Vec3| {
        let seen = pose_of(transform).basis().transpose() * way.normalize_or_zero();
        if seen.z > 0.0 { seen.x.signum() } else { 2.5 * seen.x }
    };
    let turned = |way: Vec3, radians: f32| Pose::IDENTITY.turned(Vec3::Y * radians).transform_point(way);
    *wheel =
        helm().with_helm(f32::from(state.tick() < TOWING), rudder(ship, turned(Vec3::NEG_Z, voyage.course)));
    wheel.anchor = voyage.is_anchored.then_some(25.0);

    let offset = (speedboat.translation - ship.translation).with_y(0.0);
    let way = turned(offset.normalize_or_zero() * CIRCLE, 0.6) - offset;
    *tiller = tiller
        .with_top_speed(13.0)
        .with_acceleration(5.0)
        .with_turning_radius(18.0)
        .with_helm(1.0, rudder(speedboat, way));
}
