//! What moves on the coast: the helm, the swimmer, and the supply of crates.

use bevy::prelude::*;
use bevy_welter::prelude::*;
use serde::{Deserialize, Serialize};
use welter::Pose;

use super::CRATES;
use super::island::Island;
use crate::physics::Bodies;

pub(crate) const HELP: &str = "WASD: steer   C: crate   ";
/// A crate goes back to the river's source this often.
const SUPPLY_TICKS: u64 = 300;
/// The middle and the radius of the circle that the swimmer follows, and its speed in m/s.
const SWIM_CIRCLE: (Vec3, f32, f32) = (Vec3::new(6.0, 0.0, 54.0), 4.0, 1.2);

#[derive(Component)]
pub(super) struct Swimmer;

/// The player's input. `drop_crate` stays set until a tick has dropped one.
#[derive(Resource, Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Helm {
    pub throttle: f32,
    pub rudder: f32,
    pub drop_crate: bool,
}

#[derive(Resource)]
struct Supply {
    source: Vec3,
    sent: usize,
}

/// What the coast's rules remember.
#[derive(Serialize, Deserialize)]
pub(crate) struct Saved {
    helm: Helm,
    boat: welter::Boat,
    crates_sent: usize,
    swimmer: (Pose, Option<WelterId>),
}

impl Saved {
    pub fn of(world: &mut World) -> Option<Self> {
        let (at, id) =
            world.query_filtered::<(&Transform, Option<&WelterId>), With<Swimmer>>().single(world).ok()?;
        let swimmer = (Pose::new(at.translation, at.rotation), id.copied());
        let boat = world.query::<&Boat>().single(world).ok()?.0;
        Some(Self { helm: *world.resource(), boat, crates_sent: world.resource::<Supply>().sent, swimmer })
    }

    pub fn restore(&self, world: &mut World) {
        let (Ok(swimmer), (pose, id)) =
            (world.query_filtered::<Entity, With<Swimmer>>().single(world), self.swimmer)
        else {
            return;
        };
        let mut swimmer = world.entity_mut(swimmer);
        swimmer.insert(Transform::from_translation(pose.position).with_rotation(pose.rotation));
        match id {
            Some(id) => swimmer.insert((id, sensor())),
            None => swimmer.remove_with_requires::<(WelterId, WaterSensor)>().insert(Transform::default()),
        };
        world.query::<&mut Boat>().iter_mut(world).for_each(|mut boat| boat.0 = self.boat);
        world.resource_mut::<Supply>().sent = self.crates_sent;
        world.insert_resource(self.helm);
    }
}

fn sensor() -> WaterSensor {
    let lying = Pose::IDENTITY.turned(Vec3::X * std::f32::consts::FRAC_PI_2);
    WaterSensor::new(Shape::compound([(lying, Shape::capsule(0.22, 1.3))]))
}

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Helm>()
        .insert_resource(Supply { source: Island::new().along_river(0.16), sent: 0 })
        .add_systems(FixedUpdate, (steer, swim, send_crates).chain());
}

/// Plays for an off-screen run: along the beach, dropping a crate now and then.
pub(super) fn autopilot(app: &mut App) {
    let play = |state: Res<WelterState>, mut helm: ResMut<Helm>| {
        let rudder = match state.tick() {
            330..460 => -0.45,
            620.. => 0.3,
            _ => 0.0,
        };
        *helm = Helm { throttle: 0.75, rudder, drop_crate: state.tick() % 600 == 508 };
    };
    app.add_systems(FixedUpdate, play.before(steer));
}

fn steer(helm: Res<Helm>, time: Res<Time>, mut boat: Single<&mut Boat>) {
    let ease =
        |now: f32, wanted: f32| now + (wanted - now).clamp(-2.0 * time.delta_secs(), 2.0 * time.delta_secs());
    **boat = boat.with_helm(ease(boat.throttle, helm.throttle), ease(boat.rudder, helm.rudder));
}

fn swim(
    mut commands: Commands,
    welter: Welter,
    swimmer: Single<(Entity, &mut Transform, Has<WaterSensor>), With<Swimmer>>,
) {
    let (entity, mut swimmer, has_sensor) = swimmer.into_inner();
    let ((middle, radius, speed), env) = (SWIM_CIRCLE, welter.environment());
    let angle = (env.clock().seconds() * f64::from(speed / radius) % std::f64::consts::TAU) as f32;
    let pose = Pose::at(middle).turned(Vec3::Y * angle).transform_pose(Pose::at(Vec3::X * radius));
    let Some(height) = welter.water_height(pose.position) else { return };
    (swimmer.translation, swimmer.rotation) = (pose.position.with_y(height - 0.08), pose.rotation);
    // The swimmer gets its sensor only once it is in place, or its jump there would make a splash.
    if !has_sensor {
        commands.entity(entity).insert(sensor());
    }
}

fn send_crates(
    (state, bodies): (Res<WelterState>, Res<Bodies>),
    (mut helm, mut supply): (ResMut<Helm>, ResMut<Supply>),
    mut places: Query<&mut Transform>,
) {
    let from_boat = places.get(bodies.0[0]).ok().filter(|_| std::mem::take(&mut helm.drop_crate));
    let from_sky = from_boat.map(|boat| boat.translation + Vec3::new(0.0, 6.0, -7.0));
    let due = (state.tick() % SUPPLY_TICKS == SUPPLY_TICKS - 1).then_some(supply.source + Vec3::Y * 2.0);
    for place in from_sky.into_iter().chain(due) {
        if let Ok(mut transform) = places.get_mut(bodies.0[1 + supply.sent % CRATES]) {
            transform.translation = place;
        }
        supply.sent += 1;
    }
}
