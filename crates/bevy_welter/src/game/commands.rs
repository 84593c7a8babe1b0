//! The orders that a game gives through Bevy's commands.

use bevy::prelude::*;
use welter::{FireOrder, Region};

use super::tick::change_state;
use super::{Team, Wound, blood, fire, sight};

/// Only Welter implements its command traits, so that they can gain methods.
pub trait Sealed {}

impl Sealed for Commands<'_, '_> {}
impl Sealed for EntityCommands<'_> {}
impl Sealed for World {}

/// Orders about a place in the world, in metres. They enter game state at once, so a snapshot holds them.
pub trait WelterCommands: Sealed {
    /// See [`Fires::ignite_at`](welter::Fires::ignite_at). It takes its turn with [`WelterEntityCommands::ignite`].
    fn ignite_at(&mut self, center: Vec3, radius: f32);

    /// See [`Fires::douse_at`](welter::Fires::douse_at). It takes its turn likewise.
    fn douse_at(&mut self, center: Vec3, radius: f32);

    /// See [`Environment::blast`](welter::Environment::blast).
    fn blast(&mut self, center: Vec3, radius: f32);

    /// One hit that does not go on bleeding. See [`Blood::spatter`](welter::Blood::spatter).
    fn spatter(&mut self, wound: Wound);

    /// See [`Blood::pour`](welter::Blood::pour).
    fn pour_blood(&mut self, point: Vec3, radius: f32, age: f32);

    /// See [`Blood::clean_at`](welter::Blood::clean_at).
    fn clean_blood_at(&mut self, center: Vec3, radius: f32);

    /// See [`Blood::clean_in`](welter::Blood::clean_in).
    fn clean_blood_in(&mut self, region: Region, heights: [f32; 2]);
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

    fn blast(&mut self, center: Vec3, radius: f32) {
        change_state(self, "blast", move |env| env.blast(center, radius));
    }

    fn spatter(&mut self, wound: Wound) {
        self.queue(blood::pass_on_settings);
        change_state(self, "spatter", move |env| env.blood_mut().spatter(&wound));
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
}

/// Orders about an entity. Those about fire and sight enter game state at once, so a snapshot holds them, and the next
/// tick carries them out in the order given. Those for an entity that has not had its first tick wait for that, and
/// come last.
pub trait WelterEntityCommands: Sealed {
    /// Lights a [`Fire`](super::Fire), a [`Flammable`](super::Flammable) or [`GroundFuel`](super::GroundFuel).
    /// See [`Fires::ignite`](welter::Fires::ignite).
    fn ignite(&mut self) -> &mut Self;

    /// Puts one out. See [`Fires::douse`](welter::Fires::douse).
    fn douse(&mut self) -> &mut Self;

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
}

impl WelterEntityCommands for EntityCommands<'_> {
    fn ignite(&mut self) -> &mut Self {
        fire::give(self, FireOrder::Ignite)
    }

    fn douse(&mut self) -> &mut Self {
        fire::give(self, FireOrder::Douse)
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
}
