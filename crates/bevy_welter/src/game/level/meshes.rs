//! The shapes of the meshes that levels use. Each is read once, and all its instances share it.

use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use welter::{Checksum, Error, Shape};

use crate::game::mesh::{is_made_of_triangles, unchecked_shape};

/// A mesh's triangles. Clones share them.
#[derive(Clone)]
pub(super) struct MeshShape {
    pub shape: Shape,
    pub digest: u64,
    /// The least and the greatest corner of the box around the triangles.
    pub bounds: [Vec3; 2],
}

impl MeshShape {
    /// The triangles whose corners are all there and finite.
    pub fn triangles(&self) -> impl Iterator<Item = [Vec3; 3]> {
        sound_triangles(&self.shape)
    }
}

fn mesh_data(shape: &Shape) -> Option<(&[Vec3], &[[u32; 3]])> {
    if let Shape::Mesh { vertices, triangles } = shape { Some((vertices, triangles)) } else { None }
}

fn sound_triangles(shape: &Shape) -> impl Iterator<Item = [Vec3; 3]> {
    let (vertices, triangles) = mesh_data(shape).unwrap_or_default();
    let corner = |index: u32| vertices.get(index as usize).copied().filter(|corner| corner.is_finite());
    triangles.iter().filter_map(move |&[a, b, c]| Some([corner(a)?, corner(b)?, corner(c)?]))
}

/// A digest of a shape that is a mesh.
pub(super) fn digest_of(shape: &Shape) -> Option<u64> {
    mesh_data(shape).map(|data| Checksum::of(data).to_bits())
}

/// What is known of a mesh.
#[derive(Clone)]
pub(super) enum MeshState {
    Loading,
    /// The mesh is lines or points, or is empty.
    NoTriangles,
    Unreadable(Error),
    Ready(MeshShape),
}

impl MeshState {
    fn read(mesh: Option<&Mesh>) -> Self {
        let Some(mesh) = mesh else { return Self::Loading };
        if !is_made_of_triangles(mesh) {
            return Self::NoTriangles;
        }
        let shape = match unchecked_shape(mesh) {
            Ok(shape) => shape,
            Err(error) => return Self::Unreadable(error),
        };
        let boxes = sound_triangles(&shape).flatten().map(|corner| [corner; 2]);
        match boxes
            .reduce(|[low, high], [corner, _]| [low.min(corner), high.max(corner)])
            .zip(digest_of(&shape))
        {
            Some((bounds, digest)) => Self::Ready(MeshShape { shape, digest, bounds }),
            None => Self::NoTriangles,
        }
    }
}

/// The meshes that have been asked for. Each is kept until its asset goes, since its data may not be there to read again.
#[derive(Resource, Default)]
pub(super) struct MeshShapes(HashMap<AssetId<Mesh>, MeshState>);

impl MeshShapes {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Gives a mesh's state, and reads the mesh if that has not been done yet.
    pub fn request(&mut self, id: AssetId<Mesh>, assets: Option<&Assets<Mesh>>) -> &MeshState {
        let state = self.0.entry(id).or_insert(MeshState::Loading);
        if matches!(state, MeshState::Loading) {
            *state = MeshState::read(assets.and_then(|assets| assets.get(id)));
        }
        state
    }

    pub fn shape(&self, id: AssetId<Mesh>) -> Option<&MeshShape> {
        if let MeshState::Ready(shape) = self.0.get(&id)? { Some(shape) } else { None }
    }

    /// Reads a mesh again if it has been asked for, and says whether its instances have to be looked at.
    pub fn refresh(&mut self, id: AssetId<Mesh>, mesh: &Mesh) -> bool {
        let Some(old) = self.0.get_mut(&id) else { return false };
        match (&*old, MeshState::read(Some(mesh))) {
            (MeshState::Ready(old), MeshState::Ready(new)) if old.digest == new.digest => {}
            // A mesh can be flagged as changed after the renderer has taken its data, which then stays as it was.
            (MeshState::Ready(_), MeshState::Unreadable(_)) => return false,
            (_, new) => *old = new,
        }
        true
    }

    pub fn forget(&mut self, id: AssetId<Mesh>) {
        self.0.remove(&id);
    }
}
