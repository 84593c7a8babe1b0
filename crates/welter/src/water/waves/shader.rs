//! The waves for the GPU: their uniform data, and WGSL traced from the formula that the CPU runs.

use std::cell::RefCell;
use std::ops::{Add, Div, Mul, Sub};

use super::Surface;
use super::formula::{GerstnerTerm, NEWTON_STEPS, Particle, normal, shore_gain};
use super::kelvin::KelvinSource;
use super::sea_state::MAX_LIVE_WAVES;
use crate::math::Real;

/// A [`Surface`] in the layout of the WGSL struct `Waves`.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct WaveUniform {
    waves: [[f32; 8]; MAX_LIVE_WAVES],
    current: [f32; 3],
    level: f32,
    count: u32,
    reach: f32,
    padding: [u32; 2],
}

impl WaveUniform {
    /// The most waves that the uniform holds: those of two seas, while one blends into the other.
    pub const MAX_WAVES: usize = MAX_LIVE_WAVES;

    /// Packs a surface's waves for the shader. For motion vectors, pack the surface of one frame earlier as well.
    pub fn new(surface: &Surface) -> Self {
        let mut waves = [[0.0; 8]; MAX_LIVE_WAVES];
        for (slot, wave) in waves.iter_mut().zip(surface.waves()) {
            let GerstnerTerm { turns: [tx, tz], direction: [dx, dz], phase, amplitude, frequency } =
                wave.term;
            *slot = [tx, tz, dx, dz, phase, amplitude, frequency, std::f32::consts::TAU / wave.wavenumber];
        }
        Self {
            waves,
            current: surface.current().to_array(),
            level: surface.level(),
            count: surface.waves().len() as u32,
            reach: surface.reach(),
            padding: [0; 2],
        }
    }

    /// The bytes to write into a uniform or storage buffer.
    pub fn as_bytes(&self) -> &[u8] {
        bytemuck::bytes_of(self)
    }

    /// WGSL that declares `Waves` and the functions on it. It has no bindings and no entry point.
    pub fn wgsl() -> String {
        [
            ("@MAX_WAVES@", MAX_LIVE_WAVES.to_string()),
            ("@NEWTON_STEPS@", NEWTON_STEPS.to_string()),
            ("@ADD_WAVE@", trace(add_wave)),
            ("@IMPROVE@", trace(|tape| tape.vector(tape.particle().newton_step(tape.input("shift"))))),
            ("@SLOPE@", trace(|tape| tape.vector(tape.particle().slope()))),
            (
                "@SHORE_GAIN@",
                trace(|tape| {
                    shore_gain(tape.bind("depth"), tape.bind("reach"), tape.bind("weight")).to_string()
                }),
            ),
            ("@WAKE_RISE@", trace(wake_rise)),
            ("@NORMAL@", trace(|tape| tape.vector(normal(tape.input("slope"))))),
        ]
        .into_iter()
        .fold(include_str!("waves.wgsl.in").to_owned(), |text, (hole, code)| text.replace(hole, &code))
    }
}

fn add_wave(tape: &Tape) -> String {
    let wave = GerstnerTerm {
        turns: tape.input("wave.turns"),
        direction: tape.input("wave.direction"),
        phase: tape.bind("wave.phase"),
        amplitude: tape.bind("wave.amplitude * gain"),
        frequency: tape.bind("wave.frequency"),
    };
    let scaled_sin_cos = wave.scaled_sin_cos(tape.input("rest"));
    let Particle { offset, pinch, tilt } = tape.particle().plus(&wave, scaled_sin_cos);
    let (offset, pinch, tilt) = (tape.vector(offset), tape.vector(pinch), tape.vector(tilt));
    let velocity = tape.vector(wave.velocity(scaled_sin_cos));
    format!("Particle({offset}, {pinch}, {tilt}, particle.velocity + {velocity})")
}

fn wake_rise(tape: &Tape) -> String {
    let [speed, age, amplitude, length, beam] =
        ["speed", "age", "amplitude", "length", "beam"].map(|name| tape.bind(&format!("node.{name}")));
    let (direction, gaps) = (tape.input("node.direction"), tape.input("node.gaps"));
    let source = KelvinSource { direction, speed, age, gaps, amplitude, length, beam };
    tape.vector(source.rise(tape.input("offset"), tape.bind("blur")))
}

/// The body of a WGSL function that returns what `formula` computes.
fn trace(formula: impl Fn(&Tape) -> String) -> String {
    let tape = Tape::default();
    let result = formula(&tape);
    format!("{}return {result};", tape.0.take().concat())
}

/// The statements that a formula has run so far.
#[derive(Default)]
struct Tape(RefCell<Vec<String>>);

impl Tape {
    fn bind(&self, expression: &str) -> Traced<'_> {
        let mut lines = self.0.borrow_mut();
        let value = Traced { tape: self, line: lines.len() };
        lines.push(format!("let {value}: f32 = {expression};\n    "));
        value
    }

    fn input<const N: usize>(&self, name: &str) -> [Traced<'_>; N] {
        std::array::from_fn(|index| self.bind(&format!("{name}[{index}]")))
    }

    fn particle(&self) -> Particle<Traced<'_>> {
        Particle {
            offset: self.input("particle.offset"),
            pinch: self.input("particle.pinch"),
            tilt: self.input("particle.tilt"),
        }
    }

    fn vector<const N: usize>(&self, parts: [Traced<'_>; N]) -> String {
        format!("vec{N}({})", parts.map(|part| part.to_string()).join(", "))
    }
}

/// A value in the shader. Arithmetic on it writes WGSL.
#[derive(Clone, Copy)]
struct Traced<'a> {
    tape: &'a Tape,
    line: usize,
}

impl std::fmt::Display for Traced<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "t{}", self.line)
    }
}

macro_rules! trace_operators {
    ($($operator:ident $method:ident $sign:tt,)*) => {$(
        impl $operator for Traced<'_> {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                self.tape.bind(&format!("{self} {} {other}", stringify!($sign)))
            }
        }
    )*};
}

trace_operators! { Add add +, Sub sub -, Mul mul *, Div div /, }

impl Real for Traced<'_> {
    fn constant(self, value: f32) -> Self {
        self.tape.bind(&format!("{value:?}"))
    }

    fn square_root(self) -> Self {
        self.tape.bind(&format!("sqrt({self})"))
    }

    fn positive_part(self) -> Self {
        self.tape.bind(&format!("max({self}, 0.0)"))
    }

    /// The shader calls `round`, because its compiler may cancel the addition and subtraction that round on
    /// the CPU.
    fn nearest(self) -> Self {
        self.tape.bind(&format!("round({self})"))
    }

    /// The GPU's own sine is cheaper than a polynomial, and WGSL bounds its error within ±π.
    fn sin_cos_turns(self) -> (Self, Self) {
        let angle = (self - self.nearest()) * self.constant(std::f32::consts::TAU);
        (self.tape.bind(&format!("sin({angle})")), self.tape.bind(&format!("cos({angle})")))
    }
}
