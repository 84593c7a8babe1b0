//! A small off-screen app whose colour and depth can be read.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use bevy::camera::{RenderTarget, Viewport};
use bevy::core_pipeline::prepass::ViewPrepassTextures;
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
        Self::with(settings, |_| {})
    }

    pub fn with(settings: welter::Settings, extend: impl FnOnce(&mut App)) -> Self {
        let _turn = take_gpu();
        let mut app = App::new();
        app.add_plugins((
            offscreen::plugins().disable::<LogPlugin>(),
            WelterPlugins::default().with_settings(settings),
        ))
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

    /// A texture's first layer, read by a shader, since Bevy's cannot be copied from.
    pub fn texels(&self, texture: &Texture) -> Vec<[f32; 4]> {
        const READER: &str = "
            @group(0) @binding(0) var source: texture_2d<f32>;
            @group(0) @binding(1) var<storage, read_write> texels: array<vec4<f32>>;
            @compute @workgroup_size(8, 8) fn main(@builtin(global_invocation_id) id: vec3<u32>) {
                texels[id.y * textureDimensions(source).x + id.x] = textureLoad(source, id.xy, 0);
            }";
        let gpu = self.app.sub_app(RenderApp).world();
        let (device, count) =
            (gpu.resource::<RenderDevice>().wgpu_device(), 4 * texture.width() * texture.height());
        let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC;
        let texels = device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: 4 * u64::from(count),
            usage,
            mapped_at_creation: false,
        });
        let view = texture.create_view(&wgpu::TextureViewDescriptor {
            dimension: Some(wgpu::TextureViewDimension::D2),
            ..default()
        });
        let bound = [wgpu::BindingResource::TextureView(&view), texels.as_entire_binding()];
        let values = read_back(device, gpu.resource::<RenderQueue>(), count, |encoder, out| {
            dispatch(device, encoder, READER, bound, UVec2::new(texture.width(), texture.height()) / 8);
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

/// Every pixel in sRGB, row by row.
pub fn colors(picture: &Image) -> Vec<Vec3> {
    let places = (0..picture.height()).flat_map(|y| (0..picture.width()).map(move |x| (x, y)));
    places.map(|(x, y)| picture.get_color_at(x, y).unwrap().to_srgba().to_vec3()).collect()
}
