//! A small off-screen app whose colour and depth can be read.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use bevy::app::PluginGroupBuilder;
use bevy::camera::{RenderTarget, Viewport};
use bevy::core_pipeline::prepass::ViewPrepassTextures;
use bevy::core_pipeline::tonemapping::{DebandDither, Tonemapping};
use bevy::log::LogPlugin;
use bevy::prelude::*;
use bevy::render::render_resource::{Texture, TextureUsages};
use bevy::render::renderer::{RenderDevice, RenderQueue};
use bevy::render::settings::WgpuSettings;
use bevy::render::view::ViewDepthTexture;
use bevy::render::{Render, RenderApp, RenderPlugin, RenderSystems};
use bevy_welter::prelude::*;
use bevy_welter::render::WarmUpPlugin;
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
        Self::with(settings, |_| {})
    }

    pub fn with(settings: welter::Settings, extend: impl FnOnce(&mut App)) -> Self {
        let welter = WelterPlugins::default().with_settings(settings).build().disable::<WarmUpPlugin>();
        Self::of(offscreen::plugins(), welter, extend)
    }

    /// With a warm-up, and pipelines that compile in the background, as in a game.
    pub fn warm() -> Self {
        Self::of(offscreen::plugins().set(RenderPlugin::default()), WelterPlugins::default().build(), |_| {})
    }

    /// On a device with other features or limits.
    pub fn on_device(change: impl FnOnce(&mut WgpuSettings)) -> Self {
        let welter = WelterPlugins::default().build().disable::<WarmUpPlugin>();
        Self::of(offscreen::plugins_with(change), welter, |_| {})
    }

    fn of(bevy: PluginGroupBuilder, welter: PluginGroupBuilder, extend: impl FnOnce(&mut App)) -> Self {
        let _turn = take_gpu();
        let mut app = App::new();
        app.add_plugins((bevy.disable::<LogPlugin>(), welter))
            .insert_resource(Budget::pinned(Tier::High))
            .insert_resource(Time::<Fixed>::from_hz(60.0))
            .insert_resource(ClearColor(Color::BLACK));
        extend(&mut app);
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

    /// No water, no tone mapping, and a camera 10 m along Z that shows 20 pixels a metre.
    pub fn flat(mut self) -> Self {
        self.edit(self.ocean).despawn();
        self.edit(self.camera).insert((
            crate::drawn::from_above(9.6),
            Tonemapping::None,
            DebandDither::Disabled,
        ));
        self.look(Vec3::Z * 10.0, Vec3::NEG_Z);
        self
    }

    /// Where a pixel of a flat stage is, in metres right and up.
    pub fn place(pixel: usize) -> Vec2 {
        Vec2::new((pixel % 256) as f32 - 127.5, 95.5 - (pixel / 256) as f32) / 20.0
    }

    pub fn at(colors: &[Vec3], x: f32, y: f32) -> Vec3 {
        colors[(96.0 - 20.0 * y) as usize * 256 + (128.0 + 20.0 * x) as usize]
    }

    pub fn unlit(color: Color) -> StandardMaterial {
        StandardMaterial { unlit: true, ..color.into() }
    }

    pub fn block(&mut self, size: Vec3, center: Vec3, material: StandardMaterial) -> Entity {
        let world = self.app.world_mut();
        let mesh = Mesh3d(world.resource_mut::<Assets<Mesh>>().add(Cuboid::from_size(size)));
        let material = MeshMaterial3d(world.resource_mut::<Assets<StandardMaterial>>().add(material));
        world.spawn((mesh, material, Transform::from_translation(center))).id()
    }

    /// A sea, and a stone in it that has a pool of blood, burning grass, a fire and a grenade on it.
    pub fn show_everything(&mut self) {
        self.set_water(&welter::Water::ocean(SeaState::SLIGHT));
        crate::drawn::sun(self);
        let size = Vec3::new(9.0, 4.0, 6.0);
        let stone = self.block(size, Vec3::NEG_Y, Color::srgb(0.6, 0.6, 0.6).into());
        self.edit(stone).insert(Solid::new(Shape::Cuboid { size }));
        self.look(Vec3::new(0.0, 7.0, 11.0), Vec3::new(0.0, -5.0, -11.0));
        let (world, on_top) = (self.app.world_mut(), |x, z| Transform::from_xyz(x, 1.0, z));
        world.spawn((Fire::bonfire(), on_top(-3.0, 0.0)));
        world.spawn((GroundFuel::oil(Region::circle(1.8)), on_top(-2.5, 0.5)));
        world.spawn((Smoke::grenade(), on_top(3.0, -2.5)));
        self.run(0.1);
        self.app.world_mut().commands().pour_blood(Vec3::new(1.5, 1.5, 2.0), 0.9, 0.0);
        self.run(2.0);
    }

    pub fn state(&self) -> &WelterState {
        self.app.world().resource()
    }

    pub fn used(&self) -> &BudgetUse {
        self.app.world().resource()
    }

    pub fn frames(&mut self, count: u32, each: Duration) {
        (0..count).for_each(|_| offscreen::frame(&mut self.app, each).unwrap());
    }

    /// Carries out the commands given, and draws only the last of 30 frames a second.
    pub fn run(&mut self, seconds: f32) {
        self.app.world_mut().flush();
        offscreen::run_ticks(&mut self.app, (60.0 * seconds).round() as u64, 30).unwrap();
    }

    /// From here on frames run in the main world alone. Keep what it gives, which holds the GPU.
    pub fn stop_drawing(&mut self) -> Option<SubApp> {
        self.app.world_mut().remove_resource::<bevy::time::TimeReceiver>();
        self.app.remove_sub_app(RenderApp)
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

    /// Gives this camera the right half of the picture, and a new one the left. It returns the picture between the two.
    pub fn split(&mut self, right: Vec3, left: Vec3, toward: Vec3) -> Vec<Vec3> {
        let half = |x| {
            Some(Viewport {
                physical_position: UVec2::X * x,
                physical_size: UVec2::new(128, 192),
                ..default()
            })
        };
        self.edit(self.camera).get_mut::<Camera>().unwrap().viewport = half(128);
        self.look(right, toward);
        let alone = self.colors();
        let target = self.edit(self.camera).get::<RenderTarget>().unwrap().clone();
        let camera = Camera { order: 1, viewport: half(0), ..default() };
        self.camera = self.app.world_mut().spawn((Camera3d::default(), camera, Msaa::Off, target)).id();
        self.look(left, toward);
        alone
    }

    /// The last frame's, as shares of the picture.
    pub fn motion_vectors(&mut self) -> Vec<Vec2> {
        let gpu = self.app.sub_app_mut(RenderApp).world_mut();
        let prepass = gpu.query::<&ViewPrepassTextures>().single(gpu).unwrap();
        let texture = prepass.motion_vectors.as_ref().unwrap().texture.texture.clone();
        self.texels(&texture).iter().map(|texel| Vec2::from_slice(texel)).collect()
    }

    /// A texture's first layer or a whole volume, read by a shader, since Bevy's cannot be copied from.
    pub fn texels(&self, texture: &Texture) -> Vec<[f32; 4]> {
        const READER: &str = "
            @group(0) @binding(0) var source: texture_2d<f32>;
            @group(0) @binding(1) var<storage, read_write> texels: array<vec4<f32>>;
            @compute @workgroup_size(8, 8) fn main(@builtin(global_invocation_id) id: vec3<u32>) {
                texels[id.y * textureDimensions(source).x + id.x] = textureLoad(source, id.xy, 0);
            }";
        const VOLUME_READER: &str = "
            @group(0) @binding(0) var source: texture_3d<f32>;
            @group(0) @binding(1) var<storage, read_write> texels: array<vec4<f32>>;
            @compute @workgroup_size(8, 8) fn main(@builtin(global_invocation_id) id: vec3<u32>) {
                let size = textureDimensions(source);
                texels[id.y * size.x + id.x] = textureLoad(source, vec3(id.x, id.y % size.y, id.y / size.y), 0);
            }";
        let (reader, dimension, rows) = match texture.dimension() {
            wgpu::TextureDimension::D3 => (
                VOLUME_READER,
                wgpu::TextureViewDimension::D3,
                texture.height() * texture.depth_or_array_layers(),
            ),
            _ => (READER, wgpu::TextureViewDimension::D2, texture.height()),
        };
        let gpu = self.app.sub_app(RenderApp).world();
        let (device, count) = (gpu.resource::<RenderDevice>().wgpu_device(), 4 * texture.width() * rows);
        let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC;
        let texels = device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: 4 * u64::from(count),
            usage,
            mapped_at_creation: false,
        });
        let view =
            texture.create_view(&wgpu::TextureViewDescriptor { dimension: Some(dimension), ..default() });
        let bound = [wgpu::BindingResource::TextureView(&view), texels.as_entire_binding()];
        let values = read_back(device, gpu.resource::<RenderQueue>(), count, |encoder, out| {
            dispatch(device, encoder, reader, bound, UVec2::new(texture.width(), rows) / 8);
            encoder.copy_buffer_to_buffer(&texels, 0, out, 0, None);
        });
        values.as_chunks().0.to_vec()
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

/// Runs a compute shader that has two bindings.
pub fn dispatch(
    device: &wgpu::Device,
    encoder: &mut wgpu::CommandEncoder,
    wgsl: &str,
    bound: [wgpu::BindingResource; 2],
    groups: UVec2,
) {
    let source = wgpu::ShaderSource::Wgsl(wgsl.into());
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
        entry_point: None,
        compilation_options: default(),
        cache: None,
    });
    let entries: Vec<_> =
        (0..).zip(bound).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
    let layout = pipeline.get_bind_group_layout(0);
    let bindings = device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &layout,
        entries: &entries,
    });
    let mut pass = encoder.begin_compute_pass(&default());
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(0, &bindings, &[]);
    pass.dispatch_workgroups(groups.x, groups.y, 1);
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

/// The share of the pixels that differ by more than `gap`.
pub fn unlike(a: &[Vec3], b: &[Vec3], gap: f32) -> f32 {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).filter(|(a, b)| !a.abs_diff_eq(**b, gap)).count() as f32 / a.len() as f32
}

/// Every pixel in sRGB, row by row.
pub fn colors(picture: &Image) -> Vec<Vec3> {
    let places = (0..picture.height()).flat_map(|y| (0..picture.width()).map(move |x| (x, y)));
    places.map(|(x, y)| picture.get_color_at(x, y).unwrap().to_srgba().to_vec3()).collect()
}
