//! WGSL modules that are generated in Rust, so that a number which both languages use is written once.

use bevy::prelude::*;

/// Holds the generated modules' handles, which keeps them loaded.
#[derive(Resource, Default)]
struct Libraries(Vec<Handle<Shader>>);

/// Adds generated WGSL, which shaders import as `path`.
pub fn add_shader_library(app: &mut App, path: &'static str, wgsl: &str) {
    let shader = Shader::from_wgsl(format!("#define_import_path {path}\n{wgsl}"), path);
    let handle = app.world_mut().resource_mut::<Assets<Shader>>().add(shader);
    app.world_mut().get_resource_or_init::<Libraries>().0.push(handle);
}

/// A number that can be declared as a WGSL constant.
pub trait WgslConstant {
    fn declare(self, name: &str) -> String;
}

impl WgslConstant for f32 {
    fn declare(self, name: &str) -> String {
        format!("const {name}: f32 = {self:?};\n")
    }
}

impl WgslConstant for u32 {
    fn declare(self, name: &str) -> String {
        format!("const {name}: u32 = {self}u;\n")
    }
}

impl WgslConstant for usize {
    fn declare(self, name: &str) -> String {
        (self as u32).declare(name)
    }
}

/// Adds a WGSL module of constants: `shader_constants!(app, "welter::x", { IN_SCOPE, OTHER = expression })`.
macro_rules! shader_constants {
    (@value $name:ident) => { $name };
    (@value $name:ident $value:expr) => { $value };
    ($app:expr, $path:literal, { $($name:ident $(= $value:expr)?),+ $(,)? }) => {{
        use $crate::render::gpu::shaders::{WgslConstant, add_shader_library, shader_constants};
        let lines = [$(WgslConstant::declare(shader_constants!(@value $name $($value)?), stringify!($name))),+];
        add_shader_library($app, $path, &lines.concat())
    }};
}
pub(in crate::render) use shader_constants;
