//! The calls that a game can make, picked at random.

use avian3d::prelude::*;
use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use bevy_rapier3d::prelude as rapier;
use bevy_welter::physics::BodyKind;
use bevy_welter::prelude::*;
use bevy_welter::welter::{Environment, Pose};

use super::dice::Dice;
use crate::harness::{Engine, set_gravity};

const MOST_ENTITIES: usize = 40;

/// Avian takes neither nonsense nor clones, so it matters whether an entity can be a body or have one under it.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Room,
    Body,
    Prop,
}

#[derive(Resource)]
pub struct Player {
    dice: Dice,
    engine: Engine,
    /// Whether it parents or disables Avian's bodies, or replaces their colliders. Avian 0.7 then reads a
    /// `GlobalTransform`, whose age depends on the frame rate.
    pub needs_even_frames: bool,
    /// The oldest first. One stays for a while after it is despawned.
    cast: Vec<(Entity, Role)>,
    snapshot: Option<Environment>,
}

impl Player {
    pub fn new(seed: u64, engine: Engine) -> Self {
        // Rapier takes poses from `GlobalTransform` and frees bodies once a frame, so these calls tie it to the frames.
        let needs_even_frames = engine == Engine::Rapier || (engine == Engine::Avian && seed % 8 >= 4);
        Self { dice: Dice::new(seed), engine, needs_even_frames, cast: Vec::new(), snapshot: None }
    }

    pub fn play(&mut self, world: &mut World) {
        match self.dice.below(40) {
            _ if self.cast.len() < 12 => self.spawn(world),
            0..6 => self.spawn(world),
            6..9 => self.order(world),
            9 => self.change_the_world(world),
            _ => self.change_an_entity(world),
        }
        world.flush();
    }

    fn spawn(&mut self, world: &mut World) {
        if self.cast.len() >= MOST_ENTITIES {
            let (old, _) = self.cast.remove(self.dice.below(self.cast.len()));
            world.try_despawn(old).ok();
        }
        let role = self.dice.pick(&[Role::Room, Role::Body, Role::Body, Role::Prop, Role::Prop, Role::Prop]);
        let mut entity = world.spawn(self.transform(role));
        if role == Role::Body {
            self.give_body(&mut entity);
        }
        if self.dice.one_in(10) {
            entity.insert(WelterId::from_key(self.dice.below(4) as u64));
        }
        (0..3).for_each(|_| give(&mut self.dice, &mut entity));
        self.cast.push((entity.id(), role));
    }

    fn is_fragile(&self, role: Role) -> bool {
        self.engine != Engine::Jolt && role != Role::Prop
    }

    fn transform(&mut self, role: Role) -> Transform {
        if self.is_fragile(role) { self.dice.sound_transform() } else { self.dice.transform() }
    }

    fn give_body(&mut self, entity: &mut EntityWorldMut) {
        let (dice, kind) = (&mut self.dice, [0, 0, 0, 1, 2]);
        let kind = dice.pick(&kind);
        match self.engine {
            Engine::Avian | Engine::Rapier => {
                let kind = [BodyKind::Dynamic, BodyKind::Static, BodyKind::Kinematic][kind];
                self.engine.insert_box(entity, kind, dice.size(), dice.between(50.0, 1500.0));
            }
            Engine::Jolt => {
                let body = [JoltBody::DYNAMIC, JoltBody::STATIC, JoltBody::KINEMATIC][kind];
                let collider = JoltCollider::new(dice.shape()).with_density(dice.number(50.0, 1500.0));
                entity.insert((body.with_velocity(dice.vector(2.0), Vec3::ZERO), collider));
            }
        }
    }

    fn change_an_entity(&mut self, world: &mut World) {
        let index = self.dice.below(self.cast.len());
        // An older one, so that no entity is its own ancestor.
        let ((entity, role), (elder, elders_role)) =
            (self.cast[index], self.cast[self.dice.below(index + 1)]);
        let is_free = !self.is_fragile(role) || self.needs_even_frames;
        let can_adopt = elder != entity
            && is_free
            && world.get_entity(elder).is_ok()
            && (!self.is_fragile(role) || elders_role == Role::Room);
        let Ok(mut entity) = world.get_entity_mut(entity) else { return };
        match self.dice.below(24) {
            0..5 => give(&mut self.dice, &mut entity),
            5..10 => strip(&mut self.dice, &mut entity),
            10..14 => _ = entity.insert(self.transform(role)),
            14..16 if can_adopt => _ = entity.insert(ChildOf(elder)),
            16 => _ = entity.remove::<ChildOf>(),
            17 if is_free && (role != Role::Room || !self.is_fragile(role)) => _ = entity.insert(Disabled),
            18 if is_free && role == Role::Body => self.give_body(&mut entity),
            // Avian 0.7 loses track of a collider that outlives its body, and panics later.
            19 if role == Role::Body => {
                _ = entity
                    .remove::<(Collider, rapier::Collider)>()
                    .remove::<(RigidBody, JoltBody, rapier::RigidBody)>()
            }
            20 if !self.is_fragile(role) && self.cast.len() < MOST_ENTITIES => {
                self.cast.push((entity.clone_and_spawn(), role));
            }
            21 if self.dice.one_in(2) => entity.despawn(),
            _ => _ = entity.remove::<(Disabled, Parked)>(),
        }
    }

    fn order(&mut self, world: &mut World) {
        let (dice, mut commands) = (&mut self.dice, world.commands());
        let ([entity, other], point, radius) =
            ([(); 2].map(|()| dice.pick(&self.cast).0), dice.vector(6.0), dice.number(0.0, 4.0));
        match dice.below(18) {
            0..3 => _ = commands.entity(entity).ignite(),
            3 => _ = commands.entity(entity).douse().unlock_target(),
            4 => _ = commands.entity(entity).wound(dice.wound()),
            5 => _ = commands.entity(entity).spatter(dice.wound()),
            6 => _ = commands.entity(entity).lock_target(other),
            7 => _ = commands.entity(entity).reveal_to(dice.team(), radius),
            8 => commands.ignite_at(point, radius),
            9 => commands.douse_at(point, radius),
            10 => commands.blast(point, radius),
            11 => commands.pour_blood(point, 0.1 * radius, dice.number(0.0, 99.0)),
            12 => commands.clean_blood_at(point, radius),
            13 => commands.pour_fuel(point, radius),
            14 => _ = commands.entity(entity).refuel(radius).explode(2.0 * radius),
            15 => commands.splash(point, dice.vector(90.0), radius),
            16 => commands.shoot_smoke(Smoke::muzzle(), point, dice.vector(1.0)),
            _ => commands.clean_blood_in(dice.region(), [point.x, point.y]),
        }
    }

    fn change_the_world(&mut self, world: &mut World) {
        let dice = &mut self.dice;
        match (dice.below(10), &self.snapshot) {
            (0, _) => world.insert_resource(Wind::new(dice.vector(12.0))),
            (1, _) => {
                set_gravity(world, dice.pick(&[Vec3::NEG_Y, Vec3::NEG_Y * 3.0, Vec3::ZERO, Vec3::X]) * 9.81)
            }
            (2, _) => world.resource_mut::<Time<Fixed>>().set_timestep_hz(dice.pick(&[20.0, 64.0, 240.0])),
            (3, _) => world.resource_mut::<BloodSettings>().range = dice.number(1.0, 9.0),
            (4, _) => world.resource_mut::<SightSettings>().padding = dice.number(0.0, 0.3),
            (5, _) => world.resource_mut::<Couplings>().burning_range = dice.number(1.0, 3.0),
            (6, Some(snapshot)) => world.rewind_state(snapshot),
            (7, Some(snapshot)) => {
                world.load_state(Save::from_bytes(&Save::new(snapshot).to_bytes()).unwrap())
            }
            (8, _) => world.insert_resource(Rain::new(dice.number(0.0, 9.0))),
            _ => self.snapshot = Some(world.resource::<WelterState>().0.clone()),
        }
    }
}

fn give(dice: &mut Dice, entity: &mut EntityWorldMut) {
    let [small, large] = [dice.number(0.1, 1.0), dice.number(2.0, 20.0)];
    match dice.below(25) {
        0 => entity
            .insert(Water::ocean(SeaState::from_wind(0.5 * large, Vec2::X)).with_current(dice.vector(1.0))),
        1 => entity.insert(Water::lake(dice.region(), large).with_level(small)),
        2 if dice.one_in(2) => match dice.below(4) {
            0 => entity.insert(WaterExclusion(dice.shape())),
            1 => entity.insert(Compartment::open(dice.shape()).with_fill(0.3 * small)),
            2 => entity.insert(Opening::hole(small)),
            _ => entity.insert(Pump::tap(small)),
        },
        2 => entity.insert(Shore::new(large, large).with_spacing(0.1 * large)),
        3 => entity.insert((WaterSensor::new(dice.shape()), ElementSensor::default())),
        4 => entity.insert(
            Buoyancy::default().with_shape(dice.shape()).with_drag(WaterDrag::DEFAULT.with_linear(small)),
        ),
        5 if dice.one_in(2) => entity.insert(NoBuoyancy),
        5 | 6 => {
            entity.insert((Hull::new(-0.2 * small, 0.5), Boat::new(dice.vector(1.0)).with_helm(small, small)))
        }
        7 => entity.insert(Solid::new(dice.shape())),
        8 => entity.insert(WindVolume::fan(3.0 * small, large, dice.number(-9.0, 9.0))),
        9 => entity.insert((Windage::new(small), Sail::new(large, dice.vector(1.0)))),
        10 => entity.insert(Fire::campfire().with_fuel(large)),
        11 | 12 => entity.insert(Flammable::OIL.with_fuel(small)),
        13 => entity.insert(FlammableShape(dice.shape())),
        14 => entity.insert(GroundFuel::oil(dice.region()).with_allowance(large)),
        15 if dice.one_in(3) => {
            let slab = |side: Vec3| (Pose::at(2.0 * side), Shape::Cuboid { size: 4.2 - 4.0 * side.abs() });
            let hut = Shape::compound(Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).map(slab));
            entity.insert((Solid::new(hut), Smoke::grenade()))
        }
        15 => {
            let mut smoke = Smoke::grenade();
            smoke.life = large;
            entity.insert(smoke)
        }
        16 => entity.insert(dice.wound()),
        17 => entity.insert(Sight::new(large).with_cone(3.0 * small)),
        18 => entity.insert(dice.team()),
        19 => entity.insert(Sightable::new(small)),
        20 => entity.insert(TeamGrid::new(
            dice.team(),
            GridSettings::new(Vec3::splat(-8.0), Vec3::splat(large), 1.0),
        )),
        21 => entity
            .insert((Hearing::default().with_range(large), Awareness::default().with_fill_seconds(small))),
        22 => entity.insert((Lamp::new(large).with_cone(small), Sightable::default().with_stays_shown(true))),
        23 => entity.insert((Cloaked, Detector::new(large), Radar::new(large))),
        _ => entity.insert(ZoneAnchor::sphere(large)),
    };
}

fn strip(dice: &mut Dice, entity: &mut EntityWorldMut) {
    macro_rules! some_of {
        ($($component:ty),*) => {$(
            if dice.one_in(3) {
                entity.remove::<$component>();
            }
        )*};
    }
    some_of!(WaterExclusion, Compartment, Opening, Pump);
    some_of!(
        Water,
        Shore,
        WaterSensor,
        ElementSensor,
        Buoyancy,
        NoBuoyancy,
        Hull,
        Boat,
        Solid,
        WindVolume,
        Windage,
        Sail,
        Fire
    );
    some_of!(
        Flammable,
        FlammableShape,
        GroundFuel,
        Smoke,
        Wound,
        Sight,
        Team,
        Sightable,
        Hearing,
        Awareness,
        Lamp,
        Cloaked,
        TeamGrid,
        ZoneAnchor
    );
}
