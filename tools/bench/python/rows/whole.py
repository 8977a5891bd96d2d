"""Whole array programs, in plain operators and functions, with nothing fused by hand."""

import math
from collections.abc import Callable, Sequence

import numpy as np
from row import Array, Draw, Host, Library, Row, Shape


def option_prices(xp: Library, spot: Array, strike: Array, years: Array) -> tuple[Array, ...]:
    """Price European calls and puts, with a tanh in place of the normal distribution."""
    rate, volatility = 0.02, 0.3
    spread = volatility * xp.sqrt(years)
    upper = (xp.log(spot / strike) + (rate + volatility**2 / 2) * years) / spread
    lower = upper - spread
    above, below = (0.5 + 0.5 * xp.tanh(0.7978846 * d * (1 + 0.044715 * d * d)) for d in (upper, lower))
    discounted = strike * xp.exp(-rate * years)
    call = spot * above - discounted * below
    return call, call - spot + discounted


def sunlight(xp: Library, latitude: Array, hour: Array, day: Array, cloud: Array) -> Array:
    """Give the power that reaches level ground."""
    season = day * (2 * math.pi / 365)
    tilt, north = 0.409 * xp.sin(season - 1.39), latitude * (math.pi / 180)
    height = xp.sin(north) * xp.sin(tilt) + xp.cos(north) * xp.cos(tilt) * xp.cos((hour - 12) * (math.pi / 12))
    clear = 1361 * (1 + 0.033 * xp.cos(season)) * height * xp.exp(-0.14 / xp.maximum(height, 0.02))
    return xp.where(height > 0, clear * (1 - 0.75 * cloud**3), 0.0)


def gravity_field(xp: Library, x: Array, y: Array, z: Array) -> tuple[Array, ...]:
    """Sum spherical harmonics up to degree 7 by recurrence, for the potential and its radial derivative."""
    inverse_square = 1 / (x * x + y * y + z * z)
    x, y, z = x * inverse_square, y * inverse_square, z * inverse_square
    cosine, sine = xp.sqrt(inverse_square), 0 * x
    potential = radial = 0 * x
    for order in range(8):
        if order > 0:
            cosine, sine = (2 * order - 1) * (x * cosine - y * sine), (2 * order - 1) * (x * sine + y * cosine)
        before, now = 0.0, 0.3 * cosine - 0.2 * sine
        for degree in range(order, 8):
            term = now / math.factorial(degree + order)
            potential, radial = potential + term, radial - (degree + 1) * term
            following = (2 * degree + 1) * z * now - (degree + order) * inverse_square * before
            before, now = now, following / (degree - order + 1)
    return potential, radial * xp.sqrt(inverse_square)


def reaction_rates(xp: Library, kelvin: Array, *amounts: Array) -> tuple[Array, ...]:
    """Give the rates of change of four species, and the heat, from twelve reversible reactions."""
    inverse, logarithm = 1000 / kelvin, xp.log(kelvin / 1000)
    total = amounts[0] + amounts[1] + amounts[2] + amounts[3]
    changes, heat = [0 * total for _ in amounts], 0 * total
    for reaction in range(12):
        a, b, c = reaction % 4, (reaction + 1 + reaction // 4) % 4, (reaction + 2) % 4
        forward = (1 + reaction) * xp.exp(0.1 * reaction * logarithm - (1 + 0.3 * reaction) * inverse)
        pressure = forward * total / (2 + reaction)
        rate = forward * pressure / (1 + pressure) * (amounts[a] * amounts[b] - amounts[c] * (0.5 + 0.1 * inverse))
        changes = [d - rate if k in (a, b) else d + rate if k == c else d for k, d in enumerate(changes)]
        heat = heat + (3 - 0.4 * reaction) * rate
    return (*changes, heat / total)


def adam(xp: Library, weights: Array, gradient: Array, mean: Array, square: Array) -> tuple[Array, ...]:
    """Take the tenth step of Adam, with weight decay."""
    mean = 0.9 * mean + 0.1 * gradient
    square = 0.999 * square + 0.001 * gradient * gradient
    step = (mean / (1 - 0.9**10)) / (xp.sqrt(square / (1 - 0.999**10)) + 1e-8)
    return weights - 0.01 * (step + 0.01 * weights), mean, square


def clipped_momentum(xp: Library, weights: Array, gradient: Array, velocity: Array, scale: Array) -> tuple[Array, ...]:
    """Clip a gradient by its norm, and step with in-place operators."""
    gradient = gradient * xp.minimum(10 / xp.sqrt(xp.sum(gradient * gradient)), 1.0)
    gradient += 0.001 * weights
    velocity = velocity * 0.9
    velocity -= 0.1 * gradient / (scale + 0.1)
    return weights + velocity, velocity


def rosenbrock(xp: Library, x: Array) -> Array:
    """Sum a formula of neighbours."""
    return xp.sum(100 * (x[1:] - x[:-1] ** 2) ** 2 + (1 - x[:-1]) ** 2)


def total_variation(xp: Library, image: Array, noisy: Array) -> Array:
    """Give the energy that denoising lowers."""
    down, right = image[1:, :-1] - image[:-1, :-1], image[:-1, 1:] - image[:-1, :-1]
    return xp.sum(xp.sqrt(down * down + right * right + 1e-6)) + 4 * xp.sum((image - noisy) ** 2)


def softmax(xp: Library, x: Array) -> Array:
    """Normalise the exponentials of each row."""
    powers = xp.exp(x - xp.max(x, axis=1, keepdims=True))
    return powers / xp.sum(powers, axis=1, keepdims=True)


def layer_norm(xp: Library, x: Array, gain: Array, bias: Array) -> Array:
    """Give each row a mean of 0 and a variance of 1, and then scale the columns."""
    centred = x - xp.mean(x, axis=1, keepdims=True)
    return centred / xp.sqrt(xp.mean(centred * centred, axis=1, keepdims=True) + 1e-5) * gain + bias


def cross_entropy(xp: Library, scores: Array, targets: Array) -> Array:
    """Give the mean loss of rows of scores."""
    shifted = scores - xp.max(scores, axis=1, keepdims=True)
    logarithms = shifted - xp.log(xp.sum(xp.exp(shifted), axis=1, keepdims=True))
    return -xp.mean(xp.sum(targets * logarithms, axis=1))


def nearest_centres(xp: Library, points: Array, centres: Array) -> tuple[Array, ...]:
    """Find each point's nearest centre, and the sum of the squared distances to those."""
    distances = xp.sum((points[:, None, :] - centres[None, :, :]) ** 2, axis=2)
    return xp.argmin(distances, axis=1), xp.sum(xp.min(distances, axis=1))


def check_nearest(inputs: Sequence[Host], results: Sequence[Host]) -> None:
    """Allow either centre in a near tie."""
    points, centres = (x.astype(np.float64) for x in inputs)
    least = np.min([((points - centre) ** 2).sum(1) for centre in centres], axis=0)
    np.testing.assert_allclose(((points - centres[results[0]]) ** 2).sum(1), least, rtol=1e-5)
    np.testing.assert_allclose(results[1], least.sum(), rtol=1e-4)


def accelerations(xp: Library, places: Array, masses: Array) -> Array:
    """Sum the pull of all bodies on each."""
    offsets = places[None, :, :] - places[:, None, :]
    squares = xp.sum(offsets * offsets, axis=2) + 0.01
    return xp.sum(offsets * (masses / (squares * xp.sqrt(squares)))[:, :, None], axis=1)


def periodic_laplacian(xp: Library, u: Array) -> Array:
    """Apply the five-point stencil on a torus."""
    return xp.roll(u, 1, axis=0) + xp.roll(u, -1, axis=0) + xp.roll(u, 1, axis=1) + xp.roll(u, -1, axis=1) - 4 * u


def gray_scott(xp: Library, u: Array, v: Array) -> tuple[Array, ...]:
    """Take six steps of a reaction with diffusion."""
    for _ in range(6):
        reaction = u * v * v
        u, v = (
            u + 0.16 * periodic_laplacian(xp, u) - reaction + 0.035 * (1 - u),
            v + 0.08 * periodic_laplacian(xp, v) + reaction - 0.095 * v,
        )
    return u, v


def damped_wave(xp: Library, height: Array, speed: Array) -> tuple[Array, ...]:
    """Take eight leapfrog steps."""
    for _ in range(8):
        speed = 0.995 * speed + 0.2 * periodic_laplacian(xp, height)
        height = height + speed
    return height, speed


def conjugate_gradient(xp: Library, source: Array) -> tuple[Array, ...]:
    """Take eight rounds towards the solution of a screened Poisson equation."""
    solution, residual, direction = xp.zeros_like(source), source, source
    norm = xp.sum(residual * residual)
    for _ in range(8):
        image = 0.1 * direction - periodic_laplacian(xp, direction)
        step = norm / xp.sum(direction * image)
        solution, residual = solution + step * direction, residual - step * image
        previous, norm = norm, xp.sum(residual * residual)
        direction = residual + norm / previous * direction
    return solution, norm


def ground_state(xp: Library, wave: Array, potential: Array) -> tuple[Array, ...]:
    """Take eight rounds of descent on a Rayleigh quotient."""
    for _ in range(8):
        wave = wave / xp.sqrt(xp.sum(wave * wave))
        image = potential * wave - periodic_laplacian(xp, wave)
        energy = xp.sum(wave * image)
        wave = wave - 0.1 * (image - energy * wave)
    return wave, energy


def oscillators(xp: Library, place: Array, speed: Array, damping: Array) -> tuple[Array, ...]:
    """Take four Runge-Kutta steps of van der Pol's equation."""

    def force(x: Array, v: Array) -> Array:
        return damping * (1 - x * x) * v - x

    step = 0.05
    for _ in range(4):
        a1 = force(place, speed)
        v2 = speed + step / 2 * a1
        a2 = force(place + step / 2 * speed, v2)
        v3 = speed + step / 2 * a2
        a3 = force(place + step / 2 * v2, v3)
        v4 = speed + step * a3
        a4 = force(place + step * v3, v4)
        place, speed = place + step / 6 * (speed + 2 * (v2 + v3) + v4), speed + step / 6 * (a1 + 2 * (a2 + a3) + a4)
    return place, speed


def spiking_neurons(xp: Library, voltage: Array, current: Array) -> tuple[Array, ...]:
    """Take twelve steps of neurons that fire and reset."""
    recovery, spikes = 0.2 * voltage, xp.zeros_like(voltage)
    for _ in range(12):
        voltage = voltage + 0.5 * ((0.04 * voltage + 5) * voltage + 140 - recovery + current)
        recovery = recovery + 0.01 * (0.2 * voltage - recovery)
        fires = voltage > 30
        voltage, recovery = xp.where(fires, -65.0, voltage), xp.where(fires, recovery + 8, recovery)
        spikes = spikes + fires
    return voltage, spikes


def shallow_water(xp: Library, depth: Array, east: Array, north: Array) -> tuple[Array, ...]:
    """Take three steps on a staggered grid between walls, with upwind fluxes, rotation and friction."""
    h, u, v = depth + 10, 0.1 * east, 0.1 * north
    flux_east, flux_north = xp.zeros_like(h), xp.zeros_like(h)
    for _ in range(3):
        u[:, -1] = 0
        v[-1, :] = 0
        flux_east[:, :-1] = u[:, :-1] * xp.where(u[:, :-1] > 0, h[:, :-1], h[:, 1:])
        flux_north[:-1, :] = v[:-1, :] * xp.where(v[:-1, :] > 0, h[:-1, :], h[1:, :])
        h[1:, 1:] -= 0.02 * (flux_east[1:, 1:] - flux_east[1:, :-1] + flux_north[1:, 1:] - flux_north[:-1, 1:])
        h[0, :] = h[1, :]
        h[:, 0] = h[:, 1]
        head = 9.81 * h + 0.5 * (u * u + v * v)
        spin = 0.1 + v[1:-1, 2:] - v[1:-1, 1:-1] - u[2:, 1:-1] + u[1:-1, 1:-1]
        u[1:-1, 1:-1] += 0.02 * (0.5 * spin * (v[1:-1, 1:-1] + v[:-2, 1:-1]) - head[1:-1, 2:] + head[1:-1, 1:-1])
        v[1:-1, 1:-1] -= 0.02 * (0.5 * spin * (u[1:-1, 1:-1] + u[1:-1, :-2]) + head[2:, 1:-1] - head[1:-1, 1:-1])
        drag = 1 - 0.01 * xp.sqrt(u * u + v * v) / h
        u *= drag
        v *= drag
    return h, u, v


def cloud_columns(xp: Library, warmth: Array, vapour: Array, wind: Array) -> tuple[Array, ...]:
    """Take two steps of moist air in three dimensions: limited transport, condensation, rain and mixing."""
    kelvin, water, cloud = 280 + 10 * warmth, 0.012 * vapour, xp.zeros_like(vapour)
    flux, rain = xp.zeros_like(vapour), xp.zeros_like(vapour[:, :, 0])
    for _ in range(2):
        jump = water[1:] - water[:-1]
        slope = xp.where(jump[1:] * jump[:-1] > 0, xp.sign(jump[1:]) * xp.minimum(abs(jump[1:]), abs(jump[:-1])), 0.0)
        flux[1:-1] = 0.3 * wind[1:-1] * (water[1:-1] + 0.5 * (1 - 0.3 * wind[1:-1]) * slope)
        water[1:] -= flux[1:] - flux[:-1]
        saturation = 0.0038 * xp.exp(17.27 * (kelvin - 273.15) / (kelvin - 35.85))
        condensed = xp.maximum((water - saturation) / (1 + 1.35e7 * saturation / kelvin**2), -cloud)
        water -= condensed
        cloud += condensed
        kelvin += 2490 * condensed
        falling = 0.2 * xp.maximum(cloud - 0.0005, 0.0)
        cloud -= falling
        cloud[:, :, :-1] += 0.5 * falling[:, :, 1:]
        rain += 0.5 * xp.sum(falling, axis=2)
        mixing = xp.where(kelvin[:, :, 1:] < kelvin[:, :, :-1], 0.2, 0.02 * wind[:, :, 1:])
        exchange = mixing * (kelvin[:, :, 1:] - kelvin[:, :, :-1])
        kelvin[:, :, :-1] += exchange
        kelvin[:, :, 1:] -= exchange
        kelvin[:, 1:-1] += 0.05 * (kelvin[:, 2:] - 2 * kelvin[:, 1:-1] + kelvin[:, :-2])
        kelvin[:, :, 0] = 0.9 * kelvin[:, :, 0] + 29
    return kelvin, water, cloud, rain


def fields(dtype: str, full: Shape, small: Shape, *ranges: tuple[float, float]) -> Callable[[Draw], list[Host]]:
    """Describe arrays of one shape, each with uniform numbers in its range."""
    return lambda draw: [draw.uniform(draw.size(full, small), dtype, *limits) for limits in ranges]


def layer(draw: Draw) -> list[Host]:
    """Draw a batch, and a gain and a bias for its columns."""
    rows, columns = draw.size(*BATCH)
    return [draw.normal(shape, "float32") for shape in ((rows, columns), columns, columns)]


def clusters(draw: Draw) -> list[Host]:
    """Draw points and centres."""
    return [draw.normal((count, 8), "float32") for count in (draw.size(500_000, 2000), 32)]


def bodies(draw: Draw) -> list[Host]:
    """Draw places and masses."""
    count = draw.size(2048, 100)
    return [draw.normal((count, 3), "float32"), draw.uniform(count, "float32")]


UNIT, SIGNED = (0, 1), (-1, 1)
BATCH = ((8192, 4096), (24, 4096))
GRID = ((512, 512), (64, 64))
SOLVER_GRID = ((256, 256), (48, 48))

ROWS = [
    Row("option_prices", option_prices, fields("float32", 2_000_000, 20_000, (20, 60), (20, 60), (0.2, 3))),
    Row("sunlight", sunlight, fields("float32", 2_000_000, 20_000, (-60, 60), (0, 24), (0, 365), UNIT)),
    Row("gravity_field", gravity_field, fields("float64", 4_000_000, 10_000, *[(0.6, 2)] * 3)),
    Row("reaction_rates", reaction_rates, fields("float64", 4_000_000, 10_000, (800, 2000), *[UNIT] * 4)),
    Row("adam", adam, fields("float32", 1_000_000, 20_000, SIGNED, SIGNED, SIGNED, UNIT)),
    Row("clipped_momentum", clipped_momentum, fields("float32", 1_000_000, 20_000, SIGNED, SIGNED, SIGNED, UNIT)),
    Row("rosenbrock", rosenbrock, fields("float64", 500_000, 20_000, SIGNED)),
    Row("total_variation", total_variation, fields("float64", (700, 700), (90, 90), UNIT, UNIT)),
    Row("softmax", softmax, fields("float32", *BATCH, (-5, 5))),
    Row("layer_norm", layer_norm, layer),
    Row("cross_entropy", cross_entropy, fields("float32", *BATCH, (-5, 5), (0, 1 / 2048))),
    Row("nearest_centres", nearest_centres, clusters, check=check_nearest),
    Row("accelerations", accelerations, bodies),
    Row("gray_scott", gray_scott, fields("float32", *GRID, (0.5, 1), (0, 0.3))),
    Row("damped_wave", damped_wave, fields("float32", *GRID, SIGNED, SIGNED)),
    Row("conjugate_gradient", conjugate_gradient, fields("float64", *SOLVER_GRID, SIGNED)),
    Row("ground_state", ground_state, fields("float64", *SOLVER_GRID, UNIT, UNIT)),
    Row("oscillators", oscillators, fields("float64", 2000, 2000, SIGNED, SIGNED, (0.5, 2))),
    Row("spiking_neurons", spiking_neurons, fields("float64", 2000, 2000, (-70, -50), (0, 30))),
    Row("shallow_water", shallow_water, fields("float64", *SOLVER_GRID, UNIT, SIGNED, SIGNED)),
    Row("cloud_columns", cloud_columns, fields("float64", (32, 32, 64), (8, 8, 16), UNIT, UNIT, UNIT)),
]
