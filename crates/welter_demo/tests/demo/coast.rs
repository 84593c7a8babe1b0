//! The scene `coast`, and a published ship.

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_welter::prelude::*;
use welter_demo::{model::Model, offscreen};

use crate::{Scratch, numbers};

#[test]
fn the_river_carries_crates_to_the_sea_and_the_boat_runs_on_every_engine() {
    for engine in ["avian", "jolt", "rapier"] {
        let places = |ticks: &str| {
            let report =
                Scratch::new().report(["coast", "--no-render", "--physics", engine, "--ticks", ticks]);
            report["bodies"]
                .as_array()
                .unwrap()
                .iter()
                .map(|body| Vec3::from(numbers(&body["position"])))
                .collect::<Vec<_>>()
        };
        let (start, end) = (places("1"), places("1750"));
        assert!(
            start[0].distance(end[0]) > 20.0 && end[0].y.abs() < 1.0,
            "{engine}: the boat is at {}",
            end[0]
        );
        // The last four start highest, and are not sent back to the source in this time.
        for (from, to) in start.iter().zip(&end).skip(9) {
            assert!(from.y > 2.0 && to.y < 0.6 && to.z > 34.0, "{engine}: from {from} to {to}");
        }
    }
}

#[test]
fn its_checksum_is_the_same_drawn_on_any_tier_or_not_at_all() {
    let checksum = |options: &str| {
        Scratch::new().report(format!("coast --ticks 130 {options}").split(' '))["checksum"].clone()
    };
    let plain = checksum("--no-render");
    for options in [
        "--size 160x90 --tier performance --fps 24",
        "--size 160x90 --sun sunset --look-at 6,-1,58 --camera 0,-5,4",
    ] {
        assert_eq!(checksum(options), plain);
    }
}

#[test]
fn a_published_ship_floats_upright_at_its_waterline_on_every_engine() {
    let Some(folder) = crate::float::published_models() else { return };
    let (model, (waterline, deck)) = (Model::read(&folder.join("ship_dark.gltf")).unwrap(), (0.55, 1.3));
    for jolt in [false, true] {
        let mut app = App::new();
        app.add_plugins((MinimalPlugins, TransformPlugin, AssetPlugin::default(), WelterPlugins::default()))
            .init_asset::<Mesh>();
        if jolt {
            app.add_plugins(JoltPlugin::default());
        } else {
            app.add_plugins(PhysicsPlugins::default());
        }
        app.world_mut().spawn(Water::ocean(SeaState::STILL));
        let heeled =
            Transform::default().with_rotation(Quat::from_rotation_z(0.5) * Quat::from_rotation_x(0.1));
        let mut ship = app.world_mut().spawn((Hull::new(waterline, deck), heeled));
        if jolt {
            ship.insert((
                JoltBody::DYNAMIC,
                JoltCollider::new(Shape::mesh(model.vertices.clone(), model.triangles.clone())),
            ));
        } else {
            ship.insert((
                RigidBody::Dynamic,
                Collider::trimesh(model.vertices.clone(), model.triangles.clone()),
            ));
        }
        let ship = ship.id();
        offscreen::run_ticks(&mut app, 1300, 64).unwrap();
        let (placed, computed) = (
            app.world().get::<Transform>(ship).unwrap(),
            app.world().get::<bevy_welter::game::ComputedDisplacement>(ship),
        );
        assert!(
            placed.up().y > 0.9999 && (placed.translation.y + waterline).abs() < 0.01,
            "{jolt}: {placed:?}"
        );
        // With its masts its convex hull is 90.9 m³, and the box around what is under the deck 30.
        assert!((8.0..25.0).contains(&computed.unwrap().get().unwrap().volume()));
    }
}
