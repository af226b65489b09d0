// A thread follows `POINTS` neighbours at once, and branches only after `STEPS` steps, which divides the limit.

struct Params { side: u32, spacing: f32, limit: u32 }
var<immediate> params: Params;

@group(0) @binding(0) var<storage, read_write> counts: array<u32>;

struct Point { re: f32, x: f32, y: f32, count: u32, is_inside: bool }

fn advance(point: Point, im: f32) -> Point {
    let yy = point.y * point.y;
    let is_inside = point.is_inside & (fma(point.x, point.x, yy) <= 4.0);
    let x = fma(point.x, point.x, point.re - yy);
    let y = fma(2.0 * point.x, point.y, im);
    return Point(point.re, x, y, point.count + u32(is_inside), is_inside);
}

@compute @workgroup_size(X, Y)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let side = params.side;
    let spacing = params.spacing;
    let limit = params.limit;
    let im = f32(id.y) * spacing - 1.25;
    let first = id.x * POINTS;
    var points: array<Point, POINTS>;
    for (var i = 0u; i < POINTS; i++) {
        points[i] = Point(f32(first + i) * spacing - 2.0, 0.0, 0.0, 0u, true);
    }
    var any_inside = true;
    for (var done = 0u; (done < limit) & any_inside; done += STEPS) {
        any_inside = false;
        for (var i = 0u; i < POINTS; i++) {
            for (var k = 0u; k < STEPS; k++) {
                points[i] = advance(points[i], im);
            }
            any_inside |= points[i].is_inside;
        }
    }
    for (var i = 0u; i < POINTS; i++) {
        if (id.y < side) & (first + i < side) {
            counts[id.y * side + first + i] = points[i].count;
        }
    }
}
