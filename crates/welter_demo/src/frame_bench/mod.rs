//! Judges the scene `stress` against each tier's budget.
//!
//! Two apps play the same game, one with Welter's drawing and one without, and take turns to draw a frame. What the
//! effects cost is the median difference.

pub mod first_use;

use std::time::Instant;

use bevy::prelude::*;
use bevy::render::RenderApp;
use bevy::render::render_resource::PollType;
use bevy::render::renderer::{RenderAdapterInfo, RenderDevice, RenderGraph, RenderGraphSystems};
use bevy_welter::prelude::*;

use crate::app::{self, Output};
use crate::bench::Samples;
use crate::report::Report;
use crate::scenes::{self, SceneName};
use crate::{Args, offscreen};

/// The longest that a frame may take when an effect is first used, in milliseconds.
const FIRST_USE_LIMIT: f64 = 33.0;
/// Ticks before the timing starts, in which the smoke reaches its full count.
const RUN_UP: u64 = 600;

/// This render-world resource holds the milliseconds from the last frame's submission until the GPU had finished it.
#[derive(Resource, Default)]
struct GpuTime(f64);

fn time_gpu(device: Res<RenderDevice>, mut time: ResMut<GpuTime>) {
    let start = Instant::now();
    // A failure is ignored here, because the wait at the end of the frame reports it.
    device.poll(PollType::wait_indefinitely()).ok();
    time.0 = 1.0e3 * start.elapsed().as_secs_f64();
}

/// Draws a frame of some ticks, and gives its milliseconds: the CPU's and then the GPU's.
fn timed_frame(app: &mut App, ticks: u32) -> Result<f64, String> {
    let (time, start) = (app.world().resource::<Time<Fixed>>().timestep() * ticks, Instant::now());
    offscreen::frame(app, time).map(|()| 1.0e3 * start.elapsed().as_secs_f64())
}

/// Prints each line of the budget with its verdict, and keeps those that fail.
#[derive(Default)]
struct Verdicts {
    is_software: bool,
    failed: Vec<String>,
}

impl Verdicts {
    fn print(&mut self, tier: Tier, name: &str, [used, limit]: [f64; 2], is_met: Option<bool>) {
        let verdict = is_met.map_or("not verified", |is_met| if is_met { "pass" } else { "FAIL" });
        let digits = if name.contains("milliseconds") { 3 } else { 0 };
        println!("  {name:38}{used:13.digits$} of {limit:<13.digits$}{verdict}");
        self.failed.extend((is_met == Some(false)).then(|| format!("{name} on {}", tier.name())));
    }

    fn print_timed(&mut self, tier: Tier, name: &str, [used, limit]: [f64; 2]) {
        self.print(tier, name, [used, limit], (!self.is_software).then_some(used <= limit));
    }
}

pub(crate) fn run(args: &Args, frames: Option<u32>) -> Result<(), String> {
    let (size, mut verdicts) = (args.size.unwrap_or(UVec2::new(1920, 1080)), Verdicts::default());
    for tier in Tier::ALL.into_iter().filter(|&tier| args.tier.is_none_or(|only| only == tier)) {
        let waves = Some(tier.limits().waves as u8);
        let args =
            Args { scene: SceneName::Stress, tier: Some(tier), waves, size: Some(size), ..args.clone() };
        judge_steady_frames(&args, tier, frames, &mut verdicts)?;

        let (mut app, mut worst) = (first_use::ready_app(&args)?, (0.0, ""));
        for (name, start) in first_use::USES {
            start(app.world_mut());
            let time = first_use::worst_frame(&mut app, if verdicts.is_software { 12 } else { 1 })?;
            worst = if time > worst.0 { (time, name) } else { worst };
        }
        verdicts.print_timed(
            tier,
            &format!("first_use_milliseconds ({})", worst.1),
            [worst.0, FIRST_USE_LIMIT],
        );
    }
    verdicts.failed.is_empty().then_some(()).ok_or(format!("over budget: {}", verdicts.failed.join(", ")))
}

fn judge_steady_frames(
    args: &Args,
    tier: Tier,
    frames: Option<u32>,
    verdicts: &mut Verdicts,
) -> Result<(), String> {
    let start = |output| {
        let mut app = app::build(args, scenes::build(args)?, output)?;
        let gpu = app.sub_app_mut(RenderApp).init_resource::<GpuTime>();
        gpu.add_systems(RenderGraph, time_gpu.after(RenderGraphSystems::Submit));
        offscreen::wait_until_ready(&mut app).map(|()| app)
    };
    let mut apps = [start(Output::WarmImage)?, start(Output::BareImage)?];
    let adapter = apps[0].world().resource::<RenderAdapterInfo>().clone();
    verdicts.is_software = adapter.device_type == wgpu::DeviceType::Cpu;
    let frames = frames.unwrap_or(if verdicts.is_software { 6 } else { 240 });
    let (size, kind) =
        (args.size.unwrap_or_default(), if verdicts.is_software { "a software driver" } else { "a GPU" });
    let waves = tier.limits().waves;
    println!(
        "{}: {waves} waves, {}x{}, {frames} frames on {}, {kind}",
        tier.name(),
        size.x,
        size.y,
        adapter.name
    );

    apps.iter_mut().try_for_each(|app| {
        let ticks = args.ticks.unwrap_or(RUN_UP);
        match verdicts.is_software {
            true => offscreen::run_ticks(app, ticks, args.fps),
            false => (0..ticks).try_for_each(|_| timed_frame(app, 1).map(drop)),
        }
    })?;
    // What is simulated on the GPU steps at 30 Hz, in every other frame, so a round is two frames long.
    let mut rounds = Vec::new();
    for _ in 0..frames.div_ceil(2) {
        let mut round = [[0.0; 2]; 2];
        for side in [0, 1, 0, 1] {
            round[side][0] += 0.5 * timed_frame(&mut apps[side], 1)?;
            round[side][1] += 0.5 * apps[side].sub_app(RenderApp).world().resource::<GpuTime>().0;
        }
        rounds.push(round);
    }
    if Report::of(apps[0].world()).checksum != Report::of(apps[1].world()).checksum {
        return Err("the game went differently with the effects on".into());
    }

    let [on, off] = [0, 1].map(|side| Samples::from_iter(rounds.iter().map(|round| round[side][0])));
    let [whole, gpu] =
        [0, 1].map(|part| Samples::from_iter(rounds.iter().map(|[on, off]| on[part] - off[part])));
    let used = apps[0].world().resource::<BudgetUse>();
    for (what, times) in [
        ("A whole frame with the effects takes", &on),
        ("A whole frame without them takes", &off),
        ("From submission until the GPU has finished, they cost", &gpu),
        ("In all they cost", &whole),
    ] {
        println!("  {what} {}.", times.describe_milliseconds());
    }
    println!("  Of that, Welter's drawing systems take {:.2} ms of CPU time.", used.drawing_milliseconds);
    let memory: Vec<_> =
        used.gpu_memory.lines().map(|(name, bytes)| format!("{name} {:.2}", bytes as f64 / 1.0e6)).collect();
    println!(
        "  GPU memory in MB: {}; prepass, apart, {:.2}.",
        memory.join(", "),
        used.gpu_memory.prepass_bytes as f64 / 1.0e6
    );
    verdicts.print_timed(tier, "gpu_milliseconds", [gpu.median(), tier.limits().gpu_milliseconds.into()]);
    for line in &used.lines {
        let is_met = line.used <= line.limit && !used.exceeded.contains(&line.name);
        verdicts.print(tier, line.name, [line.used, line.limit], Some(is_met));
    }
    Ok(())
}
