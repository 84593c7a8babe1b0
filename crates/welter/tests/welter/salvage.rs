//! A part that makes no sense, or has no inside, leaves the rest of its shape in use.

use welter::glam::{Vec2, Vec3};
use welter::{Displacement, FireShape, Pose, Shape, SolidShape};

const DECK: Shape = Shape::cuboid(2.0, 0.5, 3.0);

fn with_deck(part: Shape) -> Shape {
    Shape::compound([(Pose::at(Vec3::Y), part), (Pose::IDENTITY, DECK)])
}

#[test]
fn a_part_with_no_inside_displaces_nothing_and_is_no_error() {
    let field = Shape::height_field(&[0.0, 1.0, 3.0, 0.5], 2, Vec2::ONE).unwrap();
    for sheet in [Shape::mesh(Vec3::AXES, [[0, 1, 2]]), field, Shape::half_space(Vec3::Y)] {
        assert!(Displacement::new(&sheet).is_err(), "{sheet:?}");
        assert_eq!(Displacement::new(&with_deck(sheet)).unwrap().volume(), 3.0);
    }
}

#[test]
fn a_bad_part_is_named_and_left_out_however_deep_it_lies() {
    let bad = [
        (Shape::sphere(f32::NAN), "radius"),
        (DECK.scaled(Vec3::ZERO), "scale"),
        (Shape::compound([(Pose::at(Vec3::NAN), DECK)]), "position"),
        (Shape::compound([(Pose::IDENTITY, Shape::cuboid(1.0, -1.0, 1.0))]).scaled(Vec3::splat(2.0)), "size"),
        (Shape::mesh([], []), "triangles"),
    ];
    let alone = SolidShape::new(&Shape::compound([(Pose::IDENTITY, DECK)])).unwrap();
    for (part, field) in bad {
        assert_eq!(part.salvage(SolidShape::new).unwrap_err().field(), field);
        let whole = with_deck(part);
        let (solid, skipped) = whole.salvage(SolidShape::new).unwrap();
        assert_eq!((&solid, skipped.unwrap().field()), (&alone, field));
        assert_eq!(whole.salvage(Displacement::new).unwrap().0.volume(), 3.0);
        assert!(whole.salvage(FireShape::new).unwrap().1.is_some());
    }
    assert!(with_deck(DECK).salvage(SolidShape::new).unwrap().1.is_none());
}

#[test]
fn a_mesh_loses_only_the_triangles_that_have_a_bad_corner() {
    let torn = Shape::mesh([Vec3::X, Vec3::Y, Vec3::Z, Vec3::NAN], [[0, 1, 3], [0, 1, 2], [0, 1, 9]]);
    let (solid, skipped) = torn.salvage(SolidShape::new).unwrap();
    assert_eq!(solid, SolidShape::new(&Shape::mesh(Vec3::AXES, [[0, 1, 2]])).unwrap());
    assert_eq!(skipped.unwrap().field(), "vertices");
}
