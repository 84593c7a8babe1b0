// Starts this frame's particles, and moves the others.

#import welter::particle::{Enclosures, Job, Particle, meet_wall}
#import welter::particle_constants::{GRAVITY, LEAST_OUTWARD, LEAST_SIZE, OUTWARD_RANGE, WORKGROUP_SIZE}
#import welter::walls::{wall_crossing, wall_normal}
#import welter::wind::wind_at

@group(0) @binding(1) var<uniform> job: Job;
@group(0) @binding(2) var<storage, read_write> particles: array<Particle>;
@group(0) @binding(3) var<uniform> enclosures: Enclosures;

const TAU: f32 = 6.2831853;

// Gives the normal of the first of a particle's walls on its way between two points, and the share of the way to there, which
// is over 1 if there is none.
fn first_wall(flipbook_walls: u32, start: vec3<f32>, end: vec3<f32>) -> vec4<f32> {
    let slot = flipbook_walls >> 16u;
    var first = vec4(0.0, 0.0, 0.0, 2.0);
    for (var n = 0u; slot > 0u && n < enclosures.all[max(slot, 1u) - 1u].count; n++) {
        let wall = enclosures.all[slot - 1u].walls[n];
        let share = wall_crossing(wall, start, end);
        if share < first.w {
            first = vec4(wall_normal(wall, start), share);
        }
    }
    return first;
}

// Moves a particle on by its velocity, as far as its walls let it.
fn fly(flying: Particle) -> Particle {
    var particle = flying;
    particle.position += particle.velocity * job.seconds;
    let wall = first_wall(particle.flipbook_walls, flying.position, particle.position);
    if wall.w > 1.0 {
        return particle;
    }
    return meet_wall(particle, flying.position, particle.position, wall.xyz, wall.w);
}

// Gives four random numbers in 0..1, from the finaliser of MurmurHash3 (Appleby, 2011).
fn random(key: u32) -> vec4<f32> {
    var bits = (vec4(0u, 1u, 2u, 3u) + 4u * key + 1u) * 0x9e3779b9u;
    bits = (bits ^ (bits >> vec4(16u))) * 0x85ebca6bu;
    bits = (bits ^ (bits >> vec4(13u))) * 0xc2b2ae35u;
    return vec4<f32>((bits ^ (bits >> vec4(16u))) >> vec4(8u)) / 16777216.0;
}

// Makes the frame's new particle with this number.
fn spawn(number: u32) -> Particle {
    // A binary search finds the burst that the particle belongs to.
    var range = vec2(0u, job.burst_count - 1u);
    while range.x < range.y {
        let middle = (range.x + range.y) / 2u;
        range = select(vec2(range.x, middle), vec2(middle + 1u, range.y), job.bursts[middle].end <= number);
    }
    let burst = job.bursts[range.x];
    let a = random(2u * (job.seed - number));
    let b = random(2u * (job.seed - number) + 1u);
    let outward = vec3(cos(TAU * a.w), 0.0, sin(TAU * a.w));
    let velocity = burst.velocity + burst.spread * (2.0 * a.xyz - 1.0) + outward * burst.outward * (LEAST_OUTWARD + OUTWARD_RANGE * b.x * b.x);
    let position = burst.position + outward * burst.radius;
    let size = burst.size * (LEAST_SIZE + b.y);
    // A part of the ring may lie behind a wall.
    let life = burst.seconds * (0.6 + 0.4 * b.z) * f32(first_wall(burst.flipbook_walls, burst.position, position).w > 1.0);
    return Particle(
        position, 0.0,
        position - velocity * job.last_step, life,
        velocity, burst.floor,
        pack2x16float(burst.color.rg), pack2x16float(burst.color.ba),
        pack2x16float(vec2(size.x, size.y - size.x)), pack2x16float(vec2(burst.gravity, burst.drag)),
        pack2x16float(vec2(burst.streak, burst.glow)), burst.flipbook_walls, TAU * b.w, pack2x16float(vec2(burst.wind, burst.swirl)),
    );
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn update(@builtin(global_invocation_id) id: vec3<u32>) {
    let slot = (job.first + id.x) % arrayLength(&particles);
    let older = job.live - job.born;
    if id.x >= older {
        if id.x < job.live {
            particles[slot] = spawn(id.x - older);
        }
        return;
    }
    var particle = particles[slot];
    if particle.age >= particle.life {
        return;
    }
    particle.position -= job.shift;
    particle.floor -= job.shift.y;
    particle.previous = select(particle.previous - job.shift, particle.position, job.seconds > 0.0);
    // Drag toward the moving air is integrated implicitly, so that any rate is stable.
    let forces = unpack2x16float(particle.gravity_drag);
    let blown = unpack2x16float(particle.wind_swirl);
    let eddy = sin(vec3(4.1, 2.9, 5.3) * particle.age + vec3(1.0, 3.0, 7.0) * particle.angle);
    let air = wind_at(particle.position) * blown.x + eddy * blown.y;
    particle.velocity = (particle.velocity + (air * forces.y - vec3(0.0, GRAVITY * forces.x, 0.0)) * job.seconds) / (1.0 + forces.y * job.seconds);
    particle = fly(particle);
    particle.age = select(particle.age + job.seconds + job.skipped, particle.life, particle.position.y < particle.floor);
    particles[slot] = particle;
}
