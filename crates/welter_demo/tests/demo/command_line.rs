use bevy::math::Vec3;

use crate::{Scratch, number, numbers};

#[test]
fn a_hundred_bodies_ride_the_sea_on_every_engine() {
    for engine in ["avian", "jolt", "rapier"] {
        let report = Scratch::new().report(["crates", "--physics", engine, "--ticks", "1800", "--no-render"]);
        assert_eq!((&report["scene"], &report["physics"]), (&"crates".into(), &engine.into()));
        assert_ne!(report["simd"], "scalar");
        assert_eq!((&report["budget"]["tier"], &report["budget"]["gpu_bytes"]), (&"high".into(), &0.into()));

        let bodies = report["bodies"].as_array().unwrap();
        assert_eq!(bodies[0]["name"], "crate 0");
        let count =
            |kind| bodies.iter().filter(|body| body["name"].as_str().unwrap().starts_with(kind)).count();
        assert_eq!((bodies.len(), ["crate", "plank", "raft", "cork"].map(count)), (100, [70, 10, 10, 10]));
        for body in bodies {
            let position = Vec3::from(numbers(&body["position"]));
            assert!(position.y.abs() < 2.0 && position.length() < 50.0, "{body}");
            assert!((0.01..0.9).contains(&number(&body["submerged"])), "{body}");
        }
    }
}

#[test]
fn with_no_display_it_saves_a_picture_and_says_where() {
    let scratch = Scratch::new();
    let output =
        scratch.run(["crates", "--size", "192x108", "--tier", "performance", "--report", "report.json"]);
    assert!(output.status.success() && String::from_utf8_lossy(&output.stdout).contains("welter-crates.png"));

    let budget = &scratch.saved_report()["budget"];
    assert_eq!(budget["prepass_bytes"], 192 * 108 * 4 * 4);
    assert!(
        (1.0e6..24.0e6).contains(&number(&budget["gpu_bytes"]))
            && budget["exceeded"].as_array().unwrap().iter().all(|name| name == "cpu_milliseconds")
    );

    assert_eq!(budget["lines"]["max_bodies"]["used"], 100.0);
    assert_eq!(budget["lines"]["gpu_bytes"]["limit"], 24.0e6);

    let png = std::fs::read(scratch.0.join("welter-crates.png")).unwrap();
    let kind = bevy::image::ImageType::Extension("png");
    let picture = bevy::image::Image::from_buffer(
        &png,
        kind,
        Default::default(),
        true,
        Default::default(),
        Default::default(),
    );
    let colors = crate::stage::colors(&picture.unwrap());
    assert_eq!(colors.len(), 192 * 108);
    let share = |test: fn(&&Vec3) -> bool| colors.iter().filter(test).count() as f32 / colors.len() as f32;
    assert!(share(|color| color.z > 1.5 * color.x) > 0.4, "too little sea and sky");
    assert!(share(|color| color.x > 1.3 * color.z) > 0.01, "too little wood");
}

#[test]
fn the_list_names_each_scene() {
    let output = Scratch::new().run(["--list"]);
    let text = String::from_utf8(output.stdout).unwrap();
    assert_eq!(
        text.lines().map(|line| line.split(' ').next().unwrap()).collect::<Vec<_>>(),
        [
            "harbour", "crates", "coast", "float", "dungeon", "wildfire", "stress", "manor", "skirmish",
            "house", "galleon"
        ]
    );
}

#[test]
fn a_bad_argument_or_file_gives_one_line_that_names_the_cause() {
    let scratch = Scratch::new();
    let write = |name: &str, bytes: &[u8]| std::fs::write(scratch.0.join(name), bytes).unwrap();
    let glb = crate::float::glb(&crate::float::BARGE, "");
    write("barge.glb", &glb);
    write("cut.glb", &glb[..glb.len() - 40]);
    write("empty.glb", b"");
    write("text.glb", b"not a model");
    write("bare.gltf", br#"{"asset": {"version": "2.0"}, "scenes": [{"nodes": []}]}"#);
    write("flat.glb", &crate::float::glb(&crate::float::BARGE, r#", "scale": [1, 0, 1]"#));
    write("loop.glb", &crate::float::glb(&crate::float::BARGE, r#", "children": [0]"#));

    for (line, cause) in [
        ("lagoon", "lagoon"),
        ("--frobnicate", "--frobnicate"),
        ("--physics havok", "havok"),
        ("--tier ultra", "ultra"),
        ("dungeon --rays 12", "--rays"),
        ("--threads 0", "--threads"),
        ("--ticks -5", "--ticks"),
        ("--ticks", "--ticks"),
        ("--size 0x10", "--size"),
        ("--size big", "--size"),
        ("--capture a.gif", ".png"),
        ("--capture a.png --no-render", "--no-render"),
        ("--capture nowhere/a.png", "nowhere/a.png"),
        ("--no-render --report .", "folder"),
        ("--model barge.glb", "float"),
        ("float --density 500", "--model"),
        ("float --model barge.glb", "--density"),
        ("float --model barge.glb --density -1", "density"),
        ("float --model barge.glb --density NaN", "density"),
        ("float --model barge.glb --density 90000 --physics jolt --no-render", "mass"),
        ("float --density 500 --model missing.glb", "missing.glb"),
        ("float --density 500 --model cut.glb", "cut short"),
        ("float --density 500 --model empty.glb", "not a glTF"),
        ("float --density 500 --model text.glb", "not a glTF"),
        ("float --density 500 --model bare.gltf", "no triangles"),
        ("float --density 500 --model flat.glb", "no volume"),
        ("float --density 500 --model loop.glb", "nest"),
    ] {
        let output = scratch.run(line.split(' '));
        let error = String::from_utf8(output.stderr).unwrap();
        assert!(matches!(output.status.code(), Some(1 | 2)), "{line}: {error}");
        assert!(error.lines().count() == 1 && error.contains(cause), "{line}: {error}");
    }
}
