//! An app that draws off screen, a frame at a time.

use std::path::Path;
use std::sync::mpsc;
use std::time::Duration;

use bevy::camera::{Hdr, RenderTarget};
use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::pipelined_rendering::PipelinedRenderingPlugin;
use bevy::render::render_resource::{PollType, TextureFormat};
use bevy::render::renderer::{RenderAdapterInfo, RenderDevice};
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured};
use bevy::time::TimeUpdateStrategy;
use bevy::window::ExitCondition;

pub const FPS: u32 = 60;

pub struct Stage {
    pub app: App,
    pub camera: Entity,
    pub run_up_frames: u32,
    canvas: Handle<Image>,
}

impl Stage {
    pub fn new() -> Self {
        let mut app = App::new();
        app.add_plugins(
            DefaultPlugins
                .set(WindowPlugin {
                    primary_window: None,
                    exit_condition: ExitCondition::DontExit,
                    ..default()
                })
                .set(RenderPlugin { synchronous_pipeline_compilation: true, ..default() })
                .disable::<bevy::log::LogPlugin>()
                .disable::<bevy::winit::WinitPlugin>()
                .disable::<PipelinedRenderingPlugin>(),
        );
        app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs(1) / FPS));
        let canvas = Image::new_target_texture(1920, 1080, TextureFormat::Rgba8UnormSrgb, None);
        let canvas = app.world_mut().resource_mut::<Assets<Image>>().add(canvas);
        let camera = (Camera3d::default(), Hdr, Tonemapping::AcesFitted, RenderTarget::from(canvas.clone()));
        Self { camera: app.world_mut().spawn(camera).id(), app, canvas, run_up_frames: 6 }
    }

    /// Draws until shaders are compiled and the effect is in full swing.
    pub fn run_up(&mut self) {
        self.app.finish();
        self.app.cleanup();
        (0..self.run_up_frames).for_each(|_| self.frame());
    }

    /// Does a frame's work on the CPU, and then waits for the GPU.
    pub fn frame(&mut self) {
        self.app.update();
        self.app.world().resource::<RenderDevice>().poll(PollType::wait_indefinitely()).unwrap();
        assert!(self.app.should_exit().is_none(), "the renderer stopped");
    }

    /// Gives the adapter's name, and whether it is a software driver.
    pub fn adapter(mut self) -> (String, bool) {
        self.app.finish();
        let adapter = self.app.world().resource::<RenderAdapterInfo>();
        (format!("{} ({})", adapter.name, adapter.driver_info), format!("{:?}", adapter.device_type) == "Cpu")
    }

    pub fn picture(&mut self) -> Picture {
        let (sender, receiver) = mpsc::channel();
        let send = move |captured: On<ScreenshotCaptured>| _ = sender.send(captured.image.clone());
        self.app.world_mut().spawn(Screenshot::image(self.canvas.clone())).observe(send);
        let image = (0..100).find_map(|_| (self.frame(), receiver.try_recv().ok()).1);
        Picture(image.expect("the picture comes back"))
    }
}

/// A frame that has been read back, in four bytes a pixel.
pub struct Picture(Image);

impl Picture {
    fn pixels(&self) -> &[[u8; 4]] {
        self.0.data.as_deref().expect("a screenshot has pixels").as_chunks().0
    }

    /// The share of the pixels whose colour is visibly not that of the other picture.
    pub fn share_unlike(&self, other: &Self) -> f64 {
        let pairs = self.pixels().iter().zip(other.pixels());
        pairs.filter(|(a, b)| (0..3).any(|n| a[n].abs_diff(b[n]) > 8)).count() as f64
            / self.pixels().len() as f64
    }

    /// The sum of all pixels' red, green and blue.
    pub fn brightness(&self) -> u64 {
        self.pixels().iter().flat_map(|pixel| &pixel[..3]).map(|&channel| u64::from(channel)).sum()
    }

    pub fn save(&self, path: &Path) {
        welter_demo::offscreen::save(self.0.clone(), path).unwrap();
    }
}
