//! What must hold after any tick.

use avian3d::prelude::*;
use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use bevy_rapier3d::prelude as rapier;
use bevy_welter::game::ComputedDisplacement;
use bevy_welter::prelude::*;

pub fn check(
    welter: Welter,
    entities: Query<(EntityRef, &WelterId)>,
    parents: Query<&ChildOf, Allow<Disabled>>,
) {
    let env = welter.environment();
    let pools = ["max_waters", "max_bodies", "max_solids", "max_actors", "max_smoke_sources", "max_wounds"];
    let (mut owned, mut fuels, mut parked) = ([0; 6], 0, 0);
    let mut ids: Vec<_> = entities.iter().map(|(_, id)| id).collect();
    ids.sort_unstable();
    assert!(ids.is_sorted_by(|a, b| a < b), "two entities have one id");

    for (entity, &WelterId(id)) in &entities {
        let (case, burn) = ((entity.id(), id), env.fires().burn(id).ok());
        let rows = [
            env.waters().iter().any(|(water, _)| water == id),
            env.buoyancy().in_water(id).is_ok(),
            env.solids().get(id).is_ok(),
            env.perception().get(id).is_ok(),
            env.smokes().is_spent(id).is_ok(),
            env.blood().flow(id).is_ok(),
        ];
        owned.iter_mut().zip(rows).for_each(|(count, has)| *count += usize::from(has));
        fuels += usize::from(burn.is_some());
        parked += usize::from(env.zone().is_parked(id));
        assert_eq!(entity.contains::<Parked>(), env.zone().is_parked(id), "{case:?}");
        assert!(
            entity.get::<ComputedWindLoad>().is_none_or(|it| it.force.is_finite() && it.torque.is_finite())
        );
        assert!(entity.get::<LinearVelocity>().is_none_or(|it| it.is_finite()), "{case:?}");
        assert!(entity.get::<JoltLink>().is_none_or(|it| it.pose().position.is_finite()), "{case:?}");
        // A parked entity's changes are read when it is resumed, or in the next tick if the step itself resumed it.
        if entity.contains::<Parked>() || env.zone().resumed().contains(&id) {
            continue;
        }

        let is_body = entity.contains::<RigidBody>()
            || entity.contains::<JoltBody>()
            || entity.contains::<rapier::RigidBody>();
        let causes = [
            entity.contains::<Water>(),
            is_body || entity.contains::<WaterSensor>(),
            is_body
                || entity.contains::<Solid>()
                || entity.contains::<Collider>()
                || entity.contains::<JoltCollider>()
                || entity.contains::<rapier::Collider>(),
            entity.contains::<Sight>() || entity.contains::<Team>() || entity.contains::<Sightable>(),
            entity.contains::<Smoke>(),
            entity.contains::<Wound>(),
        ];
        for ((pool, has_row), has_cause) in pools.into_iter().zip(rows).zip(causes) {
            assert!(has_cause || !has_row, "{case:?} is left in {pool}");
        }
        let is_enclosed = is_body || entity.contains::<Compartment>() || entity.contains::<WaterExclusion>();
        assert!(is_enclosed || env.waters().compartment(id).is_err(), "{case:?}");
        assert!(entity.get::<Flooding>().is_none_or(|it| Ok(**it) == env.waters().flooding(id)), "{case:?}");
        let can_burn =
            entity.contains::<Fire>() || entity.contains::<Flammable>() || entity.contains::<GroundFuel>();
        assert!(can_burn || burn.is_none(), "{case:?}");
        assert!(causes[1] || !entity.contains::<ComputedDisplacement>(), "{case:?}");
        let is_rigged = entity.contains::<Windage>() || entity.contains::<Sail>();
        assert_eq!(entity.contains::<ComputedWindLoad>(), is_rigged, "{case:?}");

        let burn = burn.unwrap_or_default();
        assert_eq!(entity.get::<OnFire>().map(|it| it.intensity), burn.intensity, "{case:?}");
        assert_eq!(entity.get::<Burnt>().map_or(0.0, |it| it.share), burn.burnt, "{case:?}");
        // An entity with no row of its own may show that of a relative, with which it makes one character.
        let relatives = || {
            let (parents, entities) = (&parents, &entities);
            let root = parents.root_ancestor(entity.id());
            entities
                .iter()
                .filter(move |(other, _)| parents.root_ancestor(other.id()) == root)
                .map(|(_, id)| id.0)
        };
        let (seen_by, perception) = (entity.get::<SeenBy>().map(|it| it.now), env.perception());
        match perception.get(id) {
            Ok(actor) => {
                assert_eq!(seen_by, perception.seen_by(actor.part_of.unwrap_or(id)).ok(), "{case:?}")
            }
            Err(_) => assert!(
                seen_by.is_none() || relatives().any(|it| perception.seen_by(it).ok() == seen_by),
                "{case:?}"
            ),
        }
        let wet = entity.get::<InWater>().map(|it| it.state);
        match env.buoyancy().in_water(id) {
            Ok(own) => assert_eq!(wet, own, "{case:?}"),
            Err(_) => assert!(
                wet.is_none() || relatives().any(|it| env.buoyancy().in_water(it) == Ok(wet)),
                "{case:?}"
            ),
        }
        let named =
            [entity.get::<InWater>().map(|it| it.water), entity.get::<LockedTarget>().map(|it| it.target)];
        assert!(named.into_iter().flatten().all(|other| entities.contains(other)), "{case:?}");

        let point = entity.get::<Transform>().map_or(Vec3::ZERO, |it| it.translation);
        let (height, wind) = (welter.water_height(point).unwrap_or(0.0), welter.wind(point));
        let answers = [
            height,
            wind.length(),
            welter.heat(point),
            welter.smoke(point),
            welter.transmittance(point, Vec3::Y),
        ];
        assert!(answers.into_iter().all(f32::is_finite), "{answers:?} at {point}");
    }

    // Poured fuel has no entity.
    for puddle in env.fires().puddles() {
        fuels += usize::from(env.fires().burn(puddle.id).is_ok());
        parked += usize::from(env.zone().is_parked(puddle.id));
    }

    let used = |setting| env.pools().into_iter().find(|pool| pool.setting == setting).unwrap().used;
    assert_eq!(pools.map(used), owned, "rows with no entity in {pools:?}");
    assert_eq!((used("max_flammables") + used("max_patches"), env.zone().parked().count()), (fuels, parked));
    for pool in env.pools() {
        // Each patch may come back from being parked with all the cells that it had.
        let shares = if pool.setting == "max_burning_cells" { used("max_patches") } else { 1 };
        assert!(pool.used <= shares * pool.capacity, "{pool:?}");
    }
}
