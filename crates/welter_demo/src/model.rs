//! Reads the triangles of a glTF file, with no renderer and no waiting.

use std::path::Path;

use bevy::math::{Mat3, Vec3};
use gltf::mesh::Mode;

/// How deeply nodes may nest. A file whose nodes form a loop stops here.
const MAX_DEPTH: usize = 256;
/// The most vertices in a model.
const MAX_VERTICES: usize = 1 << 22;

/// All the triangles of a file's default scene, in that scene's frame.
#[derive(Clone, Debug, Default)]
pub struct Model {
    /// The vertices, three for each triangle.
    pub vertices: Vec<Vec3>,
    /// Each triangle is three indices into `vertices`.
    pub triangles: Vec<[u32; 3]>,
    /// The index of the model's scene in its file.
    pub scene: usize,
}

impl Model {
    /// Reads a `.glb` or `.gltf` file. An error names the file and the cause.
    pub fn read(path: &Path) -> Result<Self, String> {
        Self::parse(path).map_err(|cause| format!("cannot read {}: {cause}", path.display()))
    }

    fn parse(path: &Path) -> Result<Self, Box<dyn std::error::Error>> {
        #[cfg(target_arch = "wasm32")]
        let bytes = crate::browser::model();
        #[cfg(not(target_arch = "wasm32"))]
        let bytes = std::fs::read(path)?;
        // The header of a binary file gives its length, which the parser trusts.
        if let Some(length) = bytes.strip_prefix(b"glTF").and_then(|rest| rest.get(4..8)?.try_into().ok())
            && !(12..=bytes.len()).contains(&(u32::from_le_bytes(length) as usize))
        {
            return Err("the file is cut short".into());
        }
        let file = gltf::Gltf::from_slice(&bytes)
            .map_err(|error| format!("it is not a glTF file that can be used ({error})"))?;
        let buffers = gltf::import_buffers(&file.document, path.parent(), file.blob)
            .map_err(|error| format!("its buffers cannot be loaded ({error})"))?;
        let scene = file
            .document
            .default_scene()
            .or_else(|| file.document.scenes().next())
            .ok_or("it has no scene")?;

        let mut model = Self { scene: scene.index(), ..Self::default() };
        for node in scene.nodes() {
            model.add(&node, (Mat3::IDENTITY, Vec3::ZERO), &buffers, 0)?;
        }
        if model.triangles.is_empty() { Err("it has no triangles".into()) } else { Ok(model) }
    }

    fn add(
        &mut self,
        node: &gltf::Node,
        (basis, origin): (Mat3, Vec3),
        buffers: &[gltf::buffer::Data],
        depth: usize,
    ) -> Result<(), &'static str> {
        if depth > MAX_DEPTH {
            return Err("its nodes nest too deeply");
        }
        let [x, y, z, shift] = node.transform().matrix().map(|column| Vec3::from_slice(&column));
        let (basis, origin) = (basis * Mat3::from_cols(x, y, z), origin + basis * shift);
        for primitive in node.mesh().iter().flat_map(gltf::Mesh::primitives) {
            if !matches!(primitive.mode(), Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan) {
                continue;
            }
            let reader = primitive.reader(|buffer| buffers.get(buffer.index()).map(|data| &data[..]));
            let positions: Vec<[f32; 3]> =
                reader.read_positions().ok_or("a mesh has no positions")?.collect();
            let every_vertex = || (0..positions.len() as u32).collect();
            let indices: Vec<u32> =
                reader.read_indices().map_or_else(every_vertex, |read| read.into_u32().collect());
            let triangles: Vec<[u32; 3]> = match primitive.mode() {
                Mode::TriangleStrip => indices.array_windows().copied().collect(),
                Mode::TriangleFan => {
                    indices.array_windows().skip(1).map(|&[b, c]| [indices[0], b, c]).collect()
                }
                _ => indices.as_chunks().0.to_vec(),
            };
            for triangle in triangles {
                let first = self.vertices.len() as u32;
                self.triangles.push([first, first + 1, first + 2]);
                for index in triangle {
                    let position =
                        positions.get(index as usize).ok_or("a mesh has an index past its last vertex")?;
                    self.vertices.push(origin + basis * Vec3::from(*position));
                }
            }
            if self.vertices.len() > MAX_VERTICES {
                return Err("it has over 1.4 million triangles");
            }
        }
        node.children().try_for_each(|child| self.add(&child, (basis, origin), buffers, depth + 1))
    }
}
