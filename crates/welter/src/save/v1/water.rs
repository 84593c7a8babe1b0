//! The waters and their waves.

use serde::{Deserialize, Serialize};

use super::basics::{Region, Table, Vec2, Vec3};

#[derive(Serialize, Deserialize)]
pub(crate) struct Waters {
    entries: Table<WaterEntry>,
    changed: bool,
}

#[derive(Serialize, Deserialize)]
struct WaterEntry {
    settings: Water,
    blend: WaveBlend,
    paused_seconds: f64,
    seconds: f64,
    driving_wind: Option<Vec2>,
}

#[derive(Serialize, Deserialize)]
struct Water {
    sea: SeaState,
    extent: Extent,
    position: Vec3,
    direction: Vec2,
    level: f32,
    density: f32,
    current: Vec3,
    blend_seconds: f32,
    dry: Option<Vec<Region>>,
    depth_map: Option<DepthMap>,
    animate: bool,
}

#[derive(Serialize, Deserialize)]
enum SeaState {
    Wind { speed: f32, direction: Vec2, wave_count: u32, seed: u32 },
    Waves(Vec<Wave>),
}

#[derive(Serialize, Deserialize)]
struct Wave {
    direction: Vec2,
    wavelength: f32,
    amplitude: f32,
    phase: f32,
}

#[derive(Serialize, Deserialize)]
enum Extent {
    Ocean,
    Lake { outline: Region, depth: f32 },
    River { path: Vec<RiverPoint> },
}

#[derive(Serialize, Deserialize)]
struct RiverPoint {
    position: Vec3,
    width: f32,
    speed: f32,
    depth: f32,
}

#[derive(Serialize, Deserialize)]
struct DepthMap {
    depths: Vec<f32>,
    columns: u64,
    size: Vec2,
}

#[derive(Serialize, Deserialize)]
struct WaveBlend {
    waves: Vec<FadingWave>,
    times: [f64; 2],
    waiting: Option<(Vec<Wave>, f32)>,
}

#[derive(Serialize, Deserialize)]
struct FadingWave {
    wave: Wave,
    from: f32,
}
