// One smoke grid, as both its simulation and its ray march read it.
#define_import_path welter::smoke_grid

struct Grid {
    corner: vec3<f32>,
    // The side of a cell in metres, and the cells along a side.
    cell: f32,
    // How far the grid's smoke has drifted, which carries the fine detail.
    drift: vec3<f32>,
    side: f32,
    // The colour of smoke that has strayed from every puff.
    color: vec3<f32>,
    // The length of this step. It is 0 for the first, which starts afresh.
    seconds: f32,
    // How much of its puffs the grid has taken over from their billboards.
    fade: f32,
    age: f32,
    // The share of the wind that the solids let reach the smoke.
    wind_share: f32,
}
