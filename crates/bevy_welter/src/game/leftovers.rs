//! Takes back what Welter put on an entity, once the component that it came from has gone. A system's own systems cannot:
//! they stop running with its last user, and never see a disabled entity.

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;

use super::fire::{BuiltFireShape, Nested};
use super::floaters::Floatable;
use super::shore::Baked;
use super::solids::{Built, Obstacle};
use super::{
    Burnt, ComputedDisplacement, ComputedWindLoad, Fire, Flammable, GroundFuel, InWater, LockedTarget,
    OnFire, Parked, Sail, SeenBy, Solid, Water, WaterSensor, Windage, WoundCarrier,
};

/// What is read from game state, which drops a disabled entity as it does a despawned one.
type Published = (ComputedDisplacement, InWater, OnFire, Burnt, SeenBy, LockedTarget, Parked);
type HasPublished = Or<(
    With<ComputedDisplacement>,
    With<InWater>,
    With<OnFire>,
    With<Burnt>,
    With<SeenBy>,
    With<LockedTarget>,
    With<Parked>,
)>;

/// Those that have a `T`, and match a filter that says that they should not.
type Orphans<'w, 's, T, F> = Query<'w, 's, Entity, (With<T>, F)>;
type CannotBurn = (Without<Fire>, Without<Flammable>, Without<GroundFuel>);

pub(super) fn clear(
    mut commands: Commands,
    (disabled, carriers): (
        Query<Entity, (With<Disabled>, HasPublished)>,
        Orphans<WoundCarrier, With<Disabled>>,
    ),
    (displacements, shores): (
        Orphans<ComputedDisplacement, (Without<Floatable>, Without<WaterSensor>, Without<Parked>)>,
        Orphans<Baked, Without<Water>>,
    ),
    (lit, burnt): (Orphans<OnFire, CannotBurn>, Orphans<Burnt, CannotBurn>),
    (kindling, nested): (Orphans<BuiltFireShape, Without<Flammable>>, Orphans<Nested, CannotBurn>),
    solids: Orphans<Built, (Without<Solid>, Without<Obstacle>)>,
    loads: Orphans<ComputedWindLoad, (Without<Windage>, Without<Sail>)>,
) {
    take::<Published>(&mut commands, &disabled);
    take::<ComputedDisplacement>(&mut commands, &displacements);
    take::<Baked>(&mut commands, &shores);
    take::<OnFire>(&mut commands, &lit);
    take::<Burnt>(&mut commands, &burnt);
    take::<BuiltFireShape>(&mut commands, &kindling);
    take::<Nested>(&mut commands, &nested);
    take::<Built>(&mut commands, &solids);
    take::<ComputedWindLoad>(&mut commands, &loads);
    carriers.iter().for_each(|carrier| commands.entity(carrier).try_despawn());
}

fn take<B: Bundle>(commands: &mut Commands, entities: impl IntoIterator<Item = Entity>) {
    entities.into_iter().for_each(|entity| _ = commands.entity(entity).try_remove::<B>());
}
