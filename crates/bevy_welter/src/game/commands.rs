//! The orders that a game gives through Bevy's commands.

use bevy::prelude::*;
use welter::{Environment, Explosion, FireOrder, Noise, Region, Save};

use super::blood::{self, Wound};
use super::fire;
use super::impact;
use super::kernel::{WelterState, change_state, finish_rewind, load_save};
use super::sight::{self, Team};
use super::smoke::Smoke;
use super::{sound, water};

/// Only Welter implements its command traits, so that they can gain methods.
pub trait Sealed {}

impl Sealed for Commands<'_, '_> {}
impl Sealed for EntityCommands<'_> {}
impl Sealed for World {}

/// Orders about a place in the world, in metres. They enter game state at once, so a snapshot holds them.
pub trait WelterCommands: Sealed {
    /// Lights everything that a ball touches. This is applied in order with [`WelterEntityCommands::ignite`]. See
    /// [`Fires::ignite_at`](welter::Fires::ignite_at).
    fn ignite_at(&mut self, center: Vec3, radius: f32);

    /// Douses everything that a ball touches. This is applied in order with [`WelterEntityCommands::douse`]. See
    /// [`Fires::douse_at`](welter::Fires::douse_at).
    fn douse_at(&mut self, center: Vec3, radius: f32);

    /// Pours some litres of petrol from a point. Call it in each tick for a trail. See [`Fires::pour`](welter::Fires::pour).
    #[doc(alias("petrol", "gasoline", "spill"))]
    fn pour_fuel(&mut self, point: Vec3, litres: f32);

    /// Removes the poured fuel and its soot in a ball. See [`Fires::mop_at`](welter::Fires::mop_at).
    fn mop_fuel_at(&mut self, center: Vec3, radius: f32);

    /// Sets off an explosion in the next tick, which sends an [`ExplosionHit`](super::ExplosionHit) for all that it reaches. See
    /// [`Impacts::explode`](welter::Impacts::explode).
    #[doc(alias("explosion", "detonate"))]
    fn explode(&mut self, explosion: Explosion);

    /// Has a shot of `mass` kg fly straight on from a point, and splash where it meets a water. See
    /// [`Impacts::splash`](welter::Impacts::splash).
    #[doc(alias = "bullet")]
    fn splash(&mut self, position: Vec3, velocity: Vec3, mass: f32);

    /// Shoots one burst of smoke in a direction, such as [`Smoke::cannon`]'s. See [`Smokes::burst`](welter::Smokes::burst).
    #[doc(alias("muzzle smoke", "gun smoke"))]
    fn shoot_smoke(&mut self, smoke: Smoke, position: Vec3, direction: Vec3);

    /// Sends the air outward from a point, and clears a hole of this radius in the smoke. See
    /// [`Environment::blast`](welter::Environment::blast).
    #[doc(alias = "shock wave")]
    fn blast(&mut self, center: Vec3, radius: f32);

    /// Clears a tunnel of this radius through the smoke, as a bullet does, which closes within `seconds`. See
    /// [`Smokes::clear_along`](welter::Smokes::clear_along).
    #[doc(alias = "bullet hole")]
    fn clear_smoke_along(&mut self, from: Vec3, to: Vec3, radius: f32, seconds: f32);

    /// Sheds the blood of one hit that does not go on bleeding. See [`Blood::spatter`](welter::Blood::spatter).
    #[doc(alias = "splatter")]
    fn spatter(&mut self, wound: Wound);

    /// Puts a stain on the first surface under a point, as if it had been shed `age` seconds ago. See
    /// [`Blood::pour`](welter::Blood::pour).
    fn pour_blood(&mut self, point: Vec3, radius: f32, age: f32);

    /// Removes the blood marks that a ball touches. See [`Blood::clean_at`](welter::Blood::clean_at).
    fn clean_blood_at(&mut self, center: Vec3, radius: f32);

    /// Removes the blood marks whose centres lie in a region, between two heights. See
    /// [`Blood::clean_in`](welter::Blood::clean_in).
    fn clean_blood_in(&mut self, region: Region, heights: [f32; 2]);

    /// Makes a noise, which is heard in the next tick. See [`Sounds::make`](welter::Sounds::make).
    #[doc(alias("emit_sound", "report_noise"))]
    fn make_noise(&mut self, noise: Noise);

    /// Shows a team and its allies all that is within a radius of a point, for some seconds. See
    /// [`Perception::scan`](welter::Perception::scan).
    #[doc(alias = "reveal_area")]
    fn scan(&mut self, team: Team, center: Vec3, radius: f32, seconds: f32);

    /// Makes a team forget the buildings that it [remembers](super::Sightable::stays_shown), as when a level ends.
    fn forget_memories(&mut self, team: Team);
}

impl WelterCommands for Commands<'_, '_> {
    fn ignite_at(&mut self, center: Vec3, radius: f32) {
        change_state(self, "ignite_at", move |env| {
            env.fires_mut().order(FireOrder::IgniteAt(center, radius))
        });
    }

    fn douse_at(&mut self, center: Vec3, radius: f32) {
        change_state(self, "douse_at", move |env| env.fires_mut().order(FireOrder::DouseAt(center, radius)));
    }

    fn pour_fuel(&mut self, point: Vec3, litres: f32) {
        change_state(self, "pour_fuel", move |env| env.fires_mut().pour(point, litres));
    }

    fn mop_fuel_at(&mut self, center: Vec3, radius: f32) {
        change_state(self, "mop_fuel_at", move |env| env.fires_mut().mop_at(center, radius));
    }

    fn explode(&mut self, explosion: Explosion) {
        change_state(self, "explode", move |env| env.impacts_mut().explode(&explosion));
    }

    fn splash(&mut self, position: Vec3, velocity: Vec3, mass: f32) {
        change_state(self, "splash", move |env| env.impacts_mut().splash(position, velocity, mass));
    }

    fn shoot_smoke(&mut self, smoke: Smoke, position: Vec3, direction: Vec3) {
        change_state(self, "shoot_smoke", move |env| env.smokes_mut().burst(&smoke, position, direction));
    }

    fn blast(&mut self, center: Vec3, radius: f32) {
        change_state(self, "blast", move |env| env.blast(center, radius));
    }

    fn clear_smoke_along(&mut self, from: Vec3, to: Vec3, radius: f32, seconds: f32) {
        change_state(self, "clear_smoke_along", move |env| {
            env.smokes_mut().clear_along(from, to, radius, seconds)
        });
    }

    fn spatter(&mut self, wound: Wound) {
        blood::spatter(self, wound);
    }

    fn pour_blood(&mut self, point: Vec3, radius: f32, age: f32) {
        change_state(self, "pour_blood", move |env| env.blood_mut().pour(point, radius, age));
    }

    fn clean_blood_at(&mut self, center: Vec3, radius: f32) {
        change_state(self, "clean_blood_at", move |env| env.blood_mut().clean_at(center, radius).map(drop));
    }

    fn clean_blood_in(&mut self, region: Region, heights: [f32; 2]) {
        change_state(self, "clean_blood_in", move |env| env.blood_mut().clean_in(&region, heights).map(drop));
    }

    fn make_noise(&mut self, noise: Noise) {
        change_state(self, "make_noise", move |env| env.sounds_mut().make(&noise));
    }

    fn scan(&mut self, team: Team, center: Vec3, radius: f32, seconds: f32) {
        change_state(self, "scan", move |env| {
            env.perception_mut().scan(team.into(), center, radius, seconds)
        });
    }

    fn forget_memories(&mut self, team: Team) {
        change_state(self, "forget_memories", move |env| {
            env.perception_mut().forget_memories(team.into());
            Ok(())
        });
    }
}

/// Orders about an entity. Those about fire and sight enter game state at once, so a snapshot holds them, and the next
/// tick carries them out in the order given. Those for an entity that has not had its first tick wait for that, and
/// come last.
pub trait WelterEntityCommands: Sealed {
    /// Lights a [`Fire`](super::Fire), a [`Flammable`](super::Flammable) or [`GroundFuel`](super::GroundFuel).
    /// See [`Fires::ignite`](welter::Fires::ignite).
    fn ignite(&mut self) -> &mut Self;

    /// Puts out a fire, a flammable thing or ground fuel. See [`Fires::douse`](welter::Fires::douse).
    #[doc(alias = "extinguish")]
    fn douse(&mut self) -> &mut Self;

    /// Gives a fire or a flammable thing some seconds of fuel, up to what it had at first. See
    /// [`Fires::refuel`](welter::Fires::refuel).
    fn refuel(&mut self, seconds: f32) -> &mut Self;

    /// Pours this many m³ into a [`Compartment`](super::Compartment) or a tub, or with a negative volume bails it out. See
    /// [`Waters::pour`](welter::Waters::pour).
    #[doc(alias("bucket", "bail"))]
    fn pour_water(&mut self, volume: f32) -> &mut Self;

    /// Sets off an explosion of this radius at the entity, which neither shields from it nor is hit. It may be despawned right after.
    fn explode(&mut self, radius: f32) -> &mut Self;

    /// Gives an entity or a bone one more wound, as a child, at a point and in a direction of the **world**. From then
    /// on that rides it.
    fn wound(&mut self, wound: Wound) -> &mut Self;

    /// As [`WelterCommands::spatter`], and the blood passes through this actor or solid.
    fn spatter(&mut self, wound: Wound) -> &mut Self;

    /// Locks this viewer on a target, if it or its team sees that. See [`LockedTarget`](super::LockedTarget).
    fn lock_target(&mut self, target: Entity) -> &mut Self;

    /// Clears this viewer's lock.
    fn unlock_target(&mut self) -> &mut Self;

    /// Shows this actor to a team and its allies for some seconds, wherever it is.
    fn reveal_to(&mut self, team: Team, seconds: f32) -> &mut Self;

    /// Makes a noise of this [loudness](Noise::loudness) at the entity. Its source is the actor that the entity is a part of.
    fn make_noise(&mut self, loudness: f32) -> &mut Self;
}

impl WelterEntityCommands for EntityCommands<'_> {
    fn ignite(&mut self) -> &mut Self {
        fire::give(self, fire::Order::Ignite)
    }

    fn douse(&mut self) -> &mut Self {
        fire::give(self, fire::Order::Douse)
    }

    fn refuel(&mut self, seconds: f32) -> &mut Self {
        fire::give(self, fire::Order::Refuel(seconds))
    }

    fn pour_water(&mut self, volume: f32) -> &mut Self {
        water::pour_water(self, volume)
    }

    fn explode(&mut self, radius: f32) -> &mut Self {
        let entity = self.id();
        self.commands().run_system_cached_with(impact::explode_at, (entity, radius));
        self
    }

    fn wound(&mut self, wound: Wound) -> &mut Self {
        let body = self.id();
        self.commands().run_system_cached_with(blood::attach_wound, (body, wound));
        self
    }

    fn spatter(&mut self, wound: Wound) -> &mut Self {
        let body = self.id();
        self.commands().run_system_cached_with(blood::spatter_from, (body, wound));
        self
    }

    fn lock_target(&mut self, target: Entity) -> &mut Self {
        sight::give(self, sight::Order::Lock(target, None))
    }

    fn unlock_target(&mut self) -> &mut Self {
        sight::give(self, sight::Order::Unlock)
    }

    fn reveal_to(&mut self, team: Team, seconds: f32) -> &mut Self {
        sight::give(self, sight::Order::Reveal(team, seconds))
    }

    fn make_noise(&mut self, loudness: f32) -> &mut Self {
        let entity = self.id();
        self.commands().run_system_cached_with(sound::make_noise_at, (entity, loudness));
        self
    }
}

/// Replaces game state. Each entity takes up the state that has its [`WelterId`](super::WelterId), and has its computed
/// components at once. So give these after the commands that spawn the entities: state that has no entity by the next
/// tick is dropped.
pub trait StateCommands: Sealed {
    /// Takes the tick and the systems that a save holds. Their resources of settings, such as [`Wind`](super::Wind) and
    /// [`Couplings`](super::Couplings), are set from it.
    fn load_state(&mut self, save: Save);

    /// Goes back to a snapshot, which is a clone of [`WelterState`]. The ticks up to the present then count as replays.
    /// The resources that you set, such as [`Wind`](super::Wind), are yours to put back, as components are.
    #[doc(alias("rollback", "restore"))]
    fn rewind_state(&mut self, snapshot: &Environment);
}

impl StateCommands for World {
    fn load_state(&mut self, save: Save) {
        load_save(self, &save);
    }

    fn rewind_state(&mut self, snapshot: &Environment) {
        self.resource_mut::<WelterState>().0.clone_from(snapshot);
        finish_rewind(self);
    }
}

impl StateCommands for Commands<'_, '_> {
    fn load_state(&mut self, save: Save) {
        self.queue(|world: &mut World| world.load_state(save));
    }

    fn rewind_state(&mut self, snapshot: &Environment) {
        let snapshot = snapshot.clone();
        self.queue(move |world: &mut World| world.rewind_state(&snapshot));
    }
}
