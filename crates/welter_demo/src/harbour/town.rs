//! The houses behind the quay.

use bevy::prelude::*;
use bevy_welter::prelude::*;

use super::quay::{FRONTS, TOP};
use crate::scenes::draw;

#[derive(Clone, Copy)]
pub struct House {
    pub number: u32,
    /// The middle of the foot of its front.
    pub door: Vec3,
    /// The house's width, its height to the eaves, and its depth.
    pub size: Vec3,
    pub storeys: u32,
}

impl House {
    pub const STOREY: f32 = 2.3;

    /// Gives the row of houses on the quay, and two more rows up the hill.
    pub fn all() -> impl Iterator<Item = Self> {
        (0..3_u32).flat_map(|row| {
            (0..22).scan(-70.0 + 3.0 * row as f32, move |x, n| {
                let number = 100 * row + n;
                let (width, storeys) = (5.0 + 3.0 * draw(number), 2 + u32::from(draw((number, 1_u32)) > 0.6));
                let door = Vec3::new(*x + 0.5 * width, TOP + 2.2 * row as f32, FRONTS - 11.0 * row as f32);
                *x += width + if row > 0 { 2.5 * draw((number, 2_u32)) } else { 0.0 };
                Some(Self {
                    number,
                    door,
                    size: Vec3::new(width, Self::STOREY * storeys as f32, 8.0),
                    storeys,
                })
            })
        })
    }

    pub fn ridge(&self) -> f32 {
        self.size.y + 0.48 * self.size.x
    }

    /// Gives the top of the house's chimney.
    pub fn chimney(&self) -> Vec3 {
        self.door + Vec3::new(0.18 * self.size.x, self.ridge() + 0.5, -3.0)
    }
}

pub fn spawn(world: &mut World) {
    for house in House::all().filter(|house| house.door.z == FRONTS) {
        let middle = house.door + house.size * Vec3::new(0.0, 0.5, -0.5);
        world.spawn((Solid::new(Shape::Cuboid { size: house.size }), Transform::from_translation(middle)));
        if house.number % 4 == 3 && house.door.x.abs() < 40.0 {
            world.spawn((Smoke::chimney(), Transform::from_translation(house.chimney())));
        }
    }
}
