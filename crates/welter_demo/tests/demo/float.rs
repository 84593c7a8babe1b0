//! The scene `float`, with a model made here and with published game models.

use std::io::Write;
use std::path::PathBuf;

use bevy::math::{Quat, Vec3};
use welter::{Displacement, Pose, Shape};
use welter_demo::model::Model;

use crate::{Scratch, number, numbers};

/// The least and greatest corner of a box that does not hold its model's origin.
pub const BARGE: [Vec3; 2] = [Vec3::new(1.0, 2.0, -1.0), Vec3::new(5.0, 3.0, 2.0)];

/// A binary glTF of a box with only its top and bottom. `node` is more JSON for its one node.
pub fn glb([low, high]: &[Vec3; 2], node: &str) -> Vec<u8> {
    let corner = |n: u32| Vec3::select([n & 1 != 0, n & 4 != 0, n & 2 != 0].into(), *high, *low);
    triangles_glb(&[0, 1, 2, 2, 1, 3, 4, 6, 5, 5, 6, 7].map(corner), node)
}

fn triangles_glb(positions: &[Vec3], node: &str) -> Vec<u8> {
    let data: &[u8] = bytemuck::cast_slice(positions);
    let (count, bytes) = (positions.len(), data.len());
    let [low, high] = [Vec3::min, Vec3::max].map(|pick| positions.iter().copied().reduce(pick).unwrap());
    let mut json = format!(
        r#"{{"asset": {{"version": "2.0"}}, "scenes": [{{"nodes": [0]}}], "nodes": [{{"mesh": 0{node}}}],
        "meshes": [{{"primitives": [{{"attributes": {{"POSITION": 0}}}}]}}],
        "accessors": [{{"bufferView": 0, "componentType": 5126, "count": {count}, "type": "VEC3", "min": {low}, "max": {high}}}],
        "bufferViews": [{{"buffer": 0, "byteLength": {bytes}}}], "buffers": [{{"byteLength": {bytes}}}]}}"#
    );
    json += &" ".repeat(json.len().next_multiple_of(4) - json.len());
    let word = |number: usize| (number as u32).to_le_bytes();
    let header = [*b"glTF", word(2), word(28 + json.len() + data.len()), word(json.len()), *b"JSON"];
    [header.as_flattened(), json.as_bytes(), &word(data.len()), b"BIN\0", data].concat()
}

fn float(scratch: &Scratch, model: &str, density: f32, options: &str) -> (Pose, serde_json::Value) {
    let density = density.to_string();
    let report = scratch
        .report(["float", "--model", model, "--density", &density].into_iter().chain(options.split(' ')));
    let body = &report["bodies"][0];
    (Pose::new(numbers(&body["position"]).into(), Quat::from_array(numbers(&body["rotation"]))), body.clone())
}

#[test]
fn a_model_starts_tilted_just_above_the_water_and_ends_at_its_draught() {
    let scratch = Scratch::new();
    // The node doubles the box's height and lifts it, so its bottom is 5 m above the model's origin.
    let node = r#", "scale": [1, 2, 2], "translation": [0, 1, 0]"#;
    std::fs::write(scratch.0.join("a barge.glb"), glb(&BARGE, node)).unwrap();
    let bottom = [(1.0, -2.0), (5.0, -2.0), (1.0, 4.0), (5.0, 4.0)].map(|(x, z)| Vec3::new(x, 5.0, z));
    for engine in ["avian", "jolt", "rapier"] {
        let (start, _) =
            float(&scratch, "a barge.glb", 250.0, &format!("--no-render --ticks 0 --physics {engine}"));
        let lowest =
            bottom.map(|corner| start.transform_point(corner).y).into_iter().fold(f32::MAX, f32::min);
        assert!((0.0..0.05).contains(&lowest), "{lowest}");
        let axes = start.basis();
        assert!(
            [axes.x_axis.y, axes.z_axis.y]
                .iter()
                .all(|rise| (rise.asin().to_degrees().abs() - 5.0).abs() < 0.05)
        );

        let (end, body) =
            float(&scratch, "a barge.glb", 250.0, &format!("--no-render --ticks 1200 --physics {engine}"));
        assert!(bottom.iter().all(|&corner| (end.transform_point(corner).y + 0.5).abs() < 0.01), "{body}");
        assert!(
            (number(&body["submerged"]) - 0.25).abs() < 0.003
                && (number(&body["volume"]) - 48.0).abs() < 0.01
        );
    }
    float(&scratch, "a barge.glb", 250.0, "--ticks 5 --size 96x54 --tier performance");
}

/// The folder of published models. If there is none, this says that the test is skipped.
pub fn published_models() -> Option<PathBuf> {
    let beside_checkout = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../../../shared/models");
    let folder = std::env::var_os("WELTER_MODELS").map_or(beside_checkout, PathBuf::from);
    if !folder.is_dir() {
        // Written past the harness, which would hide it.
        std::io::stderr()
            .write_all(b"skipped a test of published models: set WELTER_MODELS to their folder\n")
            .unwrap();
    }
    folder.is_dir().then_some(folder)
}

#[test]
fn published_models_displace_their_hull_s_volume() {
    let Some(folder) = published_models() else { return };
    // Kenney's Pirate Kit and Kay Lousberg's KayKit Dungeon Remastered, with volumes from Qhull.
    for (file, hull) in [
        ("barrel_large.glb", 4.436),
        ("box_large.glb", 3.327),
        ("chest.glb", 2.672),
        ("ship_dark.gltf", 90.852),
        ("stairs.glb", 59.785),
        ("wall.glb", 16.0),
        ("wall_archedwindow_open.glb", 16.0),
    ] {
        let path = folder.join(file);
        // The draught is judged on the hull before it is simplified to a mesh's size.
        let exact = Displacement::new(&Shape::convex_hull(Model::read(&path).unwrap().vertices)).unwrap();
        for (engine, density) in [("avian", 300.0), ("avian", 700.0), ("jolt", 300.0), ("jolt", 700.0)] {
            let options = format!("--no-render --ticks 3600 --physics {engine}");
            let (pose, body) = float(&Scratch::new(), path.to_str().unwrap(), density, &options);
            let displaced = exact.submerged(pose, Vec3::ZERO, Vec3::Y).unwrap().volume;
            assert!((number(&body["volume"]) / hull - 1.0).abs() < 0.02, "{file} on {engine}: {body}");
            assert!(
                (displaced / (hull * density / 1000.0) - 1.0).abs() < 0.02,
                "{file} on {engine}: {displaced} m³"
            );
        }
    }
}

#[test]
fn finely_tessellated_and_slender_models_float_at_their_density() {
    let on_rim = |n: u32| Quat::from_rotation_y(n as f32 * std::f32::consts::TAU / 256.0);
    let ball =
        (0..256 * 129).map(|n| on_rim(n % 256) * Quat::from_rotation_z((n / 256) as f32 / 40.75) * Vec3::Y);
    let drum =
        |size: Vec3| (0..768).map(move |n| on_rim(n % 256) * (size * Vec3::new(1.0, (n / 256) as f32, 0.0)));
    let models: [Vec<Vec3>; 3] = [
        ball.collect(),
        drum(Vec3::new(0.5, 0.6, 0.0)).collect(),
        drum(Vec3::new(0.0125, 0.75, 0.0)).collect(),
    ];
    for (index, positions) in models.iter().enumerate() {
        let scratch = Scratch::new();
        std::fs::write(scratch.0.join("model.glb"), triangles_glb(positions, "")).unwrap();
        for engine in ["avian", "jolt", "rapier"] {
            let (_, body) =
                float(&scratch, "model.glb", 400.0, &format!("--no-render --ticks 1500 --physics {engine}"));
            assert!((number(&body["submerged"]) - 0.4).abs() < 0.005, "model {index} on {engine}: {body}");
        }
    }
}
