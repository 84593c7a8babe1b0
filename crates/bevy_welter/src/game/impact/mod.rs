//! Explosions, and shots that strike the water.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use welter::{Environment, Explosion, Splash, Stops};

use super::kernel::{
    Actors, AddToTick, Bodies, DynamicBodyShape, ErrorLog, FixedBodyShape, IdOwners, PhysicsBody, Placements,
    TickOrder, WelterId, WelterState, WelterSystems,
};

const ORDER: TickOrder = TickOrder { rank: 730, name: "impact" };

/// An explosion has gone off.
#[derive(Message, Clone, Copy, Debug, PartialEq, Deref, Reflect)]
#[non_exhaustive]
pub struct Exploded {
    /// Where, and how far it reached.
    pub explosion: Explosion,
}

/// An explosion has reached an entity. Each entity gets one for each explosion, and a character gets it on its body.
#[derive(Message, Clone, Copy, Debug, PartialEq, Deref, Reflect)]
#[non_exhaustive]
#[doc(alias("BlastDamage", "AreaDamage"))]
pub struct ExplosionHit {
    /// The character, body, solid or flammable thing.
    pub entity: Entity,
    /// The explosion, the point that it reached, and its strength there.
    #[deref]
    pub hit: welter::ExplosionHit,
}

/// A shot or an explosion has thrown up water. A body that falls in sends [`EnteredWater`](crate::game::EnteredWater) instead.
#[derive(Message, Clone, Copy, Debug, PartialEq, Deref, Reflect)]
#[non_exhaustive]
pub struct Splashed {
    /// The water's entity.
    pub entity: Entity,
    /// Where, and how high the spray flies.
    #[deref]
    pub splash: Splash,
}

/// Sends [`Exploded`], [`ExplosionHit`] and [`Splashed`].
#[derive(Clone, Copy, Debug, Default)]
pub struct ImpactPlugin;

impl Plugin for ImpactPlugin {
    fn build(&self, app: &mut App) {
        let has_news = |state: Res<WelterState>| {
            !state.impacts().explosions().is_empty() || !state.impacts().splashes().is_empty()
        };
        app.add_message::<Exploded>().add_message::<ExplosionHit>().add_message::<Splashed>().add_to_tick(
            ORDER,
            WelterSystems::Publish,
            (send_events, send_hits).chain().run_if(has_news),
        );
    }
}

fn send_events(
    (state, owners): (Res<WelterState>, Res<IdOwners>),
    (mut exploded, mut splashed): (MessageWriter<Exploded>, MessageWriter<Splashed>),
) {
    exploded.write_batch(state.impacts().explosions().iter().map(|&explosion| Exploded { explosion }));
    let splashes = state.impacts().splashes().iter();
    splashed.write_batch(
        splashes.filter_map(|&splash| Some(Splashed { entity: owners.entity(splash.water)?, splash })),
    );
}

/// Finds the hits on moving bodies that are too small to be solids, which game state does not know.
#[derive(SystemParam)]
struct SmallBodies<'w, 's> {
    bodies: Query<
        'w,
        's,
        (Entity, &'static WelterId, &'static PhysicsBody),
        Or<(With<DynamicBodyShape>, With<FixedBodyShape>)>,
    >,
    placements: Placements<'w, 's>,
}

impl SmallBodies<'_, '_> {
    fn hits<'a>(&'a self, env: &'a Environment) -> impl Iterator<Item = welter::ExplosionHit> + 'a {
        (0..env.impacts().explosions().len()).flat_map(move |index| {
            let small = self.bodies.iter().filter(|(.., body)| body.size_stops() == Stops::NOTHING);
            small.filter_map(move |(entity, id, body)| {
                let pose = self.placements.of(entity).pose;
                let points = body.boxes.iter().flat_map(|it| it.middle_and_ends());
                env.explosion_hit(index, id.0, points.map(|point| pose.transform_point(point)))
            })
        })
    }
}

/// Game state may know one character under several ids, of which the one that was hit hardest stands for it.
fn send_hits(
    (state, owners): (Res<WelterState>, Res<IdOwners>),
    (actors, bodies, ids, small): (Actors, Bodies, Query<&WelterId>, SmallBodies),
    (mut sent, mut hits): (MessageWriter<ExplosionHit>, Local<Vec<(welter::Id, ExplosionHit)>>),
) {
    hits.extend(state.impacts().hits().iter().copied().chain(small.hits(&state)).filter_map(|hit| {
        let own = owners.entity(hit.target)?;
        let actor = actors.actor_of(own);
        let entity = bodies.lineage(own).filter(|&it| actor.is_some() && actors.actor_of(it) == actor).last();
        let entity = entity.unwrap_or(own);
        Some((ids.get(entity).map_or(hit.target, |id| id.0), ExplosionHit { entity, hit }))
    }));
    hits.sort_unstable_by_key(|(id, hit)| (hit.index, *id, !hit.strength.to_bits(), hit.target));
    hits.dedup_by_key(|(id, hit)| (hit.index, *id));
    sent.write_batch(hits.drain(..).map(|(_, hit)| hit));
}

/// Sets off an explosion at an entity, which neither shields from it nor is hit.
pub(super) fn explode_at(
    In((entity, radius)): In<(Entity, f32)>,
    state: Option<ResMut<WelterState>>,
    ids: Query<Option<&WelterId>>,
    (placements, mut errors): (Placements, ErrorLog),
) {
    let (Some(mut state), Ok(own)) = (state, ids.get(entity)) else { return };
    let mut explosion = Explosion::new(placements.of(entity).pose.position, radius);
    explosion.source = own.map(|id| id.0);
    errors.check(entity, state.impacts_mut().explode(&explosion));
}
