use welter::SimdLevel;

use crate::Scratch;

fn crates_end_alike(engine: &str) {
    let checksum = |options: &str| {
        let line = format!("crates --physics {engine} --ticks 600 {options}");
        let report = Scratch::new().report(line.split(' '));
        assert_eq!(report["tick"], 600);
        report["checksum"].as_str().unwrap().to_owned()
    };
    let expected = checksum("--no-render");
    let threads = [1, 2, 8].map(|count| format!("--no-render --threads {count}"));
    let rates = [24, 60, 144].map(|fps| format!("--no-render --fps {fps}"));
    let levels = SimdLevel::available().map(|level| format!("--no-render --simd {}", level.name()));
    let drawn = ["--size 160x90 --tier performance --fps 24", "--size 160x90 --threads 8 --fps 144"]
        .map(String::from);
    for options in threads.into_iter().chain(rates).chain(levels).chain(drawn) {
        assert_eq!(checksum(&options), expected, "{options}");
    }
    let earlier = Scratch::new().report(["crates", "--physics", engine, "--ticks", "599", "--no-render"]);
    assert_ne!(earlier["checksum"], expected);
}

#[test]
fn crates_end_alike_on_avian_whatever_the_threads_simd_frame_rate_and_rendering() {
    crates_end_alike("avian");
}

#[test]
fn crates_end_alike_on_jolt_whatever_the_threads_simd_frame_rate_and_rendering() {
    crates_end_alike("jolt");
}

#[test]
fn crates_end_alike_on_rapier_whatever_the_threads_simd_frame_rate_and_rendering() {
    crates_end_alike("rapier");
}
