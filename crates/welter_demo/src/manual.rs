//! Makes doctests of the code in the README and under `docs/`. `tests/demo/manual.rs` checks that no page is left out.

macro_rules! pages {
    ($($name:ident: $path:literal,)*) => {$(
        #[doc = include_str!(concat!("../../../", $path))]
        mod $name {}
    )*};
}

pages! {
    readme: "README.md",
    changelog: "CHANGELOG.md",
    architecture: "docs/architecture.md",
    blood: "docs/blood.md",
    boats: "docs/boats.md",
    browser: "docs/browser.md",
    budgets: "docs/budgets.md",
    buoyancy: "docs/buoyancy.md",
    cameras: "docs/cameras.md",
    characters: "docs/characters.md",
    couplings: "docs/couplings.md",
    demo: "docs/demo.md",
    determinism: "docs/determinism.md",
    drawing: "docs/drawing.md",
    entities: "docs/entities.md",
    explosions: "docs/explosions.md",
    fire: "docs/fire.md",
    flooding: "docs/flooding.md",
    fog: "docs/fog.md",
    indoors: "docs/indoors.md",
    large_worlds: "docs/large-worlds.md",
    levels: "docs/levels.md",
    performance: "docs/performance.md",
    physics: "docs/physics.md",
    rain: "docs/rain.md",
    ripples: "docs/ripples.md",
    rollback: "docs/rollback.md",
    saves: "docs/saves.md",
    servers: "docs/servers.md",
    sight: "docs/sight.md",
    smoke: "docs/smoke.md",
    solids: "docs/solids.md",
    stealth: "docs/stealth.md",
    strategy: "docs/strategy.md",
    troubleshooting: "docs/troubleshooting.md",
    waters: "docs/waters.md",
    waves: "docs/waves.md",
    wind: "docs/wind.md",
    zone: "docs/zone.md",
}
