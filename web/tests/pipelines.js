// The pipelines that each scene's test must run. A browser may reject WGSL that runs natively, so together they are all.

const named = (...names) => names.map((name) => `welter_${name}`);

export const PIPELINES = {
  coast: named("water", "water_motion", "ripples", "particles", "copy", "wet_layer", "particle_collision"),
  dungeon: named("fog", "blood_droplets", "blood_marks"),
  galleon: named("water", "particles"),
  house: named("char", "write_back"),
  rain: named("rain", "rain_wet", "rain_haze", "stains", "fireballs"),
  wildfire: named("flames", "haze", "scorch", "sparks", "particle_update", "smoke_grid", "smoke_light", "smoke_puffs", "smoke_march", "smoke_overlay"),
};
