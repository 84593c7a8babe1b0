//! The guards. They know of the player only what they see.

use bevy::prelude::*;
use bevy_welter::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Floor, Health, Player, face, heading, hurt, shot_wound};
use crate::saves::Slot;

/// A guard's speeds are in m/s.
const PATROL_SPEED: f32 = 1.4;
const CHASE_SPEED: f32 = 3.2;
/// A guard takes aim within this many metres, and its bolt reaches a little farther.
const AIM_RANGE: f32 = 7.0;
pub(super) const BOLT_RANGE: f32 = 9.0;
/// A guard goes no farther from its post than this, in metres.
const LEASH: f32 = 24.0;
pub(super) const TELEGRAPH_TICKS: u32 = 50;
pub(super) const RECOVER_TICKS: u32 = 60;
const SEARCH_TICKS: u32 = 240;
/// A guard comes this near to what has alarmed it, in metres.
const WATCH_RANGE: f32 = 5.0;
/// How far apart the points of a guard's way back are, in metres.
const BREADCRUMB_SPACING: f32 = 1.0;

/// What a guard is doing. A variant's number is how many ticks of that activity are left.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Mind {
    /// The guard is walking between its two posts.
    Patrol,
    /// The guard is running at a player that it sees.
    Pursue,
    /// The guard is taking aim.
    Telegraph(u32),
    /// The guard is reloading.
    Recover(u32),
    /// The guard is going to where it last saw the player.
    Search(u32),
    /// The guard is running to something that has alarmed it, and staring at that.
    Watch(u32),
    /// The guard is retracing its steps.
    Return,
}

/// Why a guard ended its last chase.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum GiveUp {
    /// The guard lost sight of the player, and its search found nothing.
    LostSight,
    /// The guard was led too far from its post.
    TooFarFromPost,
}

/// A guard.
#[derive(Component, Clone, Debug, Serialize, Deserialize)]
pub struct Enemy {
    /// What it is doing.
    pub mind: Mind,
    /// Why it ended its last chase.
    pub gave_up: Option<GiveUp>,
    /// The post that it comes from, and the one that it walks to.
    posts: [Vec2; 2],
    last_saw: Vec2,
    /// The path that it has taken since it left its patrol, which it follows back.
    crumbs: Vec<Vec2>,
}

impl Enemy {
    pub(crate) fn new(posts: [Vec2; 2]) -> Self {
        Self { mind: Mind::Patrol, gave_up: None, posts, last_saw: posts[0], crumbs: Vec::new() }
    }

    /// Sends the guard to watch a place, unless it is after the player.
    pub(crate) fn alarm(&mut self, place: Vec2) {
        if matches!(self.mind, Mind::Patrol | Mind::Return | Mind::Watch(_)) {
            (self.mind, self.last_saw) = (Mind::Watch(SEARCH_TICKS), place);
        }
    }

    fn give_up(&mut self, why: GiveUp) -> Mind {
        self.gave_up = Some(why);
        Mind::Return
    }

    /// Advances the guard's state machine by one tick. `seen` is the player's place, if it is in view.
    fn decide(&mut self, here: Vec2, seen: Option<Vec2>) {
        self.last_saw = seen.unwrap_or(self.last_saw);
        let from_post = self.crumbs.first().map_or(0.0, |post| post.distance(here));
        self.mind = match (self.mind, seen) {
            (Mind::Telegraph(0), _) => Mind::Recover(RECOVER_TICKS),
            (Mind::Telegraph(left), _) => Mind::Telegraph(left - 1),
            (Mind::Recover(left), _) if left > 0 => Mind::Recover(left - 1),
            // A guard that strayed too far is not lured out again until it is halfway home.
            (Mind::Return, _) if from_post > 0.5 * LEASH && self.gave_up == Some(GiveUp::TooFarFromPost) => {
                Mind::Return
            }
            (Mind::Pursue | Mind::Search(_), _) if from_post > LEASH => self.give_up(GiveUp::TooFarFromPost),
            (_, Some(player)) if player.distance(here) < AIM_RANGE => Mind::Telegraph(TELEGRAPH_TICKS),
            (_, Some(_)) => Mind::Pursue,
            (Mind::Pursue | Mind::Recover(_), None) => Mind::Search(SEARCH_TICKS),
            (Mind::Search(0), None) => self.give_up(GiveUp::LostSight),
            (Mind::Search(left), None) => Mind::Search(left - 1),
            (Mind::Watch(left), None) => left.checked_sub(1).map_or(Mind::Return, Mind::Watch),
            (Mind::Return, None) if !self.crumbs.is_empty() => Mind::Return,
            (Mind::Return | Mind::Patrol, None) => Mind::Patrol,
        };
    }

    /// Gives the place that the guard heads for in this tick, and its speed.
    fn course(&mut self, here: Vec2) -> (Vec2, f32) {
        let arrived = |goal: &Vec2| goal.distance(here) < 0.3;
        match self.mind {
            Mind::Patrol => {
                if arrived(&self.posts[1]) {
                    self.posts.reverse();
                }
                (self.posts[1], PATROL_SPEED)
            }
            Mind::Watch(_) if self.last_saw.distance(here) < WATCH_RANGE => (self.last_saw, 0.0),
            Mind::Pursue | Mind::Search(_) | Mind::Watch(_) => {
                if self.crumbs.last().is_none_or(|last| last.distance(here) > BREADCRUMB_SPACING) {
                    self.crumbs.push(here);
                }
                if arrived(&self.last_saw) { (here, 0.0) } else { (self.last_saw, CHASE_SPEED) }
            }
            Mind::Telegraph(_) | Mind::Recover(_) => (self.last_saw, 0.0),
            Mind::Return => {
                self.crumbs.pop_if(|last| arrived(last));
                (self.crumbs.last().copied().unwrap_or(here), 0.7 * CHASE_SPEED)
            }
        }
    }
}

pub(crate) fn think(
    mut commands: Commands,
    (welter, floor, time): (Welter, Res<Floor>, Res<Time>),
    mut guards: Query<(Entity, &Slot, &mut Enemy, &mut Transform), Without<Player>>,
    player: Single<(Entity, &Transform, &mut Health), With<Player>>,
    solids: Query<&Solid>,
) {
    let (player, player_at, mut health) = player.into_inner();
    for (guard, _, mut enemy, mut transform) in guards.iter_mut().sort::<&Slot>() {
        let here = transform.translation.xz();
        let shoots = enemy.mind == Mind::Telegraph(0);
        if shoots
            && welter
                .look(guard, player)
                .is_some_and(|look| look.line_of_sight_clear && look.distance < BOLT_RANGE)
        {
            hurt(
                commands.entity(player),
                &mut health,
                shot_wound(transform.translation, player_at.translation),
            );
        }
        enemy.decide(here, welter.sees(guard, player).then_some(player_at.translation.xz()));
        let (goal, speed) = enemy.course(here);
        let mut moved = *transform;
        floor.slide(&mut moved, (goal - here).normalize_or_zero() * speed * time.delta_secs(), &solids);
        // A guard does not step into water.
        if moved.translation.y >= 0.0 {
            *transform = moved;
        }
        // A guard that has reached the place of its search turns on the spot.
        let ahead = heading(&transform);
        let looks_around = goal == here && matches!(enemy.mind, Mind::Search(_));
        face(&mut transform, if looks_around { ahead + 0.05 * ahead.perp() } else { goal - here });
    }
}

pub(crate) fn die(mut commands: Commands, guards: Query<(Entity, &Health), Without<Player>>) {
    guards.iter().filter(|(_, health)| health.0 <= 0).for_each(|(guard, _)| commands.entity(guard).despawn());
}
