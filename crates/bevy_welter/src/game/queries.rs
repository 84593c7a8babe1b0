//! Questions that a game's rules ask.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use welter::{
    BloodContact, Burn, Environment, FirePart, Id, Illumination, Look, Memory, Scent, Shelter, Surface, Tick,
    WaterHit, WaterSample,
};

use super::awareness::Suspicion;
use super::kernel::{
    IdOwners, LagCompensation, ParkedEntities, PartOfActor, Replay, WelterId, WelterState, target_id,
    viewer_id,
};
use super::sight::{ActorEntities, Character, Departed, Team};
use super::water::WaterEntities;

/// Reads this tick's game state from any system, with no latency.
///
/// An answer is `None` where there is no water, for a point that is not finite, and for an entity that
/// is not an actor or has not had its first tick. A character may be named by its body, or by a child that has its
/// [`Sight`](crate::game::Sight) or [`Team`].
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_welter::prelude::*;
/// fn ride(welter: Welter, mut gulls: Query<&mut Transform>) {
///     for mut gull in &mut gulls {
///         if let Some(height) = welter.water_height(gull.translation) {
///             gull.translation.y = height;
///         }
///     }
/// }
/// ```
#[derive(SystemParam)]
#[doc(alias("SpatialQuery", "WaterQuery"))]
pub struct Welter<'w, 's> {
    state: Res<'w, WelterState>,
    ids: Query<'w, 's, (Entity, &'static WelterId, Option<&'static PartOfActor>)>,
    characters: Query<'w, 's, &'static Character>,
    actors: Option<Res<'w, ActorEntities>>,
    departed: Option<Res<'w, Departed>>,
    owners: Res<'w, IdOwners>,
    replay: Res<'w, Replay>,
    parked: Res<'w, ParkedEntities>,
    waters: Option<Res<'w, WaterEntities>>,
    history: Option<Res<'w, LagCompensation>>,
}

impl std::fmt::Debug for Welter<'_, '_> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Welter").field("tick", &self.state.tick()).finish_non_exhaustive()
    }
}

impl Welter<'_, '_> {
    /// The world Y of the water's surface over or under a point, in metres.
    #[doc(alias = "wave_height")]
    pub fn water_height(&self, point: Vec3) -> Option<f32> {
        self.water_surface(point)?.height(point.xz()).ok()
    }

    /// The entity of the water that a point is in or over.
    pub fn water_at(&self, point: Vec3) -> Option<Entity> {
        self.waters.as_ref()?.entity(self.state.waters().at(point).ok()??.0)
    }

    /// The surface's height and normal, the depths and the velocity at a point.
    pub fn water_sample(&self, point: Vec3) -> Option<WaterSample> {
        self.state.waters().sample(point).ok()?
    }

    /// The first water's surface on the way from one point to another, and its entity.
    #[doc(alias = "raycast")]
    pub fn water_hit(&self, from: Vec3, to: Vec3) -> Option<(Entity, WaterHit)> {
        let hit = self.state.waters().first_hit(from, to).ok()??;
        Some((self.waters.as_ref()?.entity(hit.water)?, hit))
    }

    /// The surface over or under a point, for batches of queries.
    pub fn water_surface(&self, point: Vec3) -> Option<&Surface> {
        self.state.waters().at(point).ok().flatten().map(|(_, surface)| surface)
    }

    /// The entity of the [`Compartment`](crate::game::Compartment), the [`WaterExclusion`](crate::game::WaterExclusion) or the tub that a
    /// point is in. Of several it is the smallest.
    pub fn compartment_at(&self, point: Vec3) -> Option<Entity> {
        self.entity_of(self.state.waters().compartment_at(point).ok()??)
    }

    /// What an [`Opening`](crate::game::Opening) or a [`Pump`](crate::game::Pump) let into its nearest compartment in the last tick, in m³/s.
    /// It is `None` if that has found no compartment.
    pub fn flow(&self, entity: Entity) -> Option<f32> {
        let (id, waters) = (self.id(entity)?, self.state.waters());
        waters.sides(id).ok()?[0].and(waters.flow(id).ok())
    }

    /// How the deck under a point moves there, in m/s. See [`Environment::deck_velocity`].
    #[doc(alias("platform_velocity", "aboard"))]
    pub fn deck_velocity(&self, point: Vec3) -> Vec3 {
        self.state.deck_velocity(point).unwrap_or_default()
    }

    /// The air's velocity at a point, in m/s. For a point that is not finite, this, `heat`, `smoke` and
    /// `transmittance` give what they would in clear, still air.
    pub fn wind(&self, point: Vec3) -> Vec3 {
        self.state.air_velocity(point).unwrap_or_default()
    }

    /// How well the solids shelter a point from the wind, and whether it is under a roof. See [`Environment::shelter`]. Colliders count once
    /// the game has something that [needs solids](crate::game::SolidPlugin), such as a wind.
    #[doc(alias("indoors", "under_roof"))]
    pub fn shelter(&self, point: Vec3) -> Shelter {
        self.state.shelter(point).unwrap_or_default()
    }

    /// Gives the heat at a point, in kW/m². See [`Environment::heat`].
    #[doc(alias = "temperature")]
    pub fn heat(&self, point: Vec3) -> f32 {
        self.state.heat(point).unwrap_or_default()
    }

    /// Gives the smoke's density at a point, per metre. See [`Environment::smoke`].
    pub fn smoke(&self, point: Vec3) -> f32 {
        self.state.smoke(point).unwrap_or_default()
    }

    /// Gives the share of light that gets through the smoke between two points. See [`Environment::transmittance`].
    #[doc(alias = "opacity")]
    pub fn transmittance(&self, from: Vec3, to: Vec3) -> f32 {
        self.state.transmittance(from, to).unwrap_or(1.0)
    }

    /// Gives the share of light that gets through smoke, water and rain between two points. See [`Environment::clarity`].
    pub fn clarity(&self, from: Vec3, to: Vec3) -> f32 {
        self.state.clarity(from, to).unwrap_or(1.0)
    }

    /// The rain that reaches a point, in mm/h. It is 0 under cover and under water.
    pub fn rain_at(&self, point: Vec3) -> f32 {
        self.state.rain_at(point).unwrap_or_default()
    }

    /// How wet the rain has made a surface at a point, from 0 to 1.
    pub fn wetness_at(&self, point: Vec3) -> f32 {
        self.state.wetness_at(point).unwrap_or_default()
    }

    /// How a fire, a flammable thing or a patch is faring, and how wet it is.
    pub fn burn(&self, entity: Entity) -> Option<Burn> {
        self.state.fires().burn(self.id(entity)?).ok()
    }

    /// The same for the part of a flammable thing that is nearest to a point of the world.
    pub fn burn_at(&self, entity: Entity, point: Vec3) -> Option<Burn> {
        self.state.fires().burn_at(self.id(entity)?, point).ok()
    }

    /// The parts of a flammable thing. A small one has one, and any other entity none.
    pub fn fire_parts(&self, entity: Entity) -> impl Iterator<Item = FirePart> + Clone {
        self.id(entity).and_then(|id| self.state.fires().parts(id).ok()).into_iter().flatten()
    }

    /// Whether the ground at a point burns or has been burnt, by its own fuel, by poured fuel or by an explosion.
    pub fn is_scorched(&self, point: Vec3) -> bool {
        self.state.is_scorched(point)
    }

    /// Gives the smell of the blood within reach of a point, if there is any. See [`Environment::scent`].
    #[doc(alias = "smell")]
    pub fn scent(&self, point: Vec3) -> Option<Scent> {
        self.state.scent(point).ok()?
    }

    /// Gives the wettest blood that a foot at a point is in, if there is any. See [`Environment::blood_at`].
    pub fn blood_at(&self, point: Vec3) -> Option<BloodContact> {
        self.state.blood_at(point).ok()?
    }

    /// How lit a point is, by the [`Lighting`](crate::game::Lighting), the [`Lamp`](crate::game::Lamp)s and the fires.
    #[doc(alias("light_level", "in_shadow"))]
    pub fn light(&self, point: Vec3) -> Option<Illumination> {
        self.state.light(point).ok()
    }

    /// How lit an actor is, as for a light gem. Its own body does not shade it.
    pub fn light_on(&self, actor: Entity) -> Option<Illumination> {
        self.state.light_on(self.target(actor)?).ok()
    }

    /// All that an actor with [`Awareness`](crate::game::Awareness) suspects.
    pub fn suspicions(&self, viewer: Entity) -> impl Iterator<Item = Suspicion> {
        let all = self.target(viewer).into_iter().flat_map(|id| self.state.suspicions().of(id));
        all.map(|suspicion| Suspicion::new(suspicion, &self.owners))
    }

    /// What a viewer makes of a target, and why, as they stood at the last tick.
    pub fn look(&self, viewer: Entity, target: Entity) -> Option<Look> {
        self.state.look(self.viewer(viewer)?, self.target(target)?).ok()
    }

    /// Whether this viewer itself saw a target in the last tick. Allies are not looked for.
    #[doc(alias = "line_of_sight")]
    pub fn sees(&self, viewer: Entity, target: Entity) -> bool {
        self.sees_in(&self.state, viewer, target)
    }

    /// What [`sees`](Self::sees) said in an earlier tick, among the solids and the smoke of that time. It is `None` unless
    /// [`LagCompensation`] holds that tick.
    #[doc(alias = "lag compensation")]
    pub fn saw(&self, viewer: Entity, target: Entity, tick: Tick) -> Option<bool> {
        self.past(tick).map(|past| self.sees_in(past, viewer, target))
    }

    /// Game state as it was in an earlier tick, to cast a late shot in. It is `None` unless [`LagCompensation`] holds that tick.
    pub fn past(&self, tick: Tick) -> Option<&Environment> {
        self.history.as_ref()?.at(tick).ok()
    }

    fn sees_in(&self, env: &Environment, viewer: Entity, target: Entity) -> bool {
        let Some(((_, _, part), target)) = self.ids.get(viewer).ok().zip(self.target(target)) else {
            return false;
        };
        // A character sees what any of its eyes do, and a further pair only what it does itself.
        let whole = part.map_or(Some(viewer), |part| (!part.is_extra_eyes).then_some(part.actor));
        let parts = self.characters.iter_many(whole).flat_map(|character| character.parts.iter().copied());
        parts
            .chain([viewer])
            .filter_map(|eyes| self.viewer(eyes))
            .any(|eyes| env.perception().sees(eyes, target))
    }

    /// The members of other sides that a team sees.
    pub fn visible_enemies(&self, team: Team) -> impl Iterator<Item = Entity> {
        self.state.perception().visible_enemies(team.into()).filter_map(|id| self.actor(id))
    }

    /// The nearest enemy that a viewer could lock on.
    pub fn nearest_target(&self, viewer: Entity) -> Option<Entity> {
        self.actor(self.state.perception().nearest_target(self.viewer(viewer)?).ok()??)
    }

    /// Where a team sees a target, or last saw it. A building that it remembers is answered for even once it is despawned.
    pub fn last_known_position(&self, team: Team, target: Entity) -> Option<Vec3> {
        let id = self.target(target).or_else(|| self.departed.as_ref()?.get(&target).copied())?;
        self.state.perception().last_known_position(team.into(), id).ok()?
    }

    /// Where the enemies are that a team has on [`Radar`](crate::game::Radar) and does not see. Nothing says who they are.
    pub fn blips(&self, team: Team) -> impl Iterator<Item = Vec3> {
        self.state.perception().blips(team.into())
    }

    /// What a team remembers of the actors that [stay shown](crate::game::Sightable::stays_shown), and that it does not see now.
    pub fn memories(&self, team: Team) -> impl Iterator<Item = &Memory> {
        self.state.perception().memories(team.into())
    }

    /// Whether a team's grid has a point in view. Without a grid, nothing is.
    pub fn is_visible(&self, team: Team, point: Vec3) -> bool {
        self.state.perception().is_visible(team.into(), point)
    }

    /// A team's grid, as for a minimap.
    pub fn team_grid(&self, team: Team) -> Option<&welter::TeamGrid> {
        self.state.perception().grid(team.into())
    }

    /// The entity with an id, such as that of a solid in the way. For an id that no entity had in the last tick, it searches them all.
    pub fn entity_of(&self, id: Id) -> Option<Entity> {
        let known = self.ids.iter_many(self.owners.entity(id));
        known.chain(&self.ids).find(|(_, other, _)| other.0 == id).map(|(entity, ..)| entity)
    }

    fn id(&self, entity: Entity) -> Option<Id> {
        self.ids.get(entity).ok().map(|(_, id, _)| id.0)
    }

    fn viewer(&self, entity: Entity) -> Option<Id> {
        self.ids.get(entity).ok().map(|(_, id, part)| viewer_id(id, part))
    }

    fn target(&self, entity: Entity) -> Option<Id> {
        self.ids.get(entity).ok().map(|(_, id, part)| target_id(id, part))
    }

    /// The entity of an actor, unless it was despawned since the last tick.
    fn actor(&self, id: Id) -> Option<Entity> {
        self.actors.as_ref()?.find(id, &self.parked).filter(|&entity| self.ids.contains(entity))
    }

    /// Whether the last step ran a tick again, after a rewind. Its messages were sent the first time too, so a sound
    /// that follows them should keep quiet.
    pub fn is_replaying(&self) -> bool {
        self.replay.is_replaying
    }

    /// All game state: the tick, the checksum and the rest.
    pub fn environment(&self) -> &Environment {
        &self.state
    }
}
