//! How a water looks.

use bevy::prelude::*;

/// How a [`Water`](crate::game::Water) looks. It is added as [`WaterLook::OCEAN`] if the entity has none.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
#[doc(alias("water color", "absorption", "turbidity"))]
pub struct WaterLook {
    /// The colour that deep water scatters back.
    pub color: Color,
    /// What is left of white light after [`clarity`](Self::clarity) metres, which tints the shallows.
    pub tint: Color,
    /// How far one can see into it, in metres. A [`Water::visibility`](welter::Water::visibility) overrules it.
    pub clarity: f32,
    /// How much foam there is: 0 for none, and 1 by default.
    pub foam: f32,
    /// The strength of the caustics on the bed, likewise.
    pub caustics: f32,
    /// The strength of the fine chop, likewise. At 0 still water is a mirror.
    pub chop: f32,
}

impl WaterLook {
    /// Very clear water, which is turquoise over sand.
    pub const TROPICAL: Self = Self::new(Color::linear_rgb(0.002, 0.05, 0.105), 12.0)
        .with_tint(Color::linear_rgb(0.004, 0.36, 0.42));
    /// Deep blue water.
    pub const OCEAN: Self = Self::new(Color::linear_rgb(0.004, 0.04, 0.075), 6.0);
    /// The green of a temperate shore.
    pub const COASTAL: Self =
        Self::new(Color::linear_rgb(0.012, 0.06, 0.06), 4.0).with_tint(Color::linear_rgb(0.04, 0.26, 0.2));
    /// Dark, peaty and smooth water.
    pub const LAKE: Self =
        Self { foam: 0.4, chop: 0.7, ..Self::new(Color::linear_rgb(0.01, 0.03, 0.022), 3.0) }
            .with_tint(Color::linear_rgb(0.15, 0.27, 0.17));
    /// Water that is brown with silt.
    pub const MURKY: Self =
        Self { foam: 0.5, caustics: 0.2, ..Self::new(Color::linear_rgb(0.085, 0.068, 0.028), 0.7) }
            .with_tint(Color::linear_rgb(0.22, 0.17, 0.06));

    /// Water of this colour and clarity, with the tint of the open sea.
    pub const fn new(color: Color, clarity: f32) -> Self {
        Self {
            color,
            tint: Color::linear_rgb(0.015, 0.2, 0.25),
            clarity,
            foam: 1.0,
            caustics: 1.0,
            chop: 1.0,
        }
    }

    /// Sets [`tint`](Self::tint).
    #[must_use]
    pub const fn with_tint(self, tint: Color) -> Self {
        Self { tint, ..self }
    }

    /// Sets [`foam`](Self::foam).
    #[must_use]
    pub const fn with_foam(self, foam: f32) -> Self {
        Self { foam, ..self }
    }

    /// Sets [`caustics`](Self::caustics).
    #[must_use]
    pub const fn with_caustics(self, caustics: f32) -> Self {
        Self { caustics, ..self }
    }

    /// Sets [`chop`](Self::chop).
    #[must_use]
    pub const fn with_chop(self, chop: f32) -> Self {
        Self { chop, ..self }
    }

    /// Names the first field that makes no sense.
    pub(super) fn check(&self) -> welter::Result<()> {
        let [color, tint] = [self.color, self.tint].map(|color| color.to_linear().to_f32_array_no_alpha());
        let fields: [(_, &[f32]); 6] = [
            ("color", &color),
            ("tint", &tint),
            ("clarity", &[self.clarity]),
            ("foam", &[self.foam]),
            ("caustics", &[self.caustics]),
            ("chop", &[self.chop]),
        ];
        let bad = fields.iter().find(|(_, values)| !values.iter().all(|value| (0.0..=1.0e6).contains(value)));
        bad.map_or(Ok(()), |&(field, _)| {
            Err(welter::Error::Invalid { field, problem: "must be from 0 to a million" })
        })
    }

    /// A water's look if it makes sense, and otherwise the default.
    pub(super) fn or_default(look: Option<&Self>) -> &Self {
        look.filter(|look| look.check().is_ok()).unwrap_or(&Self::OCEAN)
    }

    /// The [`Water::visibility`](welter::Water::visibility) that this look has, in metres. Give it to the water, so that the rules see
    /// as far as the player does.
    pub fn visibility(&self) -> f32 {
        std::f32::consts::LN_10 / self.own_absorption().min_element()
    }

    fn own_absorption(&self) -> Vec3 {
        self.tint.to_linear().to_vec3().map(|left| -left.clamp(1.0e-6, 0.99).ln() / self.clarity.max(1.0e-3))
    }

    /// The absorption coefficients of red, green and blue, per metre.
    pub(super) fn absorption(&self, water: &welter::Water) -> Vec3 {
        self.own_absorption() * water.visibility.map_or(1.0, |visibility| self.visibility() / visibility)
    }
}

impl Default for WaterLook {
    fn default() -> Self {
        Self::OCEAN
    }
}
