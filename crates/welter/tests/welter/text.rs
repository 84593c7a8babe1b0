use welter::glam::{Vec2, Vec3};
use welter::{
    BloodSettings, Environment, Flammable, GroundFuel, Region, SeaState, Settings, Sight, Smoke, Water, Wind,
    from_ron,
};

#[test]
fn a_missing_field_takes_its_default() {
    let blood: BloodSettings =
        from_ron("(scent_reach: 9, ground: None, pools: (max_pools: 8), lasting_seconds: inf)").unwrap();
    let mut expected = BloodSettings::default();
    (expected.scent_reach, expected.ground, expected.pools.max_pools, expected.lasting_seconds) =
        (9.0, None, 8, f32::INFINITY);
    assert_eq!(blood, expected);
    assert_eq!(from_ron("Wind(velocity: (4, 0, 1))"), Ok(Wind::new(Vec3::new(4.0, 0.0, 1.0))));
    assert_eq!(from_ron("(fuel: 5)"), Ok(Flammable::WOOD.with_fuel(5.0)));
    assert_eq!(from_ron("()"), Ok(Smoke::chimney()));
    assert_eq!(from_ron("(range: 12, cone: 0.5)"), Ok(Sight::new(12.0).with_cone(0.5)));
    assert_eq!(
        from_ron("(outline: Rectangle(center: (0, 0), size: (4, 2)))"),
        Ok(GroundFuel::grass(Region::rectangle(4.0, 2.0)))
    );
    assert_eq!(
        from_ron("(sea: Wind(speed: 6), level: 2)"),
        Ok(Water::ocean(SeaState::from_wind(6.0, Vec2::X)).with_level(2.0))
    );
}

#[test]
fn a_file_reads_as_an_editor_on_windows_saves_it() {
    let settings: Settings = from_ron("\u{feff}// Ours\r\n(\r\n\tmax_puffs: 64,\r\n)\r\n").unwrap();
    assert_eq!(Environment::new(settings).unwrap().smokes().capacity(), 64);
}

#[test]
fn a_misspelt_field_is_named_with_its_line_at_any_depth() {
    let error =
        from_ron::<Settings>("(\n  tick_rate: 30,\n  couplings: (smoke_hids: false),\n)").unwrap_err();
    assert!(
        error.line == 3 && error.problem.contains("`smoke_hids`") && error.problem.contains("`smoke_hides`"),
        "{error}"
    );
    assert!(from_ron::<Water>("(sea: Wind(speed: 3, sead: 1))").unwrap_err().problem.contains("`sead`"));
    assert!(from_ron::<Settings>("(max_puffs: 1, max_puffs: 2)").unwrap_err().problem.contains("max_puffs"));
    assert_eq!(Environment::new(from_ron("(tick_rate: NaN)").unwrap()).unwrap_err().field(), "tick_rate");
}
