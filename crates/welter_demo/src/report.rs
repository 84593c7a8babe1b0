//! The JSON report.

use std::collections::BTreeMap;
use std::path::Path;

use bevy::prelude::*;
use bevy::render::renderer::RenderAdapterInfo;
use bevy_welter::game::ComputedDisplacement;
use bevy_welter::prelude::*;
use bevy_welter::render::BudgetLine;
use serde::Serialize;

use crate::dungeon::Telemetry;
use crate::physics::{self, ActiveEngine, Bodies};
use crate::scenes::Scene;

#[derive(Serialize)]
pub struct Report {
    pub scene: &'static str,
    pub physics: Option<&'static str>,
    simd: &'static str,
    adapter: Option<String>,
    pub tick: u64,
    pub checksum: String,
    checksums: BTreeMap<String, String>,
    bodies: Vec<BodyReport>,
    budget: BudgetReport,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sight: Option<Telemetry>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fire: Option<FireReport>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub game: Option<crate::harbour::Progress>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub heist: Option<crate::manor::Heist>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub battle: Option<crate::skirmish::Battle>,
}

#[derive(Serialize)]
struct FireReport {
    burning: usize,
    scorched_area: f32,
    puffs: usize,
    gathered_smoke: f32,
}

#[derive(Serialize)]
struct BodyReport {
    name: String,
    position: [f32; 3],
    rotation: [f32; 4],
    submerged: f32,
    volume: Option<f32>,
}

#[derive(Serialize)]
struct BudgetReport {
    tier: &'static str,
    gpu_bytes: u64,
    gpu_bytes_by_use: BTreeMap<&'static str, u64>,
    prepass_bytes: u64,
    drawing_milliseconds: f32,
    lines: BTreeMap<&'static str, LineReport>,
    exceeded: Vec<&'static str>,
}

#[derive(Serialize)]
struct LineReport {
    used: f64,
    limit: f64,
    refused: u64,
}

impl Report {
    pub fn of(world: &World) -> Self {
        let (scene, state) = (world.resource::<Scene>(), world.resource::<WelterState>());
        let checksums = state.checksums();
        let mut checksum = checksums.total();
        let entities = world.get_resource::<Bodies>().into_iter().flat_map(|bodies| &bodies.0);
        let bodies = scene.bodies.iter().zip(entities).map(|(body, &entity)| {
            let entity = world.entity(entity);
            let pose = physics::pose(entity).unwrap_or(body.pose);
            checksum.add(pose);
            BodyReport {
                name: body.name.clone(),
                position: pose.position.to_array(),
                rotation: pose.rotation.to_array(),
                submerged: entity.get::<InWater>().map_or(0.0, |wet| wet.submerged),
                volume: entity
                    .get::<ComputedDisplacement>()
                    .and_then(|computed| Some(computed.get()?.volume())),
            }
        });
        let (bodies, used) = (bodies.collect(), world.resource::<BudgetUse>());
        Self {
            scene: scene.name,
            physics: world.get_resource().copied().map(ActiveEngine::name),
            game: world.get_resource().copied(),
            heist: world.get_resource().copied(),
            battle: world.get_resource().copied(),
            sight: world.get_resource().cloned(),
            fire: (state.fires().thing_count() > 0).then(|| FireReport {
                burning: state.fires().thing_plumes().count(),
                scorched_area: state.fires().patches().map(|(_, patch)| patch.scorched_area()).sum(),
                puffs: state.smokes().puffs().len(),
                gathered_smoke: state.smokes().layers().fold(0.0, |sum, (_, layer)| sum + layer.amount()),
            }),
            simd: state.simd().name(),
            adapter: world.get_resource::<RenderAdapterInfo>().map(|adapter| adapter.name.clone()),
            tick: state.tick(),
            checksum: checksum.to_string(),
            checksums: Subsystem::ALL
                .iter()
                .map(|&it| (format!("{it:?}").to_lowercase(), checksums.of(it).to_string()))
                .collect(),
            bodies,
            budget: BudgetReport {
                tier: world.resource::<Budget>().tier.name(),
                gpu_bytes: used.gpu_memory.total(),
                gpu_bytes_by_use: used.gpu_memory.lines().collect(),
                prepass_bytes: used.gpu_memory.prepass_bytes,
                drawing_milliseconds: used.drawing_milliseconds,
                lines: used
                    .lines
                    .iter()
                    .map(|&BudgetLine { name, used, limit, refused, .. }| {
                        (name, LineReport { used, limit, refused })
                    })
                    .collect(),
                exceeded: used.exceeded.clone(),
            },
        }
    }

    pub fn write(&self, path: &Path) -> Result<(), String> {
        let json = serde_json::to_string_pretty(self).map_err(|error| error.to_string())?;
        std::fs::write(path, json + "\n").map_err(|error| format!("cannot write {}: {error}", path.display()))
    }
}
