//! What the command line can say.

use std::path::PathBuf;

use bevy::math::{UVec2, Vec3};
use clap::{Parser, ValueEnum, value_parser};
use welter::{FogStyle, SimdLevel, Tier};

use crate::scenes::{Orbit, SceneName};

/// A physics engine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Engine {
    Avian,
    Jolt,
    Rapier,
}

/// A look for the fog of war.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum FogLook {
    Restrained,
    Darkness,
    Memory,
}

impl FogLook {
    pub(crate) fn style(self) -> FogStyle {
        [FogStyle::RESTRAINED, FogStyle::DARKNESS, FogStyle::MEMORY][self as usize]
    }
}

/// A time of day.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum TimeOfDay {
    Noon,
    Sunset,
    Dusk,
    Night,
}

/// Shows Welter's scenes in a window, or runs them off screen.
#[derive(Clone, Debug, Parser)]
#[command(name = "welter-demo", version)]
pub struct Args {
    /// The scene to show
    #[arg(value_enum, default_value = "harbour")]
    pub scene: SceneName,
    /// List the scenes
    #[arg(long)]
    pub list: bool,
    /// The physics engine
    #[arg(long, value_enum, default_value = "avian")]
    pub physics: Engine,
    /// The picture's quality: performance, balanced or high [default: governed in a window, else high]
    #[arg(long, value_parser = tier)]
    pub tier: Option<Tier>,
    /// How many waves the sea has. Unlike the tier, it changes the game [default: 8]
    #[arg(long, value_name = "N", value_parser = value_parser!(u8).range(1..=8))]
    pub waves: Option<u8>,
    /// Show the budget on screen
    #[arg(long, conflicts_with = "no_render")]
    pub panel: bool,
    /// Judge `stress` against each tier's budget, or that of --tier, over N frames [default: 240, or 6 on a software driver]
    #[arg(
        long,
        value_name = "N",
        value_parser = value_parser!(u32).range(1..=100_000),
        conflicts_with_all = ["scene", "no_render", "capture", "report", "save", "load", "time_frames", "waves", "panel", "list"]
    )]
    pub frame_bench: Option<Option<u32>>,
    /// Threads for Bevy's and Jolt's work [default: one per core]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=64), allow_negative_numbers = true)]
    pub threads: Option<u32>,
    /// Run this many ticks off screen, at 60 a second of game time
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub ticks: Option<u64>,
    /// Run off screen with no renderer, and no need of a GPU
    #[arg(long, conflicts_with = "capture")]
    pub no_render: bool,
    /// Run off screen, and save the last frame
    #[arg(long, value_name = "FILE.png", value_parser = png)]
    pub capture: Option<PathBuf>,
    /// With --capture: save this many more pictures, numbered, each this many ticks later
    #[arg(long, value_name = "COUNT,TICKS", requires = "capture", value_parser = sequence)]
    pub sequence: Option<[u64; 2]>,
    /// The size of the window or picture, in pixels [default: 1280x720, or 1920x1080 for --frame-bench]
    #[arg(long, value_name = "WxH", value_parser = size)]
    pub size: Option<UVec2>,
    /// Write the checksum, the bodies and the budget at the end
    #[arg(long, value_name = "FILE.json")]
    pub report: Option<PathBuf>,
    /// Save the game at the end
    #[arg(long, value_name = "FILE")]
    pub save: Option<PathBuf>,
    /// Start from a save of the same scene. --ticks counts from there
    #[arg(long, value_name = "FILE", conflicts_with = "waves")]
    pub load: Option<PathBuf>,
    /// Run off screen, then time this many more frames as they are, and as many with the water hidden
    #[arg(long, value_name = "N", conflicts_with = "no_render", value_parser = value_parser!(u32).range(1..=100_000))]
    pub time_frames: Option<u32>,
    /// The time of day outdoors [default: dusk in `harbour` and `wildfire`, else noon]
    #[arg(long, value_enum)]
    pub sun: Option<TimeOfDay>,
    /// Start in rain of this many millimetres an hour
    #[arg(long, value_name = "MM", value_parser = value_parser!(u16).range(0..=1000))]
    pub rain: Option<u16>,
    /// The point that the camera circles
    #[arg(long, value_name = "X,Y,Z", value_parser = point, allow_hyphen_values = true)]
    pub look_at: Option<Vec3>,
    /// For `float`: a .glb or .gltf file
    #[arg(long, value_name = "FILE.glb")]
    pub model: Option<PathBuf>,
    /// For `float`: the density of the model's convex hull
    #[arg(long, value_name = "KG_PER_M3", allow_negative_numbers = true)]
    pub density: Option<f32>,
    /// For `harbour` and `dungeon`: how the fog looks
    #[arg(long, value_enum, default_value = "restrained")]
    pub fog: FogLook,
    /// For `harbour` and `dungeon`: rays in the fog's fan
    #[arg(long, value_name = "N", default_value = "192", value_parser = value_parser!(u16).range(96..=256))]
    pub rays: u16,
    /// For `dungeon`: draw the fan and the lines of sight
    #[arg(long)]
    pub sight_lines: bool,
    /// Smooth edges over time, and not by multisampling
    #[arg(long)]
    pub taa: bool,
    /// Draw no blood. The game has it all the same
    #[arg(long)]
    pub no_blood: bool,
    /// Where the camera starts: degrees round, degrees up, and metres away
    #[arg(long, value_name = "YAW,PITCH,DISTANCE", value_parser = orbit, allow_hyphen_values = true)]
    pub camera: Option<Orbit>,
    /// Frames per second of game time off screen
    #[arg(long, value_name = "N", default_value = "60", value_parser = value_parser!(u32).range(5..=1000))]
    pub fps: u32,
    /// The instruction set for batches, such as scalar or avx2 [default: the best]
    #[arg(long, value_name = "LEVEL", value_parser = simd)]
    pub simd: Option<SimdLevel>,
}

impl Args {
    /// How many threads Bevy's compute pool and Jolt get.
    pub(crate) fn thread_count(&self) -> u32 {
        let cores = || std::thread::available_parallelism().map_or(1, |cores| cores.get().min(64) as u32);
        self.threads.unwrap_or_else(cores)
    }
}

fn one_of<T: Copy>(text: &str, all: &[T], name: fn(T) -> &'static str) -> Result<T, String> {
    let names = || all.iter().copied().map(name).collect::<Vec<_>>().join(", ");
    all.iter().copied().find(|&item| name(item) == text).ok_or_else(|| format!("expected one of {}", names()))
}

fn tier(text: &str) -> Result<Tier, String> {
    one_of(text, &Tier::ALL, Tier::name)
}

fn simd(text: &str) -> Result<SimdLevel, String> {
    one_of(text, &SimdLevel::available().collect::<Vec<_>>(), SimdLevel::name)
}

fn png(text: &str) -> Result<PathBuf, &'static str> {
    text.to_lowercase().ends_with(".png").then(|| text.into()).ok_or("the name must end in .png")
}

fn size(text: &str) -> Result<UVec2, &'static str> {
    let side = |text: &str| text.parse().ok().filter(|side| (16..=4096).contains(side));
    let size =
        text.split_once(['x', 'X']).and_then(|(width, height)| Some(UVec2::new(side(width)?, side(height)?)));
    size.ok_or("expected a width and a height from 16 to 4096, such as 1280x720")
}

fn sequence(text: &str) -> Result<[u64; 2], &'static str> {
    let number = |text: &str| text.trim().parse().ok().filter(|number| (1..=100_000).contains(number));
    let pair = text.split_once(',').and_then(|(count, ticks)| Some([number(count)?, number(ticks)?]));
    pair.ok_or("expected two numbers from 1 to 100000, such as 8,30")
}

fn point(text: &str) -> Result<Vec3, &'static str> {
    let numbers: Option<Vec<f32>> = text.split(',').map(|number| number.trim().parse().ok()).collect();
    let three = numbers.and_then(|numbers| <[f32; 3]>::try_from(numbers).ok()).map(Vec3::from);
    three
        .filter(|point| point.abs().cmple(Vec3::splat(1.0e6)).all())
        .ok_or("expected three numbers up to a million, such as 4,0,-2.5")
}

fn orbit(text: &str) -> Result<Orbit, &'static str> {
    match point(text).map(<[f32; 3]>::from) {
        Ok([yaw, pitch, distance]) if pitch.abs() < 90.0 && Orbit::DISTANCES.contains(&distance) => {
            Ok(Orbit { target: Vec3::ZERO, yaw, pitch, distance })
        }
        _ => Err(
            "expected three numbers, such as 30,15,25, with the pitch under 90 and the distance from 0.01 to 100000",
        ),
    }
}
