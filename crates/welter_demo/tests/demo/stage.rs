//! A small off-screen app whose colour and depth can be read.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use bevy::log::LogPlugin;
use bevy::prelude::*;
use bevy::render::render_resource::{Texture, TextureUsages};
use bevy::render::renderer::{RenderDevice, RenderQueue};
use bevy::render::view::ViewDepthTexture;
use bevy::render::{Render, RenderApp, RenderSystems};
use bevy_welter::prelude::*;
use welter_demo::offscreen;

/// Some drivers cannot make two devices at once.
pub fn take_gpu() -> MutexGuard<'static, ()> {
    static GPU: Mutex<()> = Mutex::new(());
    let turn = GPU.lock().unwrap_or_else(PoisonError::into_inner);
    offscreen::check_adapter().unwrap();
    turn
}

#[derive(Resource)]
struct LastDepth(Texture);

pub struct Stage {
    pub app: App,
    pub camera: Entity,
    pub ocean: Entity,
    _turn: MutexGuard<'static, ()>,
}

impl Stage {
    pub const SIZE: UVec2 = UVec2::new(256, 192);

    pub fn new(settings: welter::Settings) -> Self {
        let _turn = take_gpu();
        let mut app = App::new();
        app.add_plugins((
            offscreen::plugins().disable::<LogPlugin>(),
            WelterPlugins::default().with_settings(settings),
        ))
        .insert_resource(Time::<Fixed>::from_hz(60.0))
        .insert_resource(ClearColor(Color::BLACK));
        let keep_depth = |mut commands: Commands, views: Query<&ViewDepthTexture>| {
            views.iter().for_each(|depth| commands.insert_resource(LastDepth(depth.texture.clone())));
        };
        app.sub_app_mut(RenderApp).add_systems(Render, keep_depth.in_set(RenderSystems::PrepareBindGroups));

        let world = app.world_mut();
        let depth_texture_usages = (TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC).into();
        let camera = world.spawn((Camera3d { depth_texture_usages, ..default() }, Msaa::Off)).id();
        offscreen::aim_at_image(world, camera, Self::SIZE);
        let ocean = world.spawn(Water::ocean(SeaState::STILL)).id();
        Self { app, camera, ocean, _turn }
    }

    pub fn edit(&mut self, entity: Entity) -> EntityWorldMut<'_> {
        self.app.world_mut().entity_mut(entity)
    }

    pub fn set_water(&mut self, water: &welter::Water) {
        self.edit(self.ocean).insert(Water(water.clone().with_blend_seconds(0.0)));
        offscreen::run_ticks(&mut self.app, 2, 60).unwrap();
    }

    pub fn look(&mut self, from: Vec3, toward: Vec3) {
        let up = if toward.xz() == Vec2::ZERO { Vec3::NEG_Z } else { Vec3::Y };
        self.edit(self.camera).insert(Transform::from_translation(from).looking_to(toward, up));
    }

    pub fn colors(&mut self) -> Vec<Vec3> {
        colors(&offscreen::capture(&mut self.app).unwrap())
    }

    /// Draws a frame in which `time` passes. Gives each pixel's ray, and the point drawn there, if any.
    pub fn points(&mut self, time: Duration) -> Vec<(Ray3d, Option<Vec3>)> {
        offscreen::frame(&mut self.app, time).unwrap();
        let gpu = self.app.sub_app(RenderApp).world();
        let (device, texture) =
            (gpu.resource::<RenderDevice>().wgpu_device(), &gpu.resource::<LastDepth>().0);
        let depths = read_back(
            device,
            gpu.resource::<RenderQueue>(),
            Self::SIZE.element_product(),
            |encoder, buffer| {
                let layout =
                    wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * Self::SIZE.x), ..default() };
                encoder.copy_texture_to_buffer(
                    texture.as_image_copy(),
                    wgpu::TexelCopyBufferInfo { buffer, layout },
                    texture.size(),
                );
            },
        );

        let camera = self.app.world().entity(self.camera);
        let (camera, placed) = (camera.get::<Camera>().unwrap(), camera.get::<GlobalTransform>().unwrap());
        let pixels = depths.into_iter().zip(0..).map(|(depth, n)| {
            let pixel = UVec2::new(n % Self::SIZE.x, n / Self::SIZE.x).as_vec2() + 0.5;
            let ndc = (2.0 * pixel / Self::SIZE.as_vec2() - 1.0) * Vec2::new(1.0, -1.0);
            let point = (depth > 0.0).then(|| camera.ndc_to_world(placed, ndc.extend(depth)).unwrap());
            (camera.viewport_to_world(placed, pixel).unwrap(), point)
        });
        pixels.collect()
    }
}

/// Runs `fill` to put `count` floats into a buffer, and waits for them.
pub fn read_back(
    device: &wgpu::Device,
    queue: &wgpu::Queue,
    count: u32,
    fill: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
) -> Vec<f32> {
    let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
    let buffer = device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: 4 * u64::from(count),
        usage,
        mapped_at_creation: false,
    });
    let mut encoder = device.create_command_encoder(&default());
    fill(&mut encoder, &buffer);
    queue.submit([encoder.finish()]);
    buffer.map_async(wgpu::MapMode::Read, .., Result::unwrap);
    device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    bytemuck::pod_collect_to_vec(&buffer.get_mapped_range(..))
}

/// Every pixel in sRGB, row by row.
pub fn colors(picture: &Image) -> Vec<Vec3> {
    let places = (0..picture.height()).flat_map(|y| (0..picture.width()).map(move |x| (x, y)));
    places.map(|(x, y)| picture.get_color_at(x, y).unwrap().to_srgba().to_vec3()).collect()
}
